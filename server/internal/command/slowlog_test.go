package command

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestSlowlogKeepsTheLatest(t *testing.T) {
	h := newHarness(t)
	log := h.configure(Options{}).slowlog
	h.expect("CONFIG SET slowlog-log-slower-than -1", "OK")
	h.expect("SLOWLOG RESET", "OK")
	first := log.nextID
	for i := range 200 {
		log.record(splitLine(fmt.Sprint("GET k", i)), time.Second, "here:1", "me")
	}
	h.expect("SLOWLOG LEN", integer(128))
	for line, want := range map[string]string{
		"GET 1":  fmt.Sprintf("*1 *6 :%d :1728216000 :1000000 *2 $GET $k199 $here:1 $me", first+199),
		"GET":    "*10 ",
		"GET -1": "*128 ",
		"GET 0":  "*0",
		"GET -2": "-ERR count should be greater than or equal to -1",
	} {
		if got := h.flat("SLOWLOG " + line); !strings.HasPrefix(got, want) {
			t.Errorf("SLOWLOG %s: got %.100q, want %q", line, got, want)
		}
	}
	h.expect("CONFIG SET slowlog-max-len 3", "OK")
	h.expect("SLOWLOG LEN", integer(3))
	h.expect("SLOWLOG RESET", "OK")
	h.expect("SLOWLOG GET", "(empty array)")
}

func TestSlowlogAbridgesRequests(t *testing.T) {
	for line, want := range map[string]string{
		"config set RequirePass open timeout 1": "config set RequirePass (redacted) timeout 1",
		"CONFIG SET requirepass open sesame":    "CONFIG SET requirepass (redacted) (redacted)",
		"SET requirepass open":                  "SET requirepass open",
		"GET " + strings.Repeat("k", 130):       "GET " + strings.Repeat("k", 128) + "... (2 more bytes)",
		"DEL" + strings.Repeat(" k", 31):        "DEL" + strings.Repeat(" k", 31),
		"DEL" + strings.Repeat(" k", 32):        "DEL" + strings.Repeat(" k", 30) + " ... (2 more arguments)",
	} {
		if got := strings.Join(abridge(splitLine(line)), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSlowlogHoldsNoPassword(t *testing.T) {
	h := newHarness(t)
	h.expect("CONFIG SET slowlog-log-slower-than 0 requirepass sesame", "OK")
	h.expect("AUTH sesame", "OK")
	h.do("HELLO 2 AUTH default sesame")
	h.expect("CONFIG SET requirepass sesame", "OK")
	if log := h.do("SLOWLOG GET -1"); strings.Contains(log, "sesame") || !strings.Contains(log, "(redacted)") {
		t.Fatal(log)
	}
}
