package commandtest

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands"
	"github.com/bitroll/bitroll/server/internal/engine"
)

// OffsetList is how redis-cli prints an array of integers.
func OffsetList(offsets []int64) string {
	replies := make([]string, len(offsets))
	for i, offset := range offsets {
		replies[i] = Integer(offset)
	}
	return Numbered(replies...)
}

func Spelled(offsets []int64) string { return strings.Trim(fmt.Sprint(offsets), "[]") }

func (h *Harness) SetClockTo(instant string) {
	h.T.Helper()
	now, err := time.Parse(time.RFC3339, instant)
	h.Must(err)
	h.setClock(now)
}

func (h *Harness) Info(field string) string {
	h.T.Helper()
	match := regexp.MustCompile(`\n` + regexp.QuoteMeta(field) + `:(.*)\r\n`).FindSubmatch(h.Send(SplitLine("INFO all")))
	if match == nil {
		h.T.Fatalf("INFO lacks %s", field)
	}
	return string(match[1])
}

// Flat returns a reply's wire form on one line, without the lengths of its strings.
func (h *Harness) Flat(line string) string {
	wire := regexp.MustCompile(`\$\d+\r\n`).ReplaceAllString(string(h.Send(SplitLine(line))), "$$")
	return strings.TrimSpace(strings.ReplaceAll(wire, "\r\n", " "))
}

func Pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Documented returns the commands, with each container's subcommands in its place.
func Documented() (declared []engine.Command) {
	for _, cmd := range commands.All() {
		if cmd.Subcommands == nil {
			declared = append(declared, cmd)
		}
		declared = append(declared, cmd.Group.Of(cmd.Subcommands)...)
	}
	return declared
}

func Bulk(value []byte) string {
	if value == nil {
		return "$-1\r\n"
	}
	return fmt.Sprintf("$%d\r\n%s\r\n", len(value), value)
}

func (h *Harness) ExpectWire(line, want string) {
	h.T.Helper()
	if got := string(h.Send(SplitLine(line))); got != want {
		h.T.Fatalf("> %.300s\ngot %d bytes: %.100q\nwant %d bytes: %.100q", line, len(got), got, len(want), want)
	}
}
