package bitmaps_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands/bitmaps"
	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

func TestBitmapRefusalsChangeNothing(t *testing.T) {
	h := commandtest.New(t)
	h.Do("SADD set x")
	for line, want := range map[string]engine.Error{
		"BITMAP.ADD k 1 x":                      bitmaps.ErrBitOffset,
		"BITMAP.ADD k 1 9223372036854775808":    bitmaps.ErrBitOffset,
		"BITMAP.MGET k 1 -1":                    bitmaps.ErrBitOffset,
		"BITMAP.FILL k 0 9 2":                   bitmaps.ErrBitValue,
		"BITMAP.FILL k 9 0 1":                   bitmaps.ErrFillOrder,
		"BITMAP.FILL k 0 4294967296 1":          bitmaps.ErrFillTooWide,
		"BITMAP.FILL k 0 9223372036854775807 1": bitmaps.ErrFillTooWide,
		"BITMAP.RANGE k - + LIMIT":              engine.ErrSyntax,
		"BITMAP.RANGE k - + LIMIT -1":           engine.ErrNegativeLimit,
		"BITMAP.RANGE k -1 +":                   bitmaps.ErrBitOffset,
		"BITMAP.COUNT NAND k":                   engine.ErrSyntax,
		"BITMAP.COUNT NOT k k":                  bitmaps.ErrNotSources,
		"BITMAP.COUNT OR k set":                 engine.ErrWrongType,
		"BITMAP.REM set 1":                      engine.ErrWrongType,
		"BITMAP.FILL set 0 1 0":                 engine.ErrWrongType,
		"BITMAP.INFO set":                       engine.ErrWrongType,
	} {
		h.Expect(line, "(error) "+string(want))
	}
	h.Expect("BITMAP.REM k 5", commandtest.Integer(0))
	h.Expect("BITMAP.FILL k 0 9223372036854775807 0", commandtest.Integer(0))
	h.Expect("BITMAP.INFO k", commandtest.Numbered(`"count"`, commandtest.Integer(0), `"length"`, commandtest.Integer(0), `"min"`, "(nil)", `"max"`, "(nil)",
		`"bytes"`, commandtest.Integer(0), `"string-bytes"`, commandtest.Integer(0)))
	h.Expect("EXISTS k", commandtest.Integer(0))
}

func TestIdleBitmapWritesLeaveNoTrace(t *testing.T) {
	h := commandtest.New(t)
	h.Do("BITMAP.FILL k 0 99999 1")
	h.Do("WATCH k")
	journal := h.Store.Stats().JournalBytes
	for _, line := range []string{"BITMAP.ADD k 5 6", "BITMAP.REM k 200000", "BITMAP.FILL k 9 70000 1", "BITMAP.FILL k 100000 900000 0"} {
		h.Expect(line, commandtest.Integer(0))
	}
	if grown := h.Store.Stats().JournalBytes - journal; grown != 0 {
		t.Errorf("the journal grew by %d bytes", grown)
	}
	h.Do("MULTI")
	h.Do("STRLEN k")
	h.Expect("EXEC", commandtest.Numbered(commandtest.Integer(12500)))
}

func TestWideFills(t *testing.T) {
	h := commandtest.New(t)
	for first := int64(5); first < 4<<40; first += 1 << 40 {
		h.Expect("BITMAP.FILL k "+commandtest.Spelled([]int64{first, first + 1<<32 - 1, 1}), commandtest.Integer(int64(1)<<32))
	}
	for _, reopen := range []func(){h.Crash, h.Restart} {
		reopen()
		h.Expect("BITCOUNT k", commandtest.Integer(int64(1)<<34))
		h.Expect("BITMAP.FILL k 0 0 1", "(error) "+string(bitmaps.ErrFillTooFull))
		h.Expect("BITMAP.RANGE k - +", "(error) "+string(bitmaps.ErrTooManyOffsets))
		h.Expect("BITMAP.RANGE k - + LIMIT 20000001", "(error) "+string(bitmaps.ErrTooManyOffsets))
		h.Expect("BITMAP.RANGE k - + LIMIT 1 rev", commandtest.Numbered(commandtest.Integer(int64(3<<40+1<<32+4))))
	}
	_, payload, _ := bytes.Cut(h.Send(commandtest.SplitLine("BITMAP.EXPORT k 64")), []byte("\r\n"))
	h.Send([][]byte{[]byte("BITMAP.IMPORT"), []byte("copy"), bytes.TrimSuffix(payload, []byte("\r\n")), []byte("64")})
	h.Crash()
	h.Expect("BITMAP.COUNT AND k copy", commandtest.Integer(int64(1)<<34))
	h.Expect("BITMAP.FILL k 7 9223372036854775807 0", commandtest.Integer(int64(1<<34-2)))
	h.Crash()
	h.Expect("BITMAP.RANGE k - +", commandtest.OffsetList([]int64{5, 6}))
}

// A command that did work by the length, 2^60 bytes, would never return.
func TestLongestBitmapCostsOnlyItsBits(t *testing.T) {
	h := commandtest.New(t)
	for _, line := range []string{
		"APPEND k x", "SETRANGE k 5 x", "INCR k", "INCRBYFLOAT k 1", "COPY k c REPLACE", "RENAME k c", "MOVE k 1",
		"BITOP XOR c k c", "BITOP ONE c k k c", "BITPOS k 0", "BITPOS k 1 1", "BITCOUNT k 1 -2", "BITFIELD k INCRBY u8 #99 1",
		"SET k v IFEQ x", "SET k v IFNE x", "OBJECT ENCODING k", "MEMORY USAGE k", "GETRANGE k -9 -1", "BITMAP.INFO k",
	} {
		h.Do("DEL k")
		h.Expect("BITMAP.ADD k 0 9223372036854775807", commandtest.Integer(2))
		if reply := h.Do(line); strings.Contains(reply, "unknown") || strings.Contains(reply, "syntax") {
			t.Errorf("%s: %s", line, reply)
		}
	}
	for _, line := range []string{"GET k", "MGET k", "GETDEL k", "GETEX k PERSIST", "GETSET k v", "GETRANGE k 0 -1", "BITOP NOT c k"} {
		if reply := h.Do(line); !strings.HasPrefix(reply, "(error)") || !strings.Contains(reply, "BITMAP.") {
			t.Errorf("%s: %s", line, reply)
		}
	}
	h.Expect("BITMAP.COUNT NOT k", commandtest.Integer(int64(1<<63-2)))
	h.Expect("BITMAP.REM k 0 9223372036854775807", commandtest.Integer(2))
	h.Expect("BITMAP.COUNT NOT k", "(error) "+string(bitmaps.ErrCountOverflow))
}
