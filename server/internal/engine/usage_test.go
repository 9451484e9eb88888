package engine_test

import (
	"regexp"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

func TestCommandStats(t *testing.T) {
	h := commandtest.New(t)
	for _, line := range []string{"SET a x", "INCR a", "INCR", "INCR n", "CLIENT ID", "MULTI", "INCR n", "EXEC", "ECHO"} {
		h.Do(line)
	}
	for range 32 * engine.SampleEvery {
		h.Do("GETBIT a 1")
		h.Do("BITCOUNT a")
	}
	for name, want := range map[string]string{
		"incr":      `calls=3,usec=.*,rejected_calls=1,failed_calls=1`,
		"echo":      `calls=0,usec=0,usec_per_call=0.00,rejected_calls=1,failed_calls=0`,
		"client|id": `calls=1,.*`,
		"exec":      `calls=1,.*`,
		"getbit":    `calls=2048,usec=[1-9].*`,
		"bitcount":  `calls=2048,usec=[1-9].*`,
	} {
		if got := h.Info("cmdstat_" + name); !regexp.MustCompile("^" + want + "$").MatchString(got) {
			t.Errorf("%s: %s", name, got)
		}
	}
}
