//go:build compat

package compat

import (
	"fmt"
	"regexp"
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
	case "HGETALL", "HKEYS", "HVALS":
		return comparison{"fields", fields(r.name() == "HGETALL")}
	case "EVAL", "EVAL_RO", "SCRIPT":
		return comparison{"script", scriptReply}
	case "TTL":
		return comparison{"approximate", approximate(1)}
	case "PTTL":
		return comparison{"approximate", approximate(1000)}
	case "EXPIRETIME":
		return comparison{"approximate", approximateInstant(1)}
	case "PEXPIRETIME":
		return comparison{"approximate", approximateInstant(1000)}
	case "SPOP", "SRANDMEMBER", "RANDOMKEY", "OBJECT", "MEMORY", "HRANDFIELD", "ZRANDMEMBER", "DUMP":
		return comparison{"shape", shape}
	case "SCAN", "SSCAN", "HSCAN", "ZSCAN":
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

// fields takes a hash's in any order, since Redis keeps none once a hash has had a long value.
func fields(withValues bool) func(got, want reply) bool {
	return func(got, want reply) bool {
		if !withValues || !got.isAggregate() || !want.isAggregate() {
			return sorted(got, want)
		}
		pairs := func(r reply) (all []string) {
			for pair := range slices.Chunk(r.bulks(), 2) {
				all = append(all, fmt.Sprintf("%q", pair))
			}
			return slices.Sorted(slices.Values(all))
		}
		return got.kind == want.kind && slices.Equal(pairs(got), pairs(want))
	}
}

var syntaxError = regexp.MustCompile(`^ERR Error compiling script \(new function\): user_script:\d+:`)

// scriptReply leaves the wording of a syntax error open, but not its line.
func scriptReply(got, want reply) bool {
	start := syntaxError.FindString(want.line)
	return exact(got, want) || start != "" && got.kind == want.kind && strings.HasPrefix(got.line, start)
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

// shape ignores the values of bulks and numbers, but not nulls, errors or counts.
func shape(got, want reply) bool {
	if got.kind != want.kind {
		return false
	}
	if got.kind == ':' || got.kind == ',' || got.isBulk() && want.isBulk() {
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
		{"HGETALL", list('*', a, b), list('*', b, a)},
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
