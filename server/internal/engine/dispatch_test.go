package engine_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

func TestUnknownCommand(t *testing.T) {
	h := commandtest.New(t)
	const unknown, with = "(error) ERR unknown command ", ", with args beginning with: "
	long := strings.Repeat("x", 200)
	h.Expect("XADD", unknown+"'XADD'")
	h.Expect(`""`, unknown+"''")
	h.Expect(`xadd "a\r\nb" "c\x00d"`, unknown+"'xadd'"+with+"'a  b' 'c' ")
	h.Expect(long+" ab "+long+" c", unknown+"'"+long[:128]+"'"+with+"'ab' '"+long[:123]+"' ")
}

func TestWrongArity(t *testing.T) {
	commandtest.New(t).Play(`
		> SETBIT k 1
		(error) ERR wrong number of arguments for 'setbit' command
		> GetBit k 1 1
		(error) ERR wrong number of arguments for 'getbit' command
		> BITFIELD_RO
		(error) ERR wrong number of arguments for 'bitfield_ro' command
		> PING a b
		(error) ERR wrong number of arguments for 'ping' command`)
}

func TestQuitCloses(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("PING", "PONG")
	if h.Session.Closing() {
		t.Fatal("closing before QUIT")
	}
	h.Expect("QUIT", "OK")
	if !h.Session.Closing() {
		t.Fatal("not closing after QUIT")
	}
}

func TestErrorKeepsEarlierReplies(t *testing.T) {
	h := commandtest.New(t)
	h.Session.Execute(commandtest.SplitLine("PING"))
	got := string(h.Send(commandtest.SplitLine("SETBIT k 1 2")))
	if want := "+PONG\r\n-" + string("ERR bit is not an integer or out of range") + "\r\n"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestHotCommandsDoNotAllocate(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("SETBIT long 100000 1", "(integer) 0")
	h.Expect("SETBIT long 100002 1", "(integer) 0")
	// Writes come in pairs that undo each other, so that each one changes its key.
	for _, pair := range [][2]string{
		{"SETBIT month 7 1", "setbit month 7 0"},
		{"SETBIT long 100001 1", "SETBIT long 100001 0"},
		{"GETBIT month 7", "GETBIT missing 7"},
		{"GETBIT long 100000", "GET month"},
		{"BITFIELD month INCRBY u8 #1 1 GET u32 0", "BITFIELD month OVERFLOW SAT SET u8 #1 0"},
		{"BITFIELD_RO month GET u32 0", "BITFIELD_RO long GET i64 99990"},
		{"BITCOUNT month", "BITCOUNT month 1 -3 BIT"},
		{"BITCOUNT long", "BITCOUNT long 1 -1"},
		{"EXPIRE month 100", "EXPIRE month 200 GT"},
	} {
		first, second := commandtest.SplitLine(pair[0]), commandtest.SplitLine(pair[1])
		allocs := testing.AllocsPerRun(200, func() {
			h.Session.Execute(first)
			h.Session.Execute(second)
			h.Must(h.Session.Sync())
			_, err := h.Replies.WriteTo(io.Discard)
			h.Must(err)
		})
		if allocs != 0 {
			t.Errorf("%q: %v allocations", pair, allocs)
		}
		for _, line := range pair {
			if reply := h.Do(line); strings.HasPrefix(reply, "(error)") {
				t.Errorf("%s: %s", line, reply)
			}
		}
	}
}

func TestSeriesAnswerAsSingleCommandsDo(t *testing.T) {
	lines := []string{
		"SETBIT %s %d 1", "GETBIT %s %d", "BITFIELD %s INCRBY u8 %d 1", "EXPIRE %s %d", "EXPIRE %s -%d", "SETBIT %s %d 2",
		"SADD %s %d", "SREM %s %d", "SISMEMBER %s %d", "CHECKIN.SIGN %s %d", "CHECKIN.STREAK %s %d", "INCRBY %s %d", "TTL %s %d", "APPEND %s %d",
	}
	together, alone := commandtest.New(t), commandtest.New(t)
	r := rand.New(rand.NewPCG(5, 6))
	longest := 0
	for round := range 400 {
		var requests [][][]byte
		var want, got bytes.Buffer
		for range 20 {
			line := fmt.Sprintf(lines[r.IntN(len(lines))], []string{"a", "b"}[r.IntN(10)/9], r.IntN(2000))
			requests = append(requests, commandtest.SplitLine(line))
			want.Write(alone.Send(commandtest.SplitLine(line)))
		}
		for len(requests) > 0 {
			done := together.Session.ExecuteSome(requests)
			requests, longest = requests[done:], max(longest, done)
		}
		together.Must(together.Session.Sync())
		_, err := together.Replies.WriteTo(&got)
		together.Must(err)
		if got.String() != want.String() {
			t.Fatalf("round %d:\ngot  %q\nwant %q", round, &got, &want)
		}
		if round%100 == 50 {
			together.Crash()
		}
	}
	if longest < 10 {
		t.Errorf("the longest series had %d commands", longest)
	}
}

func TestLongGetStreamsASnapshot(t *testing.T) {
	const length = 4 << 20
	h := commandtest.New(t)
	h.Expect("SETBIT k 33554431 1", "(integer) 0")
	h.Restart()

	h.Session.Execute(commandtest.SplitLine("GET k"))
	h.Session.Execute(commandtest.SplitLine("SETBIT k 33554430 1"))
	h.Session.Execute(commandtest.SplitLine("DEL k"))
	h.Must(h.Session.Sync())
	h.Must(h.Store.Checkpoint())

	want := "$4194304\r\n" + strings.Repeat("\x00", length-1) + "\x01\r\n:0\r\n:1\r\n+PONG\r\n"
	if got := h.Send(commandtest.SplitLine("PING")); !bytes.Equal(got, []byte(want)) {
		t.Fatalf("got %d bytes ending in %q", len(got), got[max(0, len(got)-30):])
	}
	if kept := h.Session.BufferSize(); kept > 2*engine.MaxCopyBytes {
		t.Errorf("GET expanded %d bytes at once", kept)
	}
}

func TestManyMiddlingValuesStream(t *testing.T) {
	const times = 1000
	h := commandtest.New(t)
	h.Do(fmt.Sprintf("SETRANGE k %d x", engine.MaxCopyBytes-1))
	h.Session.Execute(commandtest.SplitLine("MGET" + strings.Repeat(" k", times)))
	if held := h.Replies.Size(); held > 2*engine.MaxCopiedReplies {
		t.Errorf("the pending reply takes %d bytes", held)
	}
	value := commandtest.Bulk(append(make([]byte, engine.MaxCopyBytes-1), 'x'))
	h.ExpectWire("SETRANGE k 0 y", "*1000\r\n"+strings.Repeat(value, times)+":16384\r\n")
}
