package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

func dayOf2024(n int) string {
	return time.Date(2024, 1, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// loadBoard gives a board users who each signed in January and in six later months.
func (p *process) loadBoard(t *testing.T, users int) {
	p.each(t, users, 1000, func(i int) []any {
		command := []any{"CHECKIN.LOAD", "board", i}
		for month := range 7 {
			command = append(command, dayOf2024(month*55+i%30))
		}
		return command
	})
}

func TestSoakScatteredWritesCostLittle(t *testing.T) {
	const members, users, writes, limit = 3_600_000, 3_000_000, 1_000_000, 1 << 10
	binary, r := needsFullSize(t), rand.New(rand.NewPCG(3, 3))
	for name, c := range map[string]struct {
		fill  func(*testing.T, *process)
		write func(int) []any
	}{
		"SADD": {
			func(t *testing.T, p *process) {
				p.each(t, members/50, 100, func(i int) []any {
					command := []any{"SADD", "set"}
					for n := range 50 {
						command = append(command, fmt.Sprint("user:", 50*i+n))
					}
					return command
				})
			},
			func(i int) []any { return []any{"SADD", "set", fmt.Sprint("user:", members+i)} },
		},
		"SIGN": {
			func(t *testing.T, p *process) { p.loadBoard(t, users) },
			func(i int) []any { return []any{"CHECKIN.SIGN", "board", r.IntN(users), dayOf2024(361 + i%4)} },
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			p := launch(t, binary, "--dir", dir)
			c.fill(t, p)
			p.must(t, "SAVE")
			p.kill()
			p = launch(t, binary, "--dir", dir, "--maxmemory", "32mb")
			before := p.figure("io", "wchar")
			p.each(t, writes, 500, c.write)
			p.must(t, "SAVE")
			written := (p.figure("io", "wchar") - before) / writes
			if t.Logf("%d bytes were written for each", written); written == 0 || written > limit {
				t.Errorf("want at most %d", limit)
			}
		})
	}
}

func TestSoakTrimStaysInBounds(t *testing.T) {
	const budget, users = 128 * megabyte, 3_000_000
	binary, dir := needsFullSize(t), t.TempDir()
	p := launch(t, binary, "--dir", dir, "--maxmemory", strconv.Itoa(budget))
	p.loadBoard(t, users)
	p = p.restart(t)
	check := p.boundMemory(t, 2*budget)
	trimmed := make(chan error, 1)
	go func() { trimmed <- p.client.Do(t.Context(), "CHECKIN.TRIM", "board", dayOf2024(31)).Err() }()
	var longest time.Duration
	for len(trimmed) == 0 {
		started := time.Now()
		p.must(t, "INCR", "other")
		longest = max(longest, time.Since(started))
	}
	if err := <-trimmed; err != nil {
		t.Fatal(err)
	}
	t.Logf("a write to another key took at most %v", longest)
	p.kill() // Its checkpoint has only begun.
	check()

	args := p.cmd.Args[1:]
	p = spawn(t, binary, args...)
	check = p.boundMemory(t, 2*budget)
	p.await(t, "msg=ready")
	if check(); !strings.Contains(p.startup, "recovering from") {
		t.Fatalf("the recovery had nothing large to do:\n%s", p.startup)
	}
	p.kill()
	left, err := launch(t, binary, args...).client.Do(t.Context(), "CHECKIN.COUNT", "board", users-1, "all").Int()
	if left != 6 || err != nil {
		t.Errorf("the last user has %d check-ins, %v", left, err)
	}
}
