package commands_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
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

func reference() string {
	var index, body strings.Builder
	index.WriteString("| Group | Commands |\n|---|---")
	var current engine.Group
	for _, cmd := range commandtest.Documented() {
		separator := ", "
		if cmd.Group != current {
			current, separator = cmd.Group, ""
			fmt.Fprintf(&index, " |\n| %s | ", current.Title)
			fmt.Fprintf(&body, "\n## %s\n", current.Title)
		}
		anchor := strings.NewReplacer(" ", "-", ".", "").Replace(strings.ToLower(cmd.Name))
		if strings.EqualFold(cmd.Name, "KEYS") {
			anchor += "-1" // the group's heading comes first
		}
		fmt.Fprintf(&index, "%s[%s](#%s)", separator, cmd.Name, anchor)
		fmt.Fprintf(&body, "\n### %s\n\n`%s`\n\n%s\n\n```\n%s\n```\n", cmd.Name, strings.TrimSpace(cmd.Name+" "+cmd.Syntax),
			cmd.Summary, strings.TrimSpace(strings.ReplaceAll(cmd.Example, "\t", "")))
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
	for _, cmd := range commandtest.Documented() {
		t.Run(cmd.Name, func(t *testing.T) {
			t.Parallel()
			if !regexp.MustCompile(`> ` + regexp.QuoteMeta(cmd.Name) + `\s`).MatchString(cmd.Example) {
				t.Fatal("the example does not use the command")
			}
			h := commandtest.New(t)
			h.Configure(engine.Options{Zone: time.UTC, Shutdown: func() {}})
			if strings.Contains(cmd.Example, "> CLIENT TRACKING ON") {
				h.Send(commandtest.SplitLine("HELLO 3"))
			}
			h.EachExchange(cmd.Example, func(line, want string) {
				if got := printedByCLI(line, h.Do(line)); !fitsExample(got, want) {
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
	for _, cmd := range commandtest.Documented() {
		args, err := syntax.Parse(cmd.Syntax)
		if err != nil {
			t.Errorf("%s: %v", cmd.Name, err)
		}
		want, exact := syntax.Words(args...)
		want += len(strings.Fields(cmd.Name))
		if !exact || cmd.Name == "QUIT" { // QUIT ignores any arguments
			want = -want
		}
		if cmd.Arity != want {
			t.Errorf("%s %s has arity %d, want %d", cmd.Name, cmd.Syntax, cmd.Arity, want)
		}
	}
}

func TestReadmeTranscript(t *testing.T) {
	page, err := os.ReadFile("../../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	transcript := regexp.MustCompile("(?s)\\$ redis-cli\n(> .*?)\n```").FindStringSubmatch(strings.ReplaceAll(string(page), "\r\n", "\n"))
	if transcript == nil {
		t.Fatal("the README has no transcript")
	}
	h := commandtest.New(t)
	h.SetClockTo("2026-01-01T00:00:00Z") // A reader comes after its dates.
	h.EachExchange(transcript[1], func(line, want string) { h.Expect(line, want) })
}
