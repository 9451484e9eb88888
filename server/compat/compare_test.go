//go:build compat

package compat

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A comparison says whether Bitroll's reply is as good as Redis's.
type comparison struct {
	name  string
	agree func(got, want reply) bool
}

func comparisonFor(r request) comparison {
	switch r.name() {
	case "KEYS", "SMEMBERS", "SINTER", "SUNION", "SDIFF":
		return comparison{"sorted", sorted}
	case "TTL":
		return comparison{"approximate", approximate(1)}
	case "PTTL":
		return comparison{"approximate", approximate(1000)}
	case "EXPIRETIME":
		return comparison{"approximate", approximateInstant(1)}
	case "PEXPIRETIME":
		return comparison{"approximate", approximateInstant(1000)}
	case "SPOP", "SRANDMEMBER", "RANDOMKEY", "OBJECT", "MEMORY":
		return comparison{"shape", shape}
	case "SCAN", "SSCAN":
		return comparison{"page", page}
	}
	return comparison{"exact", exact}
}

func exact(got, want reply) bool {
	return got.kind == want.kind && got.line == want.line && got.bytes == want.bytes &&
		slices.EqualFunc(got.items, want.items, exact)
}

func sorted(got, want reply) bool {
	for _, r := range []reply{got, want} {
		slices.SortFunc(r.items, func(a, b reply) int { return strings.Compare(a.bytes, b.bytes) })
	}
	return exact(got, want)
}

// approximate allows for the two servers running a command at different moments.
func approximate(perSecond int64) func(got, want reply) bool {
	const slackSeconds = 5
	return func(got, want reply) bool {
		a, b := got.integer(), want.integer()
		return exact(got, want) || a > 0 && b > 0 && max(a-b, b-a) <= slackSeconds*perSecond
	}
}

// approximateInstant is exact from 2100 on, where only absolute expiries reach.
func approximateInstant(perSecond int64) func(got, want reply) bool {
	const year2100 = 4102444800
	return func(got, want reply) bool {
		return exact(got, want) || want.integer() < year2100*perSecond && approximate(perSecond)(got, want)
	}
}

// shape ignores the values of bulks and integers, but not nulls, errors or counts.
func shape(got, want reply) bool {
	if got.kind != want.kind {
		return false
	}
	if got.kind == ':' || got.isBulk() && want.isBulk() {
		return true
	}
	return got.line == want.line && slices.EqualFunc(got.items, want.items, shape)
}

// page accepts any cursor with any list, since servers page as they like.
func page(got, want reply) bool {
	isPage := func(r reply) bool {
		return r.kind == '*' && len(r.items) == 2 && r.items[0].isBulk() && r.items[1].kind == '*'
	}
	return exact(got, want) || isPage(got) && isPage(want)
}

// integer is 0 for any other kind of reply.
func (r reply) integer() (n int64) {
	if r.kind == ':' {
		n, _ = strconv.ParseInt(r.line, 10, 64)
	}
	return n
}

// bulks returns a bulk, or those in a list.
func (r reply) bulks() (all []string) {
	if r.isBulk() {
		return []string{r.bytes}
	}
	for _, item := range r.items {
		all = append(all, item.bulks()...)
	}
	return all
}

func TestLooseComparisonsStillFindDifferences(t *testing.T) {
	number := func(line string) reply { return reply{kind: ':', line: line} }
	a, b := reply{kind: '$', line: "1", bytes: "a"}, reply{kind: '$', line: "1", bytes: "b"}
	list := func(kind byte, items ...reply) reply {
		return reply{kind: kind, line: strconv.Itoa(len(items)), items: items}
	}
	for _, c := range []struct {
		command   string
		got, want reply
	}{
		{"MGET", list('*', a, b), list('*', b, a)},
		{"SMEMBERS", list('*', a), list('~', a)},
		{"SMEMBERS", list('~', a), list('~', b)},
		{"TTL", number("-1"), number("-2")},
		{"TTL", number("100"), number("110")},
		{"PEXPIRETIME", number("4102444800001"), number("4102444800000")},
		{"SPOP", a, reply{kind: '$', line: "-1"}},
		{"SPOP", list('*', a), list('*', a, b)},
		{"SCAN", list('*', a, list('*')), reply{kind: '-', line: "ERR invalid cursor"}},
	} {
		if comparisonFor(request{c.command}).agree(c.got, c.want) {
			t.Errorf("%s: %s passes for %s", c.command, c.got, c.want)
		}
	}
}
