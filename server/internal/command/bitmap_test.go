package command

import (
	"bytes"
	"strings"
	"testing"
)

func TestBitmapRefusalsChangeNothing(t *testing.T) {
	h := newHarness(t)
	h.do("SADD set x")
	for line, want := range map[string]replyError{
		"BITMAP.ADD k 1 x":                      errBitOffset,
		"BITMAP.ADD k 1 9223372036854775808":    errBitOffset,
		"BITMAP.MGET k 1 -1":                    errBitOffset,
		"BITMAP.FILL k 0 9 2":                   errBitValue,
		"BITMAP.FILL k 9 0 1":                   errFillOrder,
		"BITMAP.FILL k 0 4294967296 1":          errFillTooWide,
		"BITMAP.FILL k 0 9223372036854775807 1": errFillTooWide,
		"BITMAP.RANGE k - + LIMIT":              errSyntax,
		"BITMAP.RANGE k - + LIMIT -1":           errNegativeLimit,
		"BITMAP.RANGE k -1 +":                   errBitOffset,
		"BITMAP.COUNT NAND k":                   errSyntax,
		"BITMAP.COUNT NOT k k":                  errNotSources,
		"BITMAP.COUNT OR k set":                 errWrongType,
		"BITMAP.REM set 1":                      errWrongType,
		"BITMAP.FILL set 0 1 0":                 errWrongType,
		"BITMAP.INFO set":                       errWrongType,
	} {
		h.expect(line, "(error) "+string(want))
	}
	h.expect("BITMAP.REM k 5", integer(0))
	h.expect("BITMAP.FILL k 0 9223372036854775807 0", integer(0))
	h.expect("BITMAP.INFO k", numbered(`"count"`, integer(0), `"length"`, integer(0), `"min"`, "(nil)", `"max"`, "(nil)",
		`"bytes"`, integer(0), `"string-bytes"`, integer(0)))
	h.expect("EXISTS k", integer(0))
}

func TestIdleBitmapWritesLeaveNoTrace(t *testing.T) {
	h := newHarness(t)
	h.do("BITMAP.FILL k 0 99999 1")
	h.do("WATCH k")
	journal := h.store.Stats().JournalBytes
	for _, line := range []string{"BITMAP.ADD k 5 6", "BITMAP.REM k 200000", "BITMAP.FILL k 9 70000 1", "BITMAP.FILL k 100000 900000 0"} {
		h.expect(line, integer(0))
	}
	if grown := h.store.Stats().JournalBytes - journal; grown != 0 {
		t.Errorf("the journal grew by %d bytes", grown)
	}
	h.do("MULTI")
	h.do("STRLEN k")
	h.expect("EXEC", numbered(integer(12500)))
}

func TestWideFills(t *testing.T) {
	h := newHarness(t)
	for first := int64(5); first < 4<<40; first += 1 << 40 {
		h.expect("BITMAP.FILL k "+spelled([]int64{first, first + 1<<32 - 1, 1}), integer(int64(1)<<32))
	}
	for _, reopen := range []func(){h.crash, h.restart} {
		reopen()
		h.expect("BITCOUNT k", integer(int64(1)<<34))
		h.expect("BITMAP.FILL k 0 0 1", "(error) "+string(errFillTooFull))
		h.expect("BITMAP.RANGE k - +", "(error) "+string(errTooManyOffsets))
		h.expect("BITMAP.RANGE k - + LIMIT 20000001", "(error) "+string(errTooManyOffsets))
		h.expect("BITMAP.RANGE k - + LIMIT 1 rev", numbered(integer(int64(3<<40+1<<32+4))))
	}
	_, payload, _ := bytes.Cut(h.send(splitLine("BITMAP.EXPORT k 64")), []byte("\r\n"))
	h.send([][]byte{[]byte("BITMAP.IMPORT"), []byte("copy"), bytes.TrimSuffix(payload, []byte("\r\n")), []byte("64")})
	h.crash()
	h.expect("BITMAP.COUNT AND k copy", integer(int64(1)<<34))
	h.expect("BITMAP.FILL k 7 9223372036854775807 0", integer(int64(1<<34-2)))
	h.crash()
	h.expect("BITMAP.RANGE k - +", offsetList([]int64{5, 6}))
}

// A command that did work by the length, 2^60 bytes, would never return.
func TestLongestBitmapCostsOnlyItsBits(t *testing.T) {
	h := newHarness(t)
	for _, line := range []string{
		"APPEND k x", "SETRANGE k 5 x", "INCR k", "INCRBYFLOAT k 1", "COPY k c REPLACE", "RENAME k c", "MOVE k 1",
		"BITOP XOR c k c", "BITOP ONE c k k c", "BITPOS k 0", "BITPOS k 1 1", "BITCOUNT k 1 -2", "BITFIELD k INCRBY u8 #99 1",
		"SET k v IFEQ x", "SET k v IFNE x", "OBJECT ENCODING k", "MEMORY USAGE k", "GETRANGE k -9 -1", "BITMAP.INFO k",
	} {
		h.do("DEL k")
		h.expect("BITMAP.ADD k 0 9223372036854775807", integer(2))
		if reply := h.do(line); strings.Contains(reply, "unknown") || strings.Contains(reply, "syntax") {
			t.Errorf("%s: %s", line, reply)
		}
	}
	for _, line := range []string{"GET k", "MGET k", "GETDEL k", "GETEX k PERSIST", "GETSET k v", "GETRANGE k 0 -1", "BITOP NOT c k"} {
		if reply := h.do(line); !strings.HasPrefix(reply, "(error)") || !strings.Contains(reply, "BITMAP.") {
			t.Errorf("%s: %s", line, reply)
		}
	}
	h.expect("BITMAP.COUNT NOT k", integer(int64(1<<63-2)))
	h.expect("BITMAP.REM k 0 9223372036854775807", integer(2))
	h.expect("BITMAP.COUNT NOT k", "(error) "+string(errCountOverflow))
}
