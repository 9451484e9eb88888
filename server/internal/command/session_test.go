package command

import (
	"io"
	"strings"
	"testing"
)

func TestUnknownCommand(t *testing.T) {
	h := newHarness(t)
	const unknown, with = "(error) ERR unknown command ", ", with args beginning with: "
	long := strings.Repeat("x", 200)
	h.expect("LPUSH", unknown+"'LPUSH'")
	h.expect(`""`, unknown+"''")
	h.expect(`lpush "a\r\nb" "c\x00d"`, unknown+"'lpush'"+with+"'a  b' 'c' ")
	h.expect(long+" ab "+long+" c", unknown+"'"+long[:128]+"'"+with+"'ab' '"+long[:123]+"' ")
}

func TestWrongArity(t *testing.T) {
	newHarness(t).play(`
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
	h := newHarness(t)
	h.expect("PING", "PONG")
	if h.session.Closing() {
		t.Fatal("closing before QUIT")
	}
	h.expect("QUIT", "OK")
	if !h.session.Closing() {
		t.Fatal("not closing after QUIT")
	}
}

func TestErrorKeepsEarlierReplies(t *testing.T) {
	h := newHarness(t)
	h.session.Execute(splitLine("PING"))
	got := string(h.send(splitLine("SETBIT k 1 2")))
	if want := "+PONG\r\n-" + string(errBitValue) + "\r\n"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestHotCommandsDoNotAllocate(t *testing.T) {
	h := newHarness(t)
	h.expect("SETBIT long 100000 1", "(integer) 0")
	h.expect("SETBIT long 100002 1", "(integer) 0")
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
		first, second := splitLine(pair[0]), splitLine(pair[1])
		allocs := testing.AllocsPerRun(200, func() {
			h.session.Execute(first)
			h.session.Execute(second)
			h.must(h.session.Sync())
			_, err := h.replies.WriteTo(io.Discard)
			h.must(err)
		})
		if allocs != 0 {
			t.Errorf("%q: %v allocations", pair, allocs)
		}
		for _, line := range pair {
			if reply := h.do(line); strings.HasPrefix(reply, "(error)") {
				t.Errorf("%s: %s", line, reply)
			}
		}
	}
}
