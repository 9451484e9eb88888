package compat

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const testdata = "../../testdata"

// A script is a block of a case file. testdata/README.md describes the format.
type script struct {
	name  string
	steps []step
}

type step struct {
	line    string
	replies map[string]string // by label: "redis", a protocol, or "bitroll"
}

func (s step) fromRedis(version protocol) string {
	return cmp.Or(s.replies[string(version)], s.replies["redis"])
}

func (s step) fromBitroll(version protocol) string {
	two, three, varies := strings.Cut(s.replies["bitroll"], " | ")
	if varies && version == resp3 {
		return three
	}
	return cmp.Or(two, s.fromRedis(version))
}

func caseFiles() []string {
	return []string{filepath.Join(testdata, "redis-cases.txt"), filepath.Join(testdata, "differences.txt")}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func readScripts(t *testing.T, path string) (scripts []script) {
	t.Helper()
	for block := range strings.SplitSeq(strings.TrimRight(readFile(t, path), "\n"), "\n\n") {
		lines := strings.Split(block, "\n")
		name, named := strings.CutPrefix(lines[0], "# ")
		if !named || len(lines) == 1 || strings.HasPrefix(lines[1], " ") {
			t.Fatalf("%s: a block starts with \"# name\" and a command, unlike:\n%s", path, block)
		}
		var steps []step
		for _, line := range lines[1:] {
			if recorded, isReply := strings.CutPrefix(line, "  "); isReply {
				label, text, _ := strings.Cut(recorded, " ")
				steps[len(steps)-1].replies[label] = text
			} else {
				steps = append(steps, step{line, map[string]string{}})
			}
		}
		scripts = append(scripts, script{name, steps})
	}
	return scripts
}

func TestRecordedCases(t *testing.T) {
	t.Parallel()
	for _, path := range caseFiles() {
		for _, s := range readScripts(t, path) {
			for _, version := range protocols() {
				name := s.name + "/" + string(version)
				t.Run(name, func(t *testing.T) { s.replay(t, version, false) })
				if !s.needsOneConnection() {
					t.Run(name+"-restarting", func(t *testing.T) { s.replay(t, version, true) })
				}
			}
		}
	}
}

// needsOneConnection reports whether a restart would lose a transaction or a watch.
func (s script) needsOneConnection() bool {
	return slices.ContainsFunc(s.steps, func(s step) bool { return s.line == "MULTI" })
}

func (s script) replay(t *testing.T, version protocol, restarting bool) {
	t.Parallel()
	dir := t.TempDir()
	addr, stop := startBitroll(t, dir)
	c := dial(t, addr, version)
	for i, step := range s.steps {
		if restarting && i > 0 {
			stop()
			addr, stop = startBitroll(t, dir)
			c = dial(t, addr, version)
		}
		got, want := c.do(parseRequest(t, step.line)...).String(), step.fromBitroll(version)
		if got != want {
			t.Fatalf("command %d: %s\n got %s\nwant %s", i+1, step.line, got, want)
		}
		if step.replies["bitroll"] != "" && want == step.fromRedis(version) {
			t.Errorf("%s: marked as a difference, but Redis replies the same", step.line)
		}
	}
}
