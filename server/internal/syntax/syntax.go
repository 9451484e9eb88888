// Package syntax turns a command's usage line into the argument tree of COMMAND DOCS.
//
//	WORD         a literal; a word with a lower-case letter stands for a value
//	[a b]        optional
//	(a b)        a group
//	a b|c        a b, or else c; it reaches to the enclosing brackets
//	[a b ...]    any number of times
//	a [a ...]    once or more
package syntax

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// Kind is an argument's type, in the words of COMMAND DOCS.
type Kind string

// The kinds of arguments.
const (
	Value   Kind = "string"
	Literal Kind = "pure-token"
	OneOf   Kind = "oneof"
	Block   Kind = "block"
)

// Arg is an argument or a group of them.
type Arg struct {
	Kind               Kind
	Name               string
	Token              string // a Literal's word, or the literal that introduces another kind
	Optional, Multiple bool
	Args               []Arg // of a OneOf or a Block
}

var word = regexp.MustCompile(`\.\.\.|[\[\]()|]|[^\s\[\]()|]+`)

// Parse returns the arguments of a usage line that lacks the command's name.
func Parse(usage string) ([]Arg, error) {
	p := parser{rest: word.FindAllString(usage, -1)}
	if len(p.rest) == 0 {
		return nil, nil
	}
	choices := p.choices()
	if p.failed || len(p.rest) > 0 {
		return nil, fmt.Errorf("usage %q is malformed before %q", usage, strings.Join(p.rest, " "))
	}
	if len(choices) == 1 {
		return choices[0], nil
	}
	return []Arg{either(choices)}, nil
}

type parser struct {
	rest   []string
	failed bool
}

func (p *parser) take(want string) bool {
	found := len(p.rest) > 0 && p.rest[0] == want
	if found {
		p.rest = p.rest[1:]
	}
	return found
}

func (p *parser) choices() [][]Arg {
	choices := [][]Arg{p.sequence()}
	for p.take("|") {
		choices = append(choices, p.sequence())
	}
	return choices
}

func (p *parser) sequence() (args []Arg) {
	for len(p.rest) > 0 && !slices.Contains([]string{"|", "]", ")", "..."}, p.rest[0]) {
		args = appendArg(args, p.arg())
	}
	p.failed = p.failed || len(args) == 0
	return args
}

func (p *parser) arg() Arg {
	first := p.rest[0]
	p.rest = p.rest[1:]
	switch first {
	case "(":
		arg := either(p.choices())
		p.failed = !p.take(")") || p.failed
		return arg
	case "[":
		arg := either(p.choices())
		arg.Optional, arg.Multiple = true, p.take("...") || arg.Multiple
		p.failed = !p.take("]") || p.failed
		return arg
	case strings.ToUpper(first):
		return Arg{Kind: Literal, Name: strings.ToLower(first), Token: first}
	}
	return Arg{Kind: Value, Name: first}
}

// appendArg merges "a b [a b ...]" into one argument that repeats.
func appendArg(args []Arg, next Arg) []Arg {
	if next.Optional && next.Multiple {
		next.Optional = false
		for start := range args {
			once := join(args[start:])
			once.Multiple = true
			if reflect.DeepEqual(once, next) {
				return append(args[:start], next)
			}
		}
		next.Optional = true
	}
	return append(args, next)
}

func either(choices [][]Arg) Arg {
	if len(choices) == 1 {
		return join(choices[0])
	}
	arg := Arg{Kind: OneOf}
	var names []string
	for _, choice := range choices {
		option := join(choice)
		arg.Args = append(arg.Args, option)
		names = append(names, cmp.Or(strings.ToLower(option.Token), option.Name))
	}
	arg.Name = strings.Join(names, "-or-")
	return arg
}

// join makes one argument of a sequence. A leading literal becomes its token.
func join(args []Arg) Arg {
	if len(args) == 1 {
		return args[0]
	}
	if len(args) > 1 && args[0].Kind == Literal && !args[0].Optional && !args[0].Multiple {
		rest := join(args[1:])
		if rest.Token != "" || rest.Optional || rest.Multiple {
			rest = block(args[1:])
		}
		rest.Token = args[0].Token
		return rest
	}
	return block(args)
}

func block(args []Arg) Arg {
	var names []string
	for _, arg := range args {
		names = append(names, arg.Name)
	}
	return Arg{Kind: Block, Name: strings.Join(names, "-"), Args: slices.Clone(args)}
}

// Words returns the fewest words that fill args, and whether there is no other number.
func Words(args ...Arg) (fewest int, exact bool) {
	exact = true
	for _, arg := range args {
		n, fixed := arg.wordsOnce()
		if !arg.Optional {
			fewest += n
		}
		exact = exact && fixed && !arg.Optional && !arg.Multiple
	}
	return fewest, exact
}

func (a Arg) wordsOnce() (fewest int, exact bool) {
	fewest, exact = Words(a.Args...)
	switch a.Kind {
	case Value:
		fewest = 1
	case OneOf:
		fewest, _ = Words(a.Args[0])
		for _, option := range a.Args[1:] {
			n, _ := Words(option)
			fewest, exact = min(fewest, n), exact && n == fewest
		}
	}
	if a.Token != "" {
		fewest++
	}
	return fewest, exact
}
