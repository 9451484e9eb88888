package engine

import (
	"strings"
	"testing"
)

func TestQueueRefusesWhatExceedsItsLimit(t *testing.T) {
	var q queue
	request := [][]byte{[]byte("SET"), []byte("k"), []byte(strings.Repeat("x", 400))}
	for i, want := range []bool{true, true, false} {
		if got := q.add(new(Command), request, 1000); got != want || len(q.commands) != min(i+1, 2) {
			t.Errorf("command %d: added is %v, with %d queued", i, got, len(q.commands))
		}
	}
}
