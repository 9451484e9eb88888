package main

import "slices"

// commandRows time the commands on keys that no other suite does, on small values.
func commandRows() []row {
	const items = 50_000
	sc := filled(
		fillStep{items, says(okReply, "MSET text:# hello count:# 0 bits:# bitmap")},
		fillStep{items, says(integer(5), "SADD five:# a b c d #:e")},
		fillStep{1, says(integer(3), "SADD few a b z")},
	)
	f := family{sc, items, 8, 128}
	return slices.Concat(f.stringCommands(), f.keyCommands(), f.setCommands(), smallDatabaseRows(), ownRows())
}

func (f family) stringCommands() []row {
	hello := bulk("hello")
	return []row{
		f.row("BITPOS", says(integer(1), "BITPOS bits:# 1")),
		f.row("BITCOUNT of a range", says(anyInteger, "BITCOUNT bits:# 3 20 BIT")),
		f.row("BITFIELD_RO", says(arrayOf(2), "BITFIELD_RO bits:# GET u8 0 GET i5 9")),
		f.row("BITFIELD INCRBY", says(arrayOf(1), "BITFIELD fields:# INCRBY u8 8 1")),
		f.row("BITOP of short values", says(integer(6), "BITOP OR or:# bits:# text:#")),
		f.row("BITOP NOT of a short value", says(integer(6), "BITOP NOT not:# bits:#")),
		f.row("STRLEN and SUBSTR", inTurn(says(integer(5), "STRLEN text:#"), says(hello, "SUBSTR text:# 0 9"))),
		f.row("MSET of 3 keys", says(okReply, "MSET a:# 1 b:# 2 c:# 3")),
		f.row("MSETNX and UNLINK", says(integer(1), "MSETNX x:# 1 y:# 2"), says(integer(2), "UNLINK x:# y:#")),
		f.row("SETNX, APPEND and GETDEL", says(integer(1), "SETNX x:# hel"), says(integer(5), "APPEND x:# lo"), says(hello, "GETDEL x:#")),
		f.row("SETEX and PSETEX", says(okReply, "SETEX e:# 9999 v"), says(okReply, "PSETEX e:# 9999000 w")),
		f.row("GETSET and GETEX", says(hello, "GETSET text:# hello"), says(hello, "GETEX text:# EX 9999")),
		f.row("INCRBY, DECRBY and DECR", says(integer(3), "INCRBY count:# 3"), says(integer(1), "DECRBY count:# 2"), says(integer(0), "DECR count:#")),
	}
}

func (f family) keyCommands() []row {
	return []row{
		f.row("EXISTS, TYPE and TOUCH", says(integer(1), "EXISTS bits:#"), says("+string", "TYPE bits:#"), says(integer(1), "TOUCH bits:#")),
		f.row("EXPIREAT and PEXPIREAT", says(integer(1), "EXPIREAT text:# 9000000000"), says(integer(1), "PEXPIREAT text:# 9000000000001")),
		f.row("TTL, EXPIRETIME and PEXPIRETIME", says(anyInteger, "TTL text:#"), says(anyInteger, "EXPIRETIME text:#"), says(anyInteger, "PEXPIRETIME text:#")),
		f.row("RENAMENX", says(integer(1), "RENAMENX bits:# moved:#"), says(integer(1), "RENAMENX moved:# bits:#")),
		f.row("OBJECT ENCODING and MEMORY USAGE", says(anyBulk, "OBJECT ENCODING bits:#"), says(anyInteger, "MEMORY USAGE bits:#")),
		f.row("WATCH and UNWATCH", inTurn(says(okReply, "WATCH bits:#"), says(okReply, "UNWATCH"))),
		f.row("DBSIZE, TIME and ECHO", inTurn(says(anyInteger, "DBSIZE"), says(arrayOf(2), "TIME"), says(anyBulk, "ECHO #"))),
	}
}

func (f family) setCommands() []row {
	return []row{
		f.row("SCARD and SMISMEMBER", says(integer(5), "SCARD five:#"), says(arrayOf(2), "SMISMEMBER five:# a z")),
		f.row("SUNION and SDIFF", says(arrayOf(6), "SUNION five:# few"), says(arrayOf(3), "SDIFF five:# few")),
		f.row("SINTERSTORE and SDIFFSTORE", says(integer(2), "SINTERSTORE to:# five:# few"), says(integer(3), "SDIFFSTORE to:# five:# few")),
		f.row("SSCAN", says(arrayOf(2), "SSCAN five:# 0")),
		f.row("SMOVE", says(integer(1), "SMOVE five:# other:# a"), says(integer(1), "SMOVE other:# five:# a")),
		f.row("SADD and SPOP", says(integer(1), "SADD pop:# a"), says(bulk("a"), "SPOP pop:#")),
	}
}

func smallDatabaseRows() []row {
	f := family{filled(fillStep{1000, says(okReply, "SET key:# v")}), 1000, 8, 16}
	return []row{
		f.row("KEYS among 1,000", says(anyArray, "KEYS key:#*")),
		f.row("SCAN among 1,000", says(arrayOf(2), "SCAN 0 COUNT 100")),
		family{f.scene, 1, 1, 1}.row("MOVE and FLUSHDB", inTurn(
			says(okReply, "SET moved v"), says(integer(1), "MOVE moved 1"), says(okReply, "SELECT 1"), says(okReply, "FLUSHDB"), says(okReply, "SELECT 0"))),
	}
}

// ownRows have no peer. They show a command that is out of line with its like.
func ownRows() []row {
	const items = 50_000
	sc := filled(fillStep{items, inTurn(
		says(integer(4), "BITMAP.ADD ids:# 7 70000 888888888 1790123456789012480"), says("", "CHECKIN.SIGN board #"),
	)})
	sc.peers = []string{}
	f := family{sc, items, 8, 128}
	return []row{
		f.row("BITMAP.ADD and BITMAP.REM", says(integer(2), "BITMAP.ADD ids:# 8 90000"), says(integer(2), "BITMAP.REM ids:# 8 90000")),
		f.row("BITMAP.FILL", says(integer(901), "BITMAP.FILL ids:# 100 1000 1"), says(integer(901), "BITMAP.FILL ids:# 100 1000 0")),
		f.row("BITMAP.MGET", says(arrayOf(3), "BITMAP.MGET ids:# 7 8 888888888")),
		f.row("BITMAP.RANGE", says(arrayOf(3), "BITMAP.RANGE ids:# 0 999999999")),
		f.row("BITMAP.INFO", says(anyArray, "BITMAP.INFO ids:#")),
		f.row("BITMAP.EXPORT", says(anyBulk, "BITMAP.EXPORT ids:# 64")),
		f.row("CHECKIN.COUNT and CHECKIN.LONGEST", says(anyInteger, "CHECKIN.COUNT board # all"), says("", "CHECKIN.LONGEST board #")),
		f.row("CHECKIN.CALENDAR", says("", "CHECKIN.CALENDAR board #")),
	}
}
