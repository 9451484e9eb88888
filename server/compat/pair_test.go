//go:build compat

package compat

import (
	"fmt"
	"slices"
	"strconv"
)

// A pair is a connection to each server. Both get the same requests.
type pair struct {
	name           string
	bitroll, redis *conn
	log            *history
	queued         []request // since MULTI
}

func (p *pair) failf(format string, args ...any) {
	p.redis.t.Fatalf("%s\n%s", fmt.Sprintf(format, args...), p.log)
}

// check compares the replies to a request, and returns Redis's.
func (p *pair) check(r ...string) reply {
	want := p.redis.do(r...)
	p.log.add(p.name, r, want)
	got := p.bitroll.do(r...)

	if request(r).name() == "EXEC" && want.isAggregate() && got.kind == want.kind && got.line == want.line {
		for i, queued := range p.queued {
			p.compare(queued, got.items[i], want.items[i])
		}
		return want
	}
	p.compare(r, got, want)
	switch {
	case want.kind == '+' && want.line == "QUEUED":
		p.queued = append(p.queued, r)
	case want.kind != '-':
		p.followUp(r, got, want)
	}
	return want
}

func (p *pair) compare(r request, got, want reply) {
	if c := comparisonFor(r); !c.agree(got, want) {
		p.failf("%.80q differs (%s comparison)\nbitroll %.300s\n  redis %.300s", r, c.name, got, want)
	}
}

// followUp checks what the loose comparison of a successful request left open.
func (p *pair) followUp(r request, got, want reply) {
	switch r.name() {
	case "MULTI":
		p.queued = nil
	case "RANDOMKEY":
		p.expectEach(p.redis, got.bulks(), "EXISTS")
	case "SRANDMEMBER":
		p.expectEach(p.redis, got.bulks(), "SISMEMBER", r[1])
		if picks := got.bulks(); len(picks) > 1 && r[2][0] != '-' && len(distinct(picks)) < len(picks) {
			p.failf("%q repeats a member: %s", r, got)
		}
	case "SPOP":
		// Trading Bitroll's picks for Redis's makes the sets equal again.
		p.expectEach(p.bitroll, without(got.bulks(), want.bulks()), "SADD", r[1])
		p.expectEach(p.bitroll, without(want.bulks(), got.bulks()), "SREM", r[1])
		p.check("SMEMBERS", r[1])
	case "SCAN":
		p.compareScans(r, 1)
	case "SSCAN":
		p.compareScans(r, 2)
	}
}

// expectEach wants 1 from the command for each last argument.
func (p *pair) expectEach(c *conn, lasts []string, command ...string) {
	for _, last := range lasts {
		r := append(slices.Clone(command), last)
		if got := c.do(r...); got.integer() != 1 {
			p.failf("after a random pick, %q replies %s", r, got)
		}
	}
}

// compareScans runs a scan from start to end on both servers.
func (p *pair) compareScans(r request, cursorAt int) {
	scan := func(c *conn) (found []string) {
		next := slices.Clone(r)
		next[cursorAt] = "0"
		for range 10_000 {
			page := c.do(next...).bulks()
			next[cursorAt], found = page[0], append(found, page[1:]...)
			if page[0] == "0" {
				return distinct(found)
			}
		}
		p.failf("%q never ends", r)
		return nil
	}
	if got, want := scan(p.bitroll), scan(p.redis); !slices.Equal(got, want) {
		p.failf("a full %q differs\nbitroll %.80q\n  redis %.80q", r, got, want)
	}
}

// compareState compares every key of every database: type, value and expiry.
func (p *pair) compareState() {
	const databases = 16
	for db := range databases {
		p.check("SELECT", strconv.Itoa(db))
		p.check("DBSIZE")
		for _, key := range p.check("KEYS", "*").bulks() {
			if p.check("TYPE", key).line == "set" {
				p.check("SMEMBERS", key)
			} else {
				p.check("GET", key)
			}
			p.check("PEXPIRETIME", key)
		}
	}
}

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

func without(words, others []string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(others, word) })
}
