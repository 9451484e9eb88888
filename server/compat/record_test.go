//go:build compat

package compat

import (
	"flag"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
)

var record = flag.Bool("record", false, "rewrite the case files with Redis's replies")

func TestRecordingsAreFromRedis(t *testing.T) {
	redis := startRedis(t)
	for _, path := range caseFiles() {
		var blocks []string
		for _, s := range readScripts(t, path) {
			blocks = append(blocks, s.record(t, redis))
		}
		text := strings.Join(blocks, "\n")
		if *record {
			if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if text != readFile(t, path) {
			t.Errorf("%s does not hold Redis's replies; run make record", path)
		}
	}
}

// record returns the script's block, with the replies that Redis gives now.
func (s script) record(t *testing.T, redis net.Addr) string {
	replies := map[protocol][]string{}
	for _, version := range protocols() {
		c := dial(t, redis, version)
		c.do("FLUSHALL")
		for _, step := range s.steps {
			replies[version] = append(replies[version], c.do(parseRequest(t, step.line)...).String())
		}
	}
	var block strings.Builder
	fmt.Fprintf(&block, "# %s\n", s.name)
	for i, step := range s.steps {
		fmt.Fprintln(&block, step.line)
		if two, three := replies[resp2][i], replies[resp3][i]; two == three {
			fmt.Fprintf(&block, "  redis %s\n", two)
		} else {
			fmt.Fprintf(&block, "  %s %s\n  %s %s\n", resp2, two, resp3, three)
		}
		if ours, differs := step.replies["bitroll"]; differs {
			fmt.Fprintf(&block, "  bitroll %s\n", ours)
		}
	}
	return block.String()
}

func TestConversationsAreAsWithRedis(t *testing.T) { eachConversation(t, startRedis) }
