package main

import (
	"slices"
	"strings"
)

// shapeRows time SETBIT and GETBIT on keys and connections unlike those of the monthly rows.
func shapeRows() []row {
	long := strings.Repeat("tenant/region/", 6) + "#" + strings.Repeat("/daily", 2)
	sc := filled(
		fillStep{smallItems, command(integer(0), "SETBIT", long, "3", "1")},
		fillStep{smallItems, inTurn(says(integer(0), "SETBIT fading:# 3 1"), says(integer(1), "EXPIRE fading:# 100000"))},
		fillStep{smallItems, says(integer(0), "SETBIT year:# 3 1")},
		fillStep{smallItems, says(integer(0), "SETBIT year:# 364 1")},
		fillStep{smallItems / 10, inTurn(says(integer(0), "SETBIT wide:# 3 1"), says(integer(0), "SETBIT wide:# 9000 1"))},
		fillStep{1, says(integer(0), "SETBIT hot 3 1")},
	)
	secure := filled(fillStep{smallItems, says(integer(0), "SETBIT day:# 3 1")})
	secure.secure = true
	f := family{sc, smallItems, 8, 128}
	return slices.Concat(
		f.bitRows("on keys of 100 bytes", long),
		f.bitRows("on keys with TTLs", "fading:#"),
		f.bitRows("on a year of days", "year:#"),
		family{sc, smallItems / 10, 8, 128}.bitRows("on bitmaps of 1 KB", "wide:#"),
		family{sc, smallItems, 50, 16}.bitRows("on a year of days", "year:#"),
		[]row{
			family{sc, smallItems, 1, 1}.row("GETBIT on a year of days", says(integer(1), "GETBIT year:# 3")),
			f.row("GETBIT on one hot key", says(integer(1), "GETBIT hot 3")),
			f.row("SETBIT on one hot key", inTurn(says(anyInteger, "SETBIT hot 5 1"), says(anyInteger, "SETBIT hot 5 0"))),
			f.row("GETBIT on missing keys", says(integer(0), "GETBIT missing:# 3")),
			f.row("SETBIT and DEL on new keys", inTurn(says(integer(0), "SETBIT new:# 3 1"), says(integer(1), "DEL new:#"))),
			f.row("GETBIT of two keys inside MULTI", inTurn(
				says(okReply, "MULTI"), says(queuedReply, "GETBIT year:# 3"), says(queuedReply, "GETBIT fading:# 3"), says(arrayOf(2)+integer(1)+integer(1), "EXEC"))),
		},
		family{secure, smallItems, 8, 128}.bitRows("over TLS", "day:#"),
		family{secure, smallItems, 50, 1}.bitRows("over TLS", "day:#"),
	)
}

// bitRows read bit 3 of a key, and set bit 5 of every key before they clear it again.
func (f family) bitRows(shape, key string) []row {
	return []row{
		f.row("GETBIT "+shape, command(integer(1), "GETBIT", key, "3")),
		f.row("SETBIT "+shape, command(integer(0), "SETBIT", key, "5", "1"), command(integer(1), "SETBIT", key, "5", "0")),
	}
}
