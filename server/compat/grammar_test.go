//go:build compat

package compat

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A generator makes random requests from testdata/grammar.txt.
type generator struct {
	*rand.Rand
	t     *testing.T
	rules map[string][]request
}

func newGenerator(t *testing.T, seed uint64) generator {
	g := generator{rand.New(rand.NewPCG(seed, 0)), t, map[string][]request{}}
	for line := range strings.Lines(readFile(t, filepath.Join(testdata, "grammar.txt"))) {
		if name, choices, ok := strings.Cut(line, " = "); ok && line[0] != '#' {
			for choice := range strings.SplitSeq(choices, " | ") {
				g.rules[name] = append(g.rules[name], parseRequest(t, choice))
			}
		}
	}
	return g
}

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// request returns a request of a rule. One in eight is damaged.
func (g generator) request(rule string) request {
	for {
		r := g.expand(rule)
		if g.oneIn(8) && !r.needsWholeArguments() {
			r = g.damage(r)
		}
		if g.oneIn(10) {
			i := g.IntN(len(r))
			r[i] = strings.ToLower(r[i])
		}
		if !r.differsOnPurpose() {
			return r
		}
	}
}

func (g generator) expand(rule string) (words request) {
	var low, high int64
	if _, err := fmt.Sscanf(rule, "%d..%d", &low, &high); err == nil {
		return request{strconv.FormatInt(low+g.Int64N(high-low+1), 10)}
	}
	choices := g.rules[rule]
	if choices == nil {
		g.t.Fatalf("the grammar has no rule %q", rule)
	}
	for _, word := range choices[g.IntN(len(choices))] {
		if !strings.HasPrefix(word, "<") {
			words = append(words, word)
			continue
		}
		inner, suffix, _ := strings.Cut(word[1:], ">")
		for range g.repeats(suffix) {
			words = append(words, g.expand(inner)...)
		}
	}
	return words
}

func (g generator) repeats(suffix string) int {
	switch suffix {
	case "?":
		return g.IntN(2)
	case "*":
		return g.IntN(4)
	case "+":
		return 1 + g.IntN(3)
	}
	return 1
}

// damage adds, drops or replaces arguments. Replacing two shows which is checked first.
func (g generator) damage(r request) request {
	if len(r) == 1 || g.oneIn(4) {
		return slices.Insert(r, 1+g.IntN(len(r)), g.expand("junk")...)
	}
	argument := func() int { return 1 + g.IntN(len(r)-1) }
	if g.oneIn(3) {
		i := argument()
		return slices.Delete(r, i, i+1)
	}
	for range 1 + g.IntN(2) {
		r[argument()] = g.expand("junk")[0]
	}
	return r
}

// needsWholeArguments finds the requests that damage could make wait for ever, give
// unequal scores to a sorted set that is read by its members' bytes, or get a reply that
// echoes a subcommand or depends on the moment.
func (r request) needsWholeArguments() bool {
	return r.has("WAIT") || r.has("CHANNELS") || r.has("ABSTTL") || r.name() == "ZADD" && r.has("names") ||
		slices.ContainsFunc(r, func(word string) bool {
			return strings.HasPrefix(word, "BL") || strings.HasPrefix(word, "BR") || strings.HasPrefix(word, "BZ")
		})
}

func (r request) name() string { return strings.ToUpper(r[0]) }

func (r request) has(word string) bool {
	return slices.ContainsFunc(r, func(w string) bool { return strings.EqualFold(w, word) })
}

// differsOnPurpose finds the cases of testdata/differences.txt that the grammar
// cannot rule out: a digest of the wrong length beside GET, a value that damage
// moved into an offset's place, saturating with a value near -2^63, and LSET beyond 32 bits.
func (r request) differsOnPurpose() bool {
	if r.has("LSET") && slices.ContainsFunc(r, func(word string) bool { return strings.Contains(word, "922337203685477") }) {
		return true
	}
	if r.name() == "SET" && r.has("GET") {
		const digestLength = 16
		for i := 4; i < len(r); i++ {
			if option := r[i-1 : i]; (option.has("IFDEQ") || option.has("IFDNE")) && len(r[i]) != digestLength {
				return true
			}
		}
	}
	if !r.has("BITFIELD") && !r.has("BITFIELD_RO") {
		return false
	}
	const highestOffset = 1 << 22
	for i := 3; i < len(r); i++ {
		n, err := strconv.ParseInt(r[i], 10, 64)
		if err != nil {
			continue
		}
		operation := r[i-2 : i-1]
		isOffset := operation.has("GET") || operation.has("SET") || operation.has("INCRBY")
		if isOffset && n > highestOffset || n < -1<<62 && r.has("SAT") && r.has("SET") {
			return true
		}
	}
	return false
}
