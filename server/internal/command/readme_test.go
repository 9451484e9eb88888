package command

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestReadmeTranscript(t *testing.T) {
	page, err := os.ReadFile("../../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	transcript := regexp.MustCompile("(?s)\\$ redis-cli\n(> .*?)\n```").FindStringSubmatch(strings.ReplaceAll(string(page), "\r\n", "\n"))
	if transcript == nil {
		t.Fatal("the README has no transcript")
	}
	h := newHarness(t)
	h.setClockTo("2026-01-01T00:00:00Z") // A reader comes after its dates.
	h.eachExchange(transcript[1], func(line, want string) { h.expect(line, want) })
}
