package command

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// TestCheckinGuide plays each transcript of the guide on an empty server, at the time that its section states.
func TestCheckinGuide(t *testing.T) {
	page, err := os.ReadFile("../../../docs/checkin.md")
	if err != nil {
		t.Fatal(err)
	}
	stated := regexp.MustCompile(`It is \w+, (\d{4}-\d\d-\d\d), (\d\d:\d\d) UTC`)
	transcript := regexp.MustCompile("(?s)```\n(> .*?)\n```")
	played := 0
	for section := range strings.SplitSeq(strings.ReplaceAll(string(page), "\r\n", "\n"), "\n## ") {
		blocks := transcript.FindAllStringSubmatch(section, -1)
		if blocks == nil {
			continue
		}
		played++
		title, _, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			now := stated.FindStringSubmatch(section)
			if now == nil {
				t.Fatalf("the section states no time like %s", stated)
			}
			h := newHarness(t)
			h.setClockTo(now[1] + "T" + now[2] + ":00Z")
			for _, block := range blocks {
				h.eachExchange(block[1], func(line, want string) {
					if want == "..." { // the guide leaves the reply out
						h.given(line)
					} else {
						h.expect(line, want)
					}
				})
			}
		})
	}
	if played != 3 {
		t.Errorf("played %d sections, want 3", played)
	}
}
