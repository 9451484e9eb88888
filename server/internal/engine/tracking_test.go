package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

const invalidateAll = ">2\r\n$10\r\ninvalidate\r\n_\r\n"

func invalidation(keys ...string) string {
	push := fmt.Appendf(nil, ">2\r\n$10\r\ninvalidate\r\n*%d\r\n", len(keys))
	for _, key := range keys {
		push = fmt.Appendf(push, "$%d\r\n%s\r\n", len(key), key)
	}
	return string(push)
}

// tracking returns a RESP3 session that tracks with the given options.
func tracking(h *commandtest.Harness, options string) *commandtest.Harness {
	c := h.Another()
	h.Must(c.Session.Connect(engine.Peer{Wake: func() {}}))
	c.Send(commandtest.SplitLine("HELLO 3"))
	c.Expect("CLIENT TRACKING ON "+options, "OK")
	return c
}

// sendAll runs lines that semicolons separate, and returns all that the client gets.
func sendAll(h *commandtest.Harness, lines string) (wire string) {
	for line := range strings.SplitSeq(lines, ";") {
		wire += string(h.Send(commandtest.SplitLine(line)))
	}
	return wire
}

func TestTrackingModes(t *testing.T) {
	h := commandtest.New(t)
	for _, c := range []struct{ options, own, others, want string }{
		{"", "GET a;GET b", "SET b 1;SET b 2;SET c 1;SET a 1", invalidation("b") + invalidation("a")},
		{"", "SET a 1", "SET a 2", ""},
		{"", "GET a", "SELECT 1;SET a 1;SELECT 0", invalidation("a")},
		{"", "GET a", "SET b 1;FLUSHALL", invalidateAll},
		{"", "GET a;SET a 1", "PING", invalidation("a")},
		{"", "SET a 1;DIGEST a", "DELEX a IFEQ 2;MSETEX 1 a 2 NX;INCREX a UBOUND 1", ""},
		{"", "DIGEST a", "DELEX a IFEQ 1", invalidation("a")},
		{"", "GET a;GET v", "MSETEX 2 b v a v", invalidation("a")},
		{"", "GET a;CLIENT TRACKING OFF", "SET a 1", ""},
		{"", "GET a;RESET", "SET a 1", ""},
		{"NOLOOP", "GET a;SET a 1;GET b", "SET b 1", invalidation("b")},
		{"NOLOOP", "MULTI;SET a 1;GET a;EXEC", "SET a 2", invalidation("a")},
		{"OPTIN", "CLIENT CACHING YES;GET a;GET b", "SET a 1;SET b 1", invalidation("a")},
		{"OPTIN", "CLIENT CACHING YES;MULTI;PING;GET a;EXEC;GET b", "SET a 1;SET b 1", invalidation("a")},
		{"OPTOUT", "CLIENT CACHING NO;GET a;GET b", "SET a 1;SET b 1", invalidation("b")},
		{"BCAST", "PING", "SET b 1;SET a 1;SET b 2", invalidation("a", "b")},
		{"BCAST NOLOOP", "SET a 1", "SET b 1", invalidation("b")},
		{"BCAST PREFIX u: PREFIX b", "GET a", "MSET a 1 u 1 u:1 1 bb 1 c 1", invalidation("bb", "u:1")},
	} {
		client := tracking(h, c.options)
		sendAll(client, c.own)
		sendAll(h, c.others)
		if got := sendAll(client, "PING"); got != c.want+"+PONG\r\n" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestPushFollowsTheWholeTransaction(t *testing.T) {
	c := tracking(commandtest.New(t), "")
	sendAll(c, "MULTI;GET a;SET a 1;PING")
	if got := sendAll(c, "EXEC;PING"); got != "*3\r\n_\r\n+OK\r\n+PONG\r\n"+invalidation("a")+"+PONG\r\n" {
		t.Errorf("got %q", got)
	}
}

func TestTrackingIsBounded(t *testing.T) {
	h := commandtest.New(t)
	long := strings.Repeat("k", 1<<19)

	reader := tracking(h, "")
	sendAll(reader, "GET "+long)
	for i := range engine.MaxTrackedBytes/len(long) - 1 {
		sendAll(reader, fmt.Sprint("GET ", i))
	}
	if got := sendAll(reader, "PING"); got != invalidateAll+"+PONG\r\n" || reader.Session.TrackedKeys() != 0 {
		t.Errorf("with too many keys, got %.100q", got)
	}

	slow := tracking(h, "BCAST")
	for range engine.MaxStaleBytes / len(long) {
		sendAll(h, "INCR "+long)
	}
	if got := sendAll(slow, "PING"); got != invalidateAll+"+PONG\r\n" {
		t.Errorf("with too many pushes, got %.100q", got)
	}
	sendAll(h, "SET a 1")
	if got := sendAll(slow, "PING"); got != invalidation("a")+"+PONG\r\n" {
		t.Errorf("after that, got %.100q", got)
	}
}

func TestTrackingRefusals(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("CLIENT TRACKING ON", "(error) "+string(engine.ErrTrackingRESP2))
	h.Expect("CLIENT CACHING YES", "(error) "+string(engine.ErrCachingOff))
	for _, c := range []struct {
		options, line string
		want          error
	}{
		{"", "HELLO 2", engine.ErrTrackingRESP2},
		{"", "CLIENT TRACKING ON REDIRECT 1", engine.ErrNoTarget},
		{"", "CLIENT TRACKING ON PREFIX a", engine.ErrPrefixNoBcast},
		{"", "CLIENT TRACKING ON BCAST", engine.ErrSwitchBcast},
		{"", "CLIENT TRACKING ON OPTIN OPTOUT", engine.ErrOptInAndOut},
		{"", "CLIENT CACHING YES", engine.ErrCachingNoOptIn},
		{"OPTIN", "CLIENT TRACKING ON OPTOUT", engine.ErrSwitchOpt},
		{"BCAST PREFIX ab", "CLIENT TRACKING ON BCAST PREFIX a", engine.PrefixOverlap("a", "an existing", "ab")},
		{"BCAST", "CLIENT TRACKING ON BCAST" + strings.Repeat(" PREFIX a", engine.MaxPrefixes+1), engine.ErrPrefixLimit},
	} {
		tracking(h, c.options).Expect(c.line, "(error) "+c.want.Error())
	}
}

func TestTrackingMakesRoomBeforeAClientIsDropped(t *testing.T) {
	reader := tracking(commandtest.New(t), "")
	reader.Session.ReopenAccount(func() { t.Error("dropped") })
	other := reader.Engine.ClientPool().Open(func() {}).NewGauge()
	other.Set(engine.MinClientMemory * 3 / 4)
	told := false
	for i := range 1000 {
		told = strings.Contains(sendAll(reader, fmt.Sprint("GET ", i)), invalidateAll) || told
	}
	if !told || reader.Session.TrackedKeys() > 600 {
		t.Errorf("%d keys are still tracked", reader.Session.TrackedKeys())
	}
}
