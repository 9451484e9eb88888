package command

import (
	"fmt"
	"strings"
	"testing"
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
func (h *harness) tracking(options string) *harness {
	c := h.another()
	h.must(c.session.Connect(Peer{Wake: func() {}}))
	c.send(splitLine("HELLO 3"))
	c.expect("CLIENT TRACKING ON "+options, "OK")
	return c
}

// sendAll runs lines that semicolons separate, and returns all that the client gets.
func (h *harness) sendAll(lines string) (wire string) {
	for line := range strings.SplitSeq(lines, ";") {
		wire += string(h.send(splitLine(line)))
	}
	return wire
}

func TestTrackingModes(t *testing.T) {
	h := newHarness(t)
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
		client := h.tracking(c.options)
		client.sendAll(c.own)
		h.sendAll(c.others)
		if got := client.sendAll("PING"); got != c.want+"+PONG\r\n" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestPushFollowsTheWholeTransaction(t *testing.T) {
	c := newHarness(t).tracking("")
	c.sendAll("MULTI;GET a;SET a 1;PING")
	if got := c.sendAll("EXEC;PING"); got != "*3\r\n_\r\n+OK\r\n+PONG\r\n"+invalidation("a")+"+PONG\r\n" {
		t.Errorf("got %q", got)
	}
}

func TestTrackingIsBounded(t *testing.T) {
	h := newHarness(t)
	long := strings.Repeat("k", 1<<19)

	reader := h.tracking("")
	reader.sendAll("GET " + long)
	for i := range maxTrackedBytes/len(long) - 1 {
		reader.sendAll(fmt.Sprint("GET ", i))
	}
	if got := reader.sendAll("PING"); got != invalidateAll+"+PONG\r\n" || reader.session.tracker.watcher.Len() != 0 {
		t.Errorf("with too many keys, got %.100q", got)
	}

	slow := h.tracking("BCAST")
	for range maxStaleBytes / len(long) {
		h.sendAll("INCR " + long)
	}
	if got := slow.sendAll("PING"); got != invalidateAll+"+PONG\r\n" {
		t.Errorf("with too many pushes, got %.100q", got)
	}
	h.sendAll("SET a 1")
	if got := slow.sendAll("PING"); got != invalidation("a")+"+PONG\r\n" {
		t.Errorf("after that, got %.100q", got)
	}
}

func TestTrackingRefusals(t *testing.T) {
	h := newHarness(t)
	h.expect("CLIENT TRACKING ON", "(error) "+string(errTrackingRESP2))
	h.expect("CLIENT CACHING YES", "(error) "+string(errCachingOff))
	for _, c := range []struct {
		options, line string
		want          error
	}{
		{"", "HELLO 2", errTrackingRESP2},
		{"", "CLIENT TRACKING ON REDIRECT 1", errRedirect},
		{"", "CLIENT TRACKING ON PREFIX a", errPrefixNoBcast},
		{"", "CLIENT TRACKING ON BCAST", errSwitchBcast},
		{"", "CLIENT TRACKING ON OPTIN OPTOUT", errOptInAndOut},
		{"", "CLIENT CACHING YES", errCachingNoOptIn},
		{"OPTIN", "CLIENT TRACKING ON OPTOUT", errSwitchOpt},
		{"BCAST PREFIX ab", "CLIENT TRACKING ON BCAST PREFIX a", prefixOverlap("a", "an existing", "ab")},
		{"BCAST", "CLIENT TRACKING ON BCAST" + strings.Repeat(" PREFIX a", maxPrefixes+1), errPrefixLimit},
	} {
		h.tracking(c.options).expect(c.line, "(error) "+c.want.Error())
	}
}

func TestTrackingMakesRoomBeforeAClientIsDropped(t *testing.T) {
	reader := newHarness(t).tracking("")
	reader.session.openAccount(func() { t.Error("dropped") })
	other := reader.session.call.engine.clientMemory.Open(func() {}).NewGauge()
	other.Set(minClientMemory * 3 / 4)
	told := false
	for i := range 1000 {
		told = strings.Contains(reader.sendAll(fmt.Sprint("GET ", i)), invalidateAll) || told
	}
	if !told || reader.session.tracker.watcher.Len() > 600 {
		t.Errorf("%d keys are still tracked", reader.session.tracker.watcher.Len())
	}
}
