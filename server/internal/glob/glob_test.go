package glob

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern        string
		matches, fails []string
	}{
		{"", []string{""}, []string{"a"}},
		{"*", []string{"", "a"}, nil},
		{"**", []string{"a"}, []string{""}},
		{"a*b**", []string{"ab", "aabab", "a\nbc"}, []string{"a", "bab", "Ab"}},
		{"?", []string{"\x00", "\xff"}, []string{"", "é"}},
		{"[c-a]", []string{"a", "b", "c"}, []string{"d", "-"}},
		{"[^a-c]", []string{"d", "^"}, []string{"b", ""}},
		{`[\]x]`, []string{"]", "x"}, []string{`\`}},
		{"[a-]x", []string{"]", "^", "x"}, []string{"-", "ax"}},
		{"[ab", []string{"a", "b"}, []string{"[", "ab"}},
		{"[]", nil, []string{"]", "[]"}},
		{"[^", []string{"a"}, nil},
		{"[\x01-\xff]", []string{"\xff", "\x00", "\x01"}, []string{"a"}},
		{`\*\`, []string{`*\`}, []string{`a\`}},
	} {
		for want, subjects := range map[bool][]string{true: c.matches, false: c.fails} {
			for _, s := range subjects {
				if Match([]byte(c.pattern), []byte(s)) != want {
					t.Errorf("Match(%q, %q) is not %v", c.pattern, s, want)
				}
			}
		}
	}
}

func TestMatchFold(t *testing.T) {
	if !MatchFold([]byte("MAX[A-D]*"), []byte("maxClients")) || MatchFold([]byte("É"), []byte("é")) {
		t.Error("MatchFold must fold ASCII letters and no others")
	}
}

// A matcher that retries every star would never finish this.
func TestBoundKeepsTheMeaning(t *testing.T) {
	long := strings.Repeat("a", MaxStretch)
	for pattern, want := range map[string]string{
		"a*****b":               "a**b",
		`\***[***]`:             `\***[***]`,
		long + long + "*":       long + long + "*",
		"*" + long + "*" + long: "*" + long + "*" + long,
		"*" + long + "b":        "",
		"[" + long + "]":        "",
	} {
		if got, ok := Bound([]byte(pattern)); string(got) != want || ok != (want != "") {
			t.Errorf("Bound(%.20q) = %.20q, %v", pattern, got, ok)
		}
	}
}

func TestManyStars(t *testing.T) {
	pattern, s := []byte(strings.Repeat("a*", 2000)+"b"), bytes.Repeat([]byte("a"), 100_000)
	if Match(pattern, s) || !Match(pattern, append(s, 'b')) {
		t.Error("the last byte must decide")
	}
}

func FuzzMatch(f *testing.F) {
	f.Add([]byte(`a*[^b-d\]]?\*[x`), []byte("aaxy*x"))
	f.Fuzz(func(t *testing.T, pattern, s []byte) {
		if bytes.Count(pattern, []byte("*")) <= 5 && len(s) <= 24 {
			compareWithNaive(t, pattern, s)
		}
	})
}

func TestRandomPatterns(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	text := func(alphabet string, maxLength int) []byte {
		p := make([]byte, r.IntN(maxLength+1))
		for i := range p {
			p[i] = alphabet[r.IntN(len(alphabet))]
		}
		return p
	}
	for range 100_000 {
		compareWithNaive(t, text("aab***?[[]^-\\\xff", 8), text("aaabb]-\\\xff", 4))
	}
}

func compareWithNaive(t *testing.T, pattern, s []byte) {
	t.Helper()
	want := naive(string(pattern), string(s)) && (len(s) > 0 || len(pattern) < 2)
	if Match(pattern, s) != want {
		t.Fatalf("Match(%q, %q) is not %v", pattern, s, want)
	}
	if only, ok := Literal(pattern); ok && (bytes.Equal(only, s) != want || !Match(pattern, only)) {
		t.Fatalf("Literal(%q) = %q, which disagrees with Match on it or on %q", pattern, only, s)
	}
}

func naive(pattern, s string) bool {
	switch {
	case pattern == "":
		return s == ""
	case pattern[0] == '*':
		return naive(pattern[1:], s) || s != "" && naive(pattern, s[1:])
	case s == "":
		return false
	case pattern[0] == '?':
		return naive(pattern[1:], s[1:])
	case pattern[0] == '[':
		class, negated := strings.CutPrefix(pattern[1:], "^")
		members, rest := naiveClass(class)
		return strings.Contains(members, s[:1]) != negated && naive(rest, s[1:])
	case pattern[0] == '\\' && len(pattern) > 1:
		pattern = pattern[1:]
	}
	return pattern[0] == s[0] && naive(pattern[1:], s[1:])
}

// naiveClass spells out the members of a class.
func naiveClass(class string) (members, rest string) {
	if class == "" || class[0] == ']' {
		return "", strings.TrimPrefix(class, "]")
	}
	first, width := []byte(class[:1]), 1
	if class[0] == '\\' && len(class) > 1 {
		first, width = []byte(class[1:2]), 2
	} else if len(class) > 2 && class[1] == '-' {
		from, to := int(int8(class[0])), int(int8(class[2]))
		for b := min(from, to); b <= max(from, to); b++ {
			first = append(first, byte(b))
		}
		width = 3
	}
	members, rest = naiveClass(class[width:])
	return string(first) + members, rest
}
