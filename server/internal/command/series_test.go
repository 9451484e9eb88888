package command

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestSeriesAnswerAsSingleCommandsDo(t *testing.T) {
	lines := []string{
		"SETBIT %s %d 1", "GETBIT %s %d", "BITFIELD %s INCRBY u8 %d 1", "EXPIRE %s %d", "EXPIRE %s -%d", "SETBIT %s %d 2",
		"SADD %s %d", "SREM %s %d", "SISMEMBER %s %d", "CHECKIN.SIGN %s %d", "CHECKIN.STREAK %s %d", "INCRBY %s %d", "TTL %s %d", "APPEND %s %d",
	}
	together, alone := newHarness(t), newHarness(t)
	r := rand.New(rand.NewPCG(5, 6))
	longest := 0
	for round := range 400 {
		var requests [][][]byte
		var want, got bytes.Buffer
		for range 20 {
			line := fmt.Sprintf(lines[r.IntN(len(lines))], []string{"a", "b"}[r.IntN(10)/9], r.IntN(2000))
			requests = append(requests, splitLine(line))
			want.Write(alone.send(splitLine(line)))
		}
		for len(requests) > 0 {
			done := together.session.ExecuteSome(requests)
			requests, longest = requests[done:], max(longest, done)
		}
		together.must(together.session.Sync())
		_, err := together.replies.WriteTo(&got)
		together.must(err)
		if got.String() != want.String() {
			t.Fatalf("round %d:\ngot  %q\nwant %q", round, &got, &want)
		}
		if round%100 == 50 {
			together.crash()
		}
	}
	if longest < 10 {
		t.Errorf("the longest series had %d commands", longest)
	}
}
