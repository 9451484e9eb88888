package main

import (
	"math/rand/v2"
	"slices"
	"strconv"
)

// familyRows times each family of Redis commands on small and large values. None should be slower.
func familyRows() []row {
	return slices.Concat(stringRows(), keyRows(), setRows(), scanRows(), sessionRows())
}

func randomText(size int) string {
	p := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(p)
	return string(p)
}

const (
	smallItems = 200_000
	largeItems = 16
	megabyte   = 1 << 20
)

func stringRows() []row {
	kilo, mega := randomText(1024), randomText(megabyte)
	sc := filled(
		fillStep{smallItems, command(okReply, "MSET", "short:#", "sixteen bytes...", "count:#", "0", "float:#", "1.5")},
		fillStep{smallItems / 10, command(okReply, "SET", "kilo:#", kilo)},
		fillStep{largeItems, command(okReply, "SET", "mega:#", mega)},
	)
	small, medium, large := family{sc, smallItems, 8, 128}, family{sc, smallItems / 10, 8, 32}, family{sc, largeItems, 4, 1}
	tenKeys := func(s *script, item string) {
		args := []string{"MGET"}
		for digit := range 10 {
			args = append(args, "short:"+item[:len(item)-1]+strconv.Itoa(digit))
		}
		s.add(arrayOf(10)+bulk("sixteen bytes..."), args...)
	}
	return []row{
		small.row("GET of 16 bytes", says(bulk("sixteen bytes..."), "GET short:#")),
		small.row("SET of 16 bytes", command(okReply, "SET", "short:#", "sixteen bytes...")),
		small.row("MGET of 10 keys", tenKeys),
		small.row("INCR", says(anyInteger, "INCR count:#")),
		small.row("INCRBYFLOAT", says(anyBulk, "INCRBYFLOAT float:# 0.25")),
		medium.row("GET of 1 KB", says(bulk(kilo), "GET kilo:#")),
		medium.row("SET of 1 KB", command(okReply, "SET", "kilo:#", kilo)),
		large.row("GET of 1 MB", says(bulk(mega), "GET mega:#")),
		large.row("SET of 1 MB", command(okReply, "SET", "mega:#", mega)),
		family{sc, largeItems, 8, 128}.row("SETRANGE and GETRANGE in 1 MB", inTurn(
			says(integer(megabyte), "SETRANGE mega:# 500000 changed"),
			says(bulk("changed"), "GETRANGE mega:# 500000 500006"))),
	}
}

func keyRows() []row {
	sc := filled(
		fillStep{smallItems, says(okReply, "SET short:# v")},
		fillStep{largeItems, command(okReply, "SET", "mega:#", randomText(megabyte))},
	)
	small, large := family{sc, smallItems, 8, 128}, family{sc, largeItems, 8, 32}
	return []row{
		small.row("PEXPIRE, PTTL and PERSIST", inTurn(
			says(integer(1), "PEXPIRE short:# 100000000"), says(anyInteger, "PTTL short:#"), says(integer(1), "PERSIST short:#"))),
		small.row("RENAME of a short value", inTurn(
			says(okReply, "RENAME short:# renamed:#"), says(okReply, "RENAME renamed:# short:#"))),
		small.row("RANDOMKEY", says(anyBulk, "RANDOMKEY")),
		large.row("COPY and DEL of 1 MB", inTurn(says(integer(1), "COPY mega:# copy:#"), says(integer(1), "DEL copy:#"))),
	}
}

func setRows() []row {
	const members, batch = 5_000_000, 1000
	sc := filled(
		fillStep{smallItems, says(integer(5), "SADD five:# user:1 user:2 user:3 user:4 user:#:5")},
		fillStep{1, says(integer(3), "SADD few user:1 user:2 nobody")},
		fillStep{members / batch, func(s *script, item string) {
			first, _ := strconv.Atoi(item)
			args := []string{"SADD", "huge"}
			for i := range batch {
				args = append(args, "user:"+strconv.Itoa(first*batch+i))
			}
			s.add(integer(batch), args...)
		}},
	)
	five, huge := family{sc, smallItems, 8, 128}, family{sc, members, 8, 128}
	return []row{
		five.row("SISMEMBER in sets of 5", says(integer(1), "SISMEMBER five:# user:3")),
		five.row("SMEMBERS of sets of 5", says(arrayOf(5), "SMEMBERS five:#")),
		five.row("SADD and SREM in sets of 5", inTurn(says(integer(1), "SADD five:# new"), says(integer(1), "SREM five:# new"))),
		five.row("SINTER of sets of 5 and 3", says(arrayOf(2), "SINTER five:# few")),
		huge.row("SISMEMBER in a set of 5M", says(integer(1), "SISMEMBER huge user:#")),
		huge.row("SADD and SREM in a set of 5M", inTurn(says(integer(1), "SADD huge new:#"), says(integer(1), "SREM huge new:#"))),
		huge.row("SRANDMEMBER of a set of 5M", says(anyBulk, "SRANDMEMBER huge")),
		family{sc, 1, 1, 1}.row("SINTERCARD of a set of 5M with itself", says(integer(members), "SINTERCARD 2 huge huge")),
		family{sc, 1, 1, 1}.row("SUNIONSTORE of sets of 5M and 3", says(integer(members+1), "SUNIONSTORE union huge few")),
	}
}

func scanRows() []row {
	const keys, batch = 10_000_000, 100
	sc := filled(fillStep{keys / batch, func(s *script, item string) {
		args := []string{"MSET"}
		for i := range batch {
			args = append(args, "key:"+item+":"+strconv.Itoa(i), "v")
		}
		s.add(okReply, args...)
	}})
	return []row{
		{work: "SCAN over 10M keys", scene: sc, target: 1, brief: true, gauge: walk{count: 10}},
		{work: "SCAN over 10M keys", scene: sc, target: 1, brief: true, gauge: walk{count: 1000}},
	}
}

func sessionRows() []row {
	f := family{filled(), smallItems, 8, 128}
	return []row{
		f.row("MULTI, SETBIT, EXPIRE and EXEC", inTurn(
			says(okReply, "MULTI"), says(queuedReply, "SETBIT day:# 5 1"), says(queuedReply, "EXPIRE day:# 100000"),
			says(arrayOf(2)+anyInteger, "EXEC"))),
		f.row("PING", says("+PONG\r\n", "PING")),
		family{f.scene, 1, 1, 1}.row("INFO", says(anyBulk, "INFO")),
	}
}
