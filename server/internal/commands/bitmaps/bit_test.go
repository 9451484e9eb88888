package bitmaps_test

import (
	"slices"
	"testing"

	"github.com/bitroll/bitroll/internal/piece/piecetest"
	"github.com/bitroll/bitroll/server/internal/commands/bitmaps"
	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

func TestBitsReadBackAsString(t *testing.T) {
	h := commandtest.New(t)
	for _, offset := range []string{"1", "3", "4", "6"} {
		h.Expect("SETBIT k "+offset+" 1", "(integer) 0")
	}
	h.Expect("GET k", `"Z"`)
}

func TestSparseBitmapStaysSmall(t *testing.T) {
	h := commandtest.New(t)
	for _, offset := range []string{"20", "30", "888888888"} {
		h.Expect("SETBIT k "+offset+" 1", "(integer) 0")
	}
	for _, restart := range []func(){h.Crash, h.Restart, h.Crash} {
		h.Play(`
			> BITCOUNT k
			(integer) 3
			> STRLEN k
			(integer) 111111112
			> GETBIT k 20
			(integer) 1
			> BITPOS k 1 4
			(integer) 888888888`)
		if memory, stored := sizeOf(h, "k"); memory >= 1024 || stored >= 1024 {
			t.Errorf("the value takes %d bytes in memory and %d stored", memory, stored)
		}
		restart()
	}
}

// sizeOf returns a bitmap's bytes in memory, and encoded as a checkpoint stores it.
func sizeOf(h *commandtest.Harness, key string) (memory, stored int) {
	tx := h.Store.NewTx()
	tx.Declare(0, []byte(key), storage.Read)
	h.Must(tx.Run(0, func() error {
		value, _, err := stringtype.Get(tx.Key([]byte(key)))
		if err != nil {
			return err
		}
		memory = value.Footprint()
		var shelf piecetest.Shelf
		fields, _ := shelf.Save(tx.Key([]byte(key)).Value().Copy())
		stored = len(fields) + len(slices.Concat(shelf.Saved...))
		return nil
	}))
	return memory, stored
}

func TestLastOffset(t *testing.T) {
	h := commandtest.New(t)
	h.Play(`
		> SETBIT k 9223372036854775807 1
		(integer) 0
		> SETBIT k 9223372036854775808 1
		(error) ERR bit offset is not an integer or out of range
		> BITFIELD k SET u8 #1152921504606846975 255
		1) (integer) 1
		> BITFIELD k SET u8 9223372036854775801 0
		(error) ERR bit offset is not an integer or out of range
		> BITFIELD k SET u8 #1152921504606846976 1
		(error) ERR bit offset is not an integer or out of range
		> BITFIELD k SET u8 #2305843009213693952 1
		(error) ERR bit offset is not an integer or out of range
		> BITOP XOR copy k missing
		(integer) 1152921504606846976`)
	for _, restart := range []func(){h.Crash, h.Restart, h.Crash} {
		h.Play(`
			> STRLEN k
			(integer) 1152921504606846976
			> GETBIT copy 9223372036854775807
			(integer) 1
			> BITFIELD_RO k GET u4 9223372036854775807
			1) (integer) 8
			> BITCOUNT k -9223372036854775808 9223372036854775807 BIT
			(integer) 8
			> BITCOUNT k -9223372036854775808 9223372036854775807
			(integer) 8
			> BITCOUNT k -3 -1 BIT
			(integer) 3
			> BITPOS k 1
			(integer) 9223372036854775800
			> BITPOS k 1 -1 -1 BIT
			(integer) 9223372036854775807
			> BITPOS k 0 -2
			(integer) 9223372036854775792
			> BITPOS k 0 -1
			(integer) -1`)
		restart()
	}
}

func TestHugeResultsAreRefused(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("SETBIT k 4294967296 1", "(integer) 0")
	h.Expect("SET dest kept", "OK")
	h.Expect("GET k", "(error) "+string(engine.ErrValueTooLong))
	h.Expect("SET k v GET", "(error) "+string(engine.ErrValueTooLong))
	h.Expect("BITOP NOT dest k", "(error) "+string(bitmaps.ErrNotTooLong))
	h.Play(`
		> BITCOUNT k
		(integer) 1
		> GET dest
		"kept"
		> SETBIT longest 4294967295 1
		(integer) 0
		> BITOP NOT dest longest
		(integer) 536870912
		> BITCOUNT dest
		(integer) 4294967295`)
}

// Redis 8.8 stores the maximum for the first, and loses the growth of the second in a crash.
func TestBitfieldOverflow(t *testing.T) {
	h := commandtest.New(t)
	h.Play(`
		> BITFIELD low OVERFLOW SAT SET i8 0 -9223372036854775808 GET i8 0
		1) (integer) 0
		2) (integer) -128
		> BITFIELD grown OVERFLOW FAIL SET u8 100 1000
		1) (nil)`)
	h.Crash()
	h.Expect("STRLEN grown", "(integer) 14")
}

func TestBitopReplacesDestination(t *testing.T) {
	commandtest.New(t).Play(`
		> SET dest old EX 60
		OK
		> BITOP OR dest dest missing
		(integer) 3
		> TTL dest
		(integer) -1
		> BITOP AND dest missing missing
		(integer) 0
		> EXISTS dest
		(integer) 0`)
}
