package command

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/syntax"
)

var updateReference = flag.Bool("update-reference", false, "rewrite docs/commands.md")

const referencePath = "../../../docs/commands.md"

const referenceIntroduction = `# Commands

<!-- Generated from the command declarations by "make docs". Do not edit. -->

In a usage line, words in upper case are literal, in any letter case. ` + "`[a]` is optional, `a|b` is a choice and `...` repeats." + `
A command with subcommands also answers HELP.

The tests run every example on an empty server whose clock shows 2024-10-06 12:00 UTC, over RESP2 unless it turns tracking on.
` + "`<number>` and `<text>` stand for parts of a reply that vary." + `

`

// documented returns the commands, with each container's subcommands in its place.
func documented() (commands []command) {
	for _, cmd := range allCommands() {
		if cmd.subcommands == nil {
			commands = append(commands, cmd)
		}
		commands = append(commands, cmd.group.of(cmd.subcommands)...)
	}
	return commands
}

func reference() string {
	var index, body strings.Builder
	index.WriteString("| Group | Commands |\n|---|---")
	var current group
	for _, cmd := range documented() {
		separator := ", "
		if cmd.group != current {
			current, separator = cmd.group, ""
			fmt.Fprintf(&index, " |\n| %s | ", current.title)
			fmt.Fprintf(&body, "\n## %s\n", current.title)
		}
		anchor := strings.NewReplacer(" ", "-", ".", "").Replace(strings.ToLower(cmd.name))
		if strings.EqualFold(cmd.name, "KEYS") {
			anchor += "-1" // the group's heading comes first
		}
		fmt.Fprintf(&index, "%s[%s](#%s)", separator, cmd.name, anchor)
		fmt.Fprintf(&body, "\n### %s\n\n`%s`\n\n%s\n\n```\n%s\n```\n", cmd.name, strings.TrimSpace(cmd.name+" "+cmd.syntax),
			cmd.summary, strings.TrimSpace(strings.ReplaceAll(cmd.example, "\t", "")))
	}
	return referenceIntroduction + index.String() + " |\n" + body.String()
}

func TestReferenceIsCurrent(t *testing.T) {
	if *updateReference {
		if err := os.WriteFile(referencePath, []byte(reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	page, err := os.ReadFile(referencePath)
	if err != nil || strings.ReplaceAll(string(page), "\r\n", "\n") != reference() {
		t.Fatalf("docs/commands.md is stale (read error: %v); run make docs", err)
	}
}

func TestExamples(t *testing.T) {
	for _, cmd := range documented() {
		t.Run(cmd.name, func(t *testing.T) {
			t.Parallel()
			if !regexp.MustCompile(`> ` + regexp.QuoteMeta(cmd.name) + `\s`).MatchString(cmd.example) {
				t.Fatal("the example does not use the command")
			}
			h := newHarness(t)
			h.configure(Options{Zone: time.UTC, Shutdown: func() {}})
			if strings.Contains(cmd.example, "> CLIENT TRACKING ON") {
				h.send(splitLine("HELLO 3"))
			}
			h.eachExchange(cmd.example, func(line, want string) {
				if got := printedByCLI(line, h.do(line)); !fitsExample(got, want) {
					t.Fatalf("> %s\ngot:\n%s\nwant:\n%s", line, got, want)
				}
			})
		})
	}
}

// printedByCLI undoes the quoting of the replies that redis-cli prints as they are.
func printedByCLI(line, reply string) string {
	text, err := strconv.Unquote(reply)
	if err != nil || !regexp.MustCompile(`^(INFO|CLIENT INFO|CLIENT LIST)\b`).MatchString(line) {
		return reply
	}
	return strings.TrimSpace(strings.ReplaceAll(text, "\r", ""))
}

// fitsExample compares exactly, but for the placeholders, which stay within one line.
func fitsExample(got, want string) bool {
	pattern := strings.NewReplacer("<number>", `\d+`, "<text>", `[^"\n]*`).Replace(regexp.QuoteMeta(want))
	return regexp.MustCompile(`^` + pattern + `$`).MatchString(got)
}

func TestArityMatchesSyntax(t *testing.T) {
	for _, cmd := range documented() {
		args, err := syntax.Parse(cmd.syntax)
		if err != nil {
			t.Errorf("%s: %v", cmd.name, err)
		}
		want, exact := syntax.Words(args...)
		want += len(strings.Fields(cmd.name))
		if !exact || cmd.name == "QUIT" { // QUIT ignores any arguments
			want = -want
		}
		if cmd.arity != want {
			t.Errorf("%s %s has arity %d, want %d", cmd.name, cmd.syntax, cmd.arity, want)
		}
	}
}
