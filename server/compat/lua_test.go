//go:build compat

package compat

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/lua"
	"github.com/bitroll/bitroll/server/internal/resp"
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
	addr := startRedis(t)
	host := forwarder{2: dial(t, addr, resp2), 3: dial(t, addr, resp3)}
	failures := 0
	for seed := range 2 * *luaScripts {
		source, version := randomLuaScript(rand.New(rand.NewPCG(seed, 0))), 2+int(seed%2)
		got, want := host.eval(t, source, version), host[version].do("EVAL", source, "0")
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

// A forwarder is a host that passes commands on to Redis. It has a connection for each protocol.
type forwarder map[int]*conn

func (forwarder) Poll() error            { return nil }
func (forwarder) Log(slog.Level, string) {}

func (f forwarder) Call(request [][]byte, version int) ([]byte, error) {
	words := make([]string, len(request))
	for i, word := range request {
		words[i] = string(word)
	}
	return []byte(f[version].do(words...).wire()), nil
}

func (f forwarder) eval(t *testing.T, source string, version int) reply {
	var w resp.Writer
	w.SetProtocol(version)
	compiled, err := lua.Compile([]byte(source))
	if err == nil {
		err = compiled.Run(f, nil, nil, &w)
	}
	if failure, ok := errors.AsType[lua.Failure](err); ok {
		return reply{kind: '-', line: string(failure)}
	} else if err != nil {
		t.Fatalf("%v in %s", err, source)
	}
	var wire bytes.Buffer
	_, _ = w.WriteTo(&wire)
	r, err := readReply(bufio.NewReader(&wire))
	if err != nil {
		t.Fatalf("%v in the reply to %s", err, source)
	}
	return r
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
