//go:build compat

package compat

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
	case request(r).name() == "PFADD" && strings.HasPrefix(want.line, "INVALIDOBJ"):
		p.check("DEL", r[1]) // Redis alone keeps the elements before the one that met the damage.
	}
	return want
}

func (p *pair) compare(r request, got, want reply) {
	if slices.ContainsFunc(r, sortedSetCommand.MatchString) {
		got, want = got.unsignedZeros(), want.unsignedZeros()
	}
	if c := comparisonFor(r); !c.agree(got, want) {
		p.failf("%.80q differs (%s comparison)\nbitroll %.300s\n  redis %.300s", r, c.name, got, want)
	}
}

var sortedSetCommand = regexp.MustCompile(`^(?i)B?Z[A-Z]{3,}$`)

// unsignedZeros is for scores, whose zero Redis gives a sign only in a large set.
func (r reply) unsignedZeros() reply {
	if r.kind == ',' && r.line == "-0" {
		r.line = "0"
	} else if r.bytes == "-0" {
		r.line, r.bytes = "1", "0"
	}
	r.items = slices.Clone(r.items)
	for i, item := range r.items {
		r.items[i] = item.unsignedZeros()
	}
	return r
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
	case "SSCAN", "HSCAN", "ZSCAN":
		p.compareScans(r, 2)
	case "HRANDFIELD":
		if !r.has("WITHVALUES") {
			p.expectEach(p.redis, got.bulks(), "HEXISTS", r[1])
		}
	case "DUMP":
		p.exchange(r[1], got, want)
	}
}

// exchange restores each server's payload in the other. Both must then hold the value twice.
func (p *pair) exchange(key string, ours, theirs reply) {
	if !theirs.isBulk() {
		return
	}
	for c, payload := range map[*conn]string{p.bitroll: theirs.bytes, p.redis: ours.bytes} {
		if answer := c.do("RESTORE", "restored", "0", payload, "REPLACE"); answer.kind != '+' {
			p.failf("RESTORE of %.200q replies %s", payload, answer)
		}
	}
	p.compareValue("restored")
	p.compareValue(key)
}

func (p *pair) compareValue(key string) {
	read := map[string]request{
		"string": {"GET"}, "set": {"SMEMBERS"}, "hash": {"HGETALL"}, "list": {"LRANGE", "0", "-1"}, "zset": {"ZRANGE", "0", "-1", "WITHSCORES"},
	}[p.check("TYPE", key).line]
	p.check(slices.Insert(read, 1, key)...)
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
			for at := 2; r.name() == "ZSCAN" && at < len(page); at += 2 { // Redis prints more digits for a large set.
				score, _ := strconv.ParseFloat(page[at], 64)
				page[at] = fmt.Sprint(cmp.Or(score, 0))
			}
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
			p.compareValue(key)
			p.check("PEXPIRETIME", key)
		}
	}
}

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

func without(words, others []string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(others, word) })
}
