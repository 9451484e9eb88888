package syntax

import (
	"fmt"
	"strings"
	"testing"
)

// outline shows a tree: TOKEN:name, block(...), oneof(...), ? for optional, + for multiple.
func outline(args []Arg) string {
	var parts []string
	for _, arg := range args {
		text := arg.Name
		if arg.Args != nil {
			text = fmt.Sprintf("%s(%s)", arg.Kind, outline(arg.Args))
		}
		if arg.Kind == Literal {
			text = arg.Token
		} else if arg.Token != "" {
			text = arg.Token + ":" + text
		}
		parts = append(parts, text+map[bool]string{true: "?"}[arg.Optional]+map[bool]string{true: "+"}[arg.Multiple])
	}
	return strings.Join(parts, " ")
}

func TestParse(t *testing.T) {
	for _, test := range []struct {
		usage, want string
		words       int
		exact       bool
	}{
		{"", "", 0, true},
		{"key offset", "key offset", 2, true},
		{"key [key ...]", "key+", 1, false},
		{"destination key [key ...]", "destination key+", 2, false},
		{"key value [key value ...]", "block(key value)+", 2, false},
		{"command [arg ...]", "command arg?+", 1, false},
		{"(AND|OR) key", "oneof(AND OR) key", 2, true},
		{"NAME name|VERSION number", "oneof(NAME:name VERSION:number)", 2, true},
		{"ID id|address", "oneof(ID:id address)", 1, false},
		{"[NX|EX seconds]", "oneof(NX EX:seconds)?", 0, false},
		{"[start [end [BYTE|BIT]]]", "block(start block(end oneof(BYTE BIT)?)?)?", 0, false},
		{"[PREFIX prefix [PREFIX prefix ...]]", "PREFIX:prefix?+", 0, false},
		{"[ID id [id ...]]", "ID:block(id+)?", 0, false},
		{"[GET type at|OVERFLOW (WRAP|SAT) ...]", "oneof(GET:block(type at) OVERFLOW:oneof(WRAP SAT))?+", 0, false},
	} {
		args, err := Parse(test.usage)
		words, exact := Words(args...)
		if got := outline(args); err != nil || got != test.want || words != test.words || exact != test.exact {
			t.Errorf("%q gives %q, %d, %v, %v; want %+v", test.usage, got, words, exact, err, test)
		}
	}
}

func TestParseRefusesMalformedUsage(t *testing.T) {
	for _, usage := range []string{"[a", "a]", "(a", "[a)", "[]", "a|", "|a", "a ...", "[a ... b]", "[...]"} {
		if args, err := Parse(usage); err == nil {
			t.Errorf("%q parses as %s", usage, outline(args))
		}
	}
}
