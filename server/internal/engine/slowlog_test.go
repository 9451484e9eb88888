package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

func TestSlowlogKeepsTheLatest(t *testing.T) {
	h := commandtest.New(t)
	log := h.Configure(engine.Options{}).Slowlog
	h.Expect("CONFIG SET slowlog-log-slower-than -1", "OK")
	h.Expect("SLOWLOG RESET", "OK")
	first := log.UpcomingID()
	for i := range 200 {
		log.Record(commandtest.SplitLine(fmt.Sprint("GET k", i)), time.Second, "here:1", "me")
	}
	h.Expect("SLOWLOG LEN", commandtest.Integer(128))
	for line, want := range map[string]string{
		"GET 1":  fmt.Sprintf("*1 *6 :%d :1728216000 :1000000 *2 $GET $k199 $here:1 $me", first+199),
		"GET":    "*10 ",
		"GET -1": "*128 ",
		"GET 0":  "*0",
		"GET -2": "-ERR count should be greater than or equal to -1",
	} {
		if got := h.Flat("SLOWLOG " + line); !strings.HasPrefix(got, want) {
			t.Errorf("SLOWLOG %s: got %.100q, want %q", line, got, want)
		}
	}
	h.Expect("CONFIG SET slowlog-max-len 3", "OK")
	h.Expect("SLOWLOG LEN", commandtest.Integer(3))
	h.Expect("SLOWLOG RESET", "OK")
	h.Expect("SLOWLOG GET", "(empty array)")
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
		if got := strings.Join(engine.Abridge(commandtest.SplitLine(line)), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSlowlogHoldsNoPassword(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("CONFIG SET slowlog-log-slower-than 0 requirepass sesame", "OK")
	h.Expect("AUTH sesame", "OK")
	h.Do("HELLO 2 AUTH default sesame")
	h.Expect("CONFIG SET requirepass sesame", "OK")
	if log := h.Do("SLOWLOG GET -1"); strings.Contains(log, "sesame") || !strings.Contains(log, "(redacted)") {
		t.Fatal(log)
	}
}
