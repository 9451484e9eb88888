package web

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestSpellingKeepsEveryByte(t *testing.T) {
	parts := []string{`\`, "x", "4", "f", "\x00", "\n", "\xff", "\xe7", "签", "\u202e", "\ufffd", " "}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var name strings.Builder
		for range random.IntN(8) {
			name.WriteString(parts[random.IntN(len(parts))])
		}
		text := spell(name.String())
		if unspell(text) != name.String() || !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("%q is spelled %q", name.String(), text)
		}
	}
}

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{duration(59), "59 s"},
		{duration(90_000), "1 d 1 h"},
		{label(strings.Repeat("签", 100)), strings.Repeat("签", 85) + "…"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestNamesStayText(t *testing.T) {
	for name, shown := range map[string]string{
		`<img src=x onerror=alert(1)>`: `<img src=x onerror=alert(1)>`,
		`"'></a></title><script>`:      `"'></a></title><script>`,
		"a&b=c#d+e%41/../{{.}}":        "a&b=c#d+e%41/../{{.}}",
		"签到:\x00\r\n\xff\u202e":        `签到:\x00\x0d\x0a\xff\xe2\x80\xae`,
		`\x41`:                         `\x5cx41`,
	} {
		f := newFixture(t)
		f.do("CHECKIN.SIGN", name, name)
		f.do("SADD", name+"s", name)
		f.do("SETBIT", name+"b", 1_000_000, 1)
		f.do("SETRANGE", name+"b", 0, "<script>")
		pages := []document{f.get(""), f.get("keys")}
		for _, link := range pages[1].links() {
			pages = append(pages, f.get(link))
		}
		user := f.get(pages[2].links()[0]).shows("User " + shown + " streak 1")
		for _, d := range append(pages, user) {
			if d.shows(shown); strings.Contains(d.html, "<script") || strings.Contains(d.html, "<img src=x") || !utf8.ValidString(d.html) {
				t.Errorf("%q became markup:\n%.2000s", name, d.html)
			}
		}
	}
}

func TestEmptyAndLongNamesHavePages(t *testing.T) {
	f := newFixture(t)
	long := strings.Repeat("k", 1<<20-1)
	f.do("MSET", "", "the empty one", long+"a", "the long one", long+"b", "its twin")
	list := f.get("keys").shows(long[:maxLabel] + "…")
	if len(list.html) > 10_000 {
		t.Errorf("the list takes %d bytes", len(list.html))
	}
	for i, value := range []string{"the empty one", "the long one", "its twin"} {
		f.get(list.links()[i]).shows(value)
	}
}
