//go:build compat

package compat

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

var luaScripts = flag.Uint64("lua-scripts", 1500, "how many random scripts to compare on each protocol")

// TestLuaCasesAreFromRedis checks the replies that the lua package's own tests expect.
func TestLuaCasesAreFromRedis(t *testing.T) {
	const path = testdata + "/lua-cases.txt"
	redis := dial(t, startRedis(t), resp3)
	recorded := readFile(t, path)
	var fresh strings.Builder
	for line := range strings.Lines(recorded) {
		if strings.HasPrefix(line, "\t") {
			continue
		}
		if fresh.WriteString(line); line != "\n" && !strings.HasPrefix(line, "--") {
			source := strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "⏎", "\n")
			fmt.Fprintf(&fresh, "\t%q\n", redis.do("EVAL", source, "1", "key", "one", "2").wire())
		}
	}
	if *record {
		if err := os.WriteFile(path, []byte(fresh.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if fresh.String() != recorded {
		t.Errorf("%s is not what Redis replies; run this test with -record", path)
	}
}

func TestRandomLuaScripts(t *testing.T) {
	theirs, ours := startRedis(t), startBinary(t)
	redis, bitroll := map[int]*conn{2: dial(t, theirs, resp2), 3: dial(t, theirs, resp3)}, map[int]*conn{2: dial(t, ours, resp2), 3: dial(t, ours, resp3)}
	failures := 0
	for seed := range 2 * *luaScripts {
		source, version := randomLuaScript(rand.New(rand.NewPCG(seed, 0))), 2+int(seed%2)
		got, want := bitroll[version].do("EVAL", source, "0"), redis[version].do("EVAL", source, "0")
		if exact(got, want) {
			continue
		}
		shown := strings.TrimPrefix(source, luaPrelude)
		if probes := strings.Split(shown, "\n")[1:]; len(probes) > 0 && len(got.items) == len(want.items) {
			for i := range want.items {
				if !exact(got.items[i], want.items[i]) {
					shown, got, want = probes[i], got.items[i], want.items[i]
					break
				}
			}
		}
		t.Errorf("seed %d, RESP%d: %s\n got %s\nwant %s", seed, version, shown, got, want)
		if failures++; failures == 30 {
			t.FailNow()
		}
	}
}

// wire returns the reply as it was sent.
func (r reply) wire() string {
	var sent strings.Builder
	sent.WriteString(string(r.kind) + r.line + "\r\n")
	if r.isBulk() {
		sent.WriteString(r.bytes + "\r\n")
	}
	for _, item := range r.items {
		sent.WriteString(item.wire())
	}
	return sent.String()
}
