package main

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// familyRows times each family of Redis commands on small and large values. None should be slower.
func familyRows() []row {
	return slices.Concat(stringRows(), keyRows(), setRows(), scanRows(), sessionRows())
}

// A step adds the commands for one of a lane's own items.
type step func(s *script, item string)

// family makes brief rows that repeat steps over items of one scene.
type family struct {
	scene        *scene
	items        int
	conns, depth int
}

// row takes each pass over all the items before the next.
func (f family) row(work string, passes ...step) row {
	load := func(s *script, _ product, l lane) error {
		const enough = 100_000 // to outgrow the processor's cache
		items := l.shuffled(f.items, 0)
		for _, each := range passes {
			for _, item := range items[:min(len(items), enough)] {
				each(s, strconv.Itoa(item))
			}
		}
		return nil
	}
	return row{work: work, scene: f.scene, target: 1, brief: true, gauge: throughput{conns: f.conns, depth: f.depth, load: load}}
}

// filled returns a scene in which each step has run for its number of items.
func filled(steps ...fillStep) *scene {
	return &scene{sync: always, fill: func(s *script, _ product) error {
		for _, f := range steps {
			for item := range f.items {
				f.each(s, strconv.Itoa(item))
			}
		}
		return nil
	}}
}

type fillStep struct {
	items int
	each  step
}

// command is a step of one command, in whose words # stands for the item.
func command(want string, words ...string) step {
	return func(s *script, item string) {
		args := slices.Clone(words)
		for i := range args {
			if len(args[i]) < 200 {
				args[i] = strings.ReplaceAll(args[i], "#", item)
			}
		}
		s.add(want, args...)
	}
}

// says is command for words that hold no spaces.
func says(want, words string) step { return command(want, strings.Fields(words)...) }

func inTurn(steps ...step) step {
	return func(s *script, item string) {
		for _, each := range steps {
			each(s, item)
		}
	}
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
		small.row("GET of 16 bytes", command(bulk("sixteen bytes..."), "GET", "short:#")),
		small.row("SET of 16 bytes", command(okReply, "SET", "short:#", "sixteen bytes...")),
		small.row("MGET of 10 keys", tenKeys),
		small.row("INCR", command(anyInteger, "INCR", "count:#")),
		small.row("INCRBYFLOAT", command(anyBulk, "INCRBYFLOAT", "float:#", "0.25")),
		medium.row("GET of 1 KB", command(bulk(kilo), "GET", "kilo:#")),
		medium.row("SET of 1 KB", command(okReply, "SET", "kilo:#", kilo)),
		large.row("GET of 1 MB", command(bulk(mega), "GET", "mega:#")),
		large.row("SET of 1 MB", command(okReply, "SET", "mega:#", mega)),
		family{sc, largeItems, 8, 128}.row("SETRANGE and GETRANGE in 1 MB", inTurn(
			command(integer(megabyte), "SETRANGE", "mega:#", "500000", "changed"),
			command(bulk("changed"), "GETRANGE", "mega:#", "500000", "500006"))),
	}
}

func keyRows() []row {
	sc := filled(
		fillStep{smallItems, command(okReply, "SET", "short:#", "v")},
		fillStep{largeItems, command(okReply, "SET", "mega:#", randomText(megabyte))},
	)
	small, large := family{sc, smallItems, 8, 128}, family{sc, largeItems, 8, 32}
	return []row{
		small.row("PEXPIRE, PTTL and PERSIST", inTurn(
			command(integer(1), "PEXPIRE", "short:#", "100000000"), command(anyInteger, "PTTL", "short:#"), command(integer(1), "PERSIST", "short:#"))),
		small.row("RENAME of a short value", inTurn(
			command(okReply, "RENAME", "short:#", "renamed:#"), command(okReply, "RENAME", "renamed:#", "short:#"))),
		small.row("RANDOMKEY", command(anyBulk, "RANDOMKEY")),
		large.row("COPY and DEL of 1 MB", inTurn(command(integer(1), "COPY", "mega:#", "copy:#"), command(integer(1), "DEL", "copy:#"))),
	}
}

func setRows() []row {
	const members, batch = 5_000_000, 1000
	sc := filled(
		fillStep{smallItems, command(integer(5), "SADD", "five:#", "user:1", "user:2", "user:3", "user:4", "user:#:5")},
		fillStep{1, command(integer(3), "SADD", "few", "user:1", "user:2", "nobody")},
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
		five.row("SISMEMBER in sets of 5", command(integer(1), "SISMEMBER", "five:#", "user:3")),
		five.row("SMEMBERS of sets of 5", command(arrayOf(5), "SMEMBERS", "five:#")),
		five.row("SADD and SREM in sets of 5", inTurn(command(integer(1), "SADD", "five:#", "new"), command(integer(1), "SREM", "five:#", "new"))),
		five.row("SINTER of sets of 5 and 3", command(arrayOf(2), "SINTER", "five:#", "few")),
		huge.row("SISMEMBER in a set of 5M", command(integer(1), "SISMEMBER", "huge", "user:#")),
		huge.row("SADD and SREM in a set of 5M", inTurn(command(integer(1), "SADD", "huge", "new:#"), command(integer(1), "SREM", "huge", "new:#"))),
		huge.row("SRANDMEMBER of a set of 5M", command(anyBulk, "SRANDMEMBER", "huge")),
		family{sc, 1, 1, 1}.row("SINTERCARD of a set of 5M with itself", command(integer(members), "SINTERCARD", "2", "huge", "huge")),
		family{sc, 1, 1, 1}.row("SUNIONSTORE of sets of 5M and 3", command(integer(members+1), "SUNIONSTORE", "union", "huge", "few")),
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
	const queued = "+QUEUED\r\n"
	return []row{
		f.row("MULTI, SETBIT, EXPIRE and EXEC", inTurn(
			command(okReply, "MULTI"), command(queued, "SETBIT", "day:#", "5", "1"), command(queued, "EXPIRE", "day:#", "100000"),
			command(arrayOf(2)+anyInteger, "EXEC"))),
		f.row("PING", command("+PONG\r\n", "PING")),
		family{f.scene, 1, 1, 1}.row("INFO", command(anyBulk, "INFO")),
	}
}
