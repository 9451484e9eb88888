package commands_test

import (
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

// Where a line has two faults, the reply shows which one Redis checks first.
func TestBadArgumentsChangeNothing(t *testing.T) {
	h := commandtest.New(t)
	for want, lines := range map[engine.Error][]string{
		"ERR bit offset is not an integer or out of range": {
			"SETBIT k -1 2", "SETBIT k #1 1", "SETBIT k 01 1", "GETBIT k +1", `GETBIT k ""`,
			"BITFIELD k GET u8 #", "BITFIELD k GET u8 #-1", "BITFIELD k SET u8 x x",
		},
		"ERR bit is not an integer or out of range": {"SETBIT k 1 2", "SETBIT k 1 x", "SETBIT k 1 01"},
		"ERR The bit argument must be 1 or 0.":      {"BITPOS k 2", "BITPOS k -1 x"},
		engine.ErrNotInteger: {
			"BITCOUNT k x 1", "BITCOUNT k 0 x WORD", "BITPOS k x", "BITPOS k 0 x 0 WORD", "BITPOS k 0 0 x",
			"BITFIELD k SET u8 0 1 INCRBY u8 0 x", "BITFIELD_RO k SET u8 0 x",
			"SET k v EX x", "EXPIRE k 1.5", "EXPIREAT k 9223372036854775808",
		},
		engine.ErrSyntax: {
			"BITCOUNT k x", "BITCOUNT k 0 1 WORD", "BITCOUNT k x 1 BIT more",
			"BITPOS k 0 0 x WORD", "BITPOS k 0 x 1 BIT more",
			"BITFIELD k SET u8 0 1 GET u99", "BITFIELD k OVERFLOW", "BITFIELD k DECRBY u8 0 1", "BITOP NAND k a b",
			"SET k v NX XX", "SET k v XX IFEQ a", "SET k v IFEQ a IFNE b", "SET k v IFEQ", "SET k v EX",
			"SET k v EX x PX 1", "SET k v KEEPTTL EXAT 1", "SET k v PERSIST", "FLUSHALL NOW", "FLUSHALL SYNC ASYNC",
		},
		"ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.": {"BITFIELD k GET u64 x", "BITFIELD k GET i65 0", "BITFIELD k GET i0 0", "BITFIELD k GET I8 0", `BITFIELD k GET "" 0`},
		"ERR Invalid OVERFLOW type specified":                                 {"BITFIELD k SET u8 0 1 OVERFLOW CLAMP"},
		"ERR BITFIELD_RO only supports the GET subcommand":                    {"BITFIELD_RO k GET u8 0 SET u8 0 1", "BITFIELD_RO k INCRBY u8 0 0"},
		"ERR BITOP NOT must be called with a single source key.":              {"BITOP NOT k a b"},
		"ERR NX and XX, GT or LT options at the same time are not compatible": {"EXPIRE k x NX XX", "EXPIRE k 1 GT LT NX"},
		"ERR GT and LT options at the same time are not compatible":           {"EXPIREAT k 1 GT LT"},

		"ERR BITOP DIFF must be called with at least two source keys.":  {"BITOP diff k a"},
		"ERR BITOP DIFF1 must be called with at least two source keys.": {"BITOP DIFF1 k a"},
		"ERR BITOP ANDOR must be called with at least two source keys.": {"BITOP ANDOR k a"},
		"ERR Unsupported option soon":                                   {"EXPIRE k x NX XX soon", `EXPIRE k 1 "soon\n"`},
		"ERR invalid expire time in 'expireat' command":                 {"EXPIREAT k 9223372036854776"},
		"ERR invalid expire time in 'expire' command":                   {"EXPIRE k 9223372036854775", "EXPIRE k -9223372036854776"},
		"ERR invalid expire time in 'set' command": {
			"SET k v EX 0", "SET k v PXAT -1", "SET k v EXAT 9223372036854776", "SET k v PX 9223372036854775807",
		},
	} {
		for _, line := range lines {
			h.Expect(line, "(error) "+string(want))
			h.Expect("DBSIZE", "(integer) 0")
		}
	}
}
