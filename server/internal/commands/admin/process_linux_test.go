package admin_test

import (
	"bytes"
	"runtime"
	"strconv"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
)

func TestInfoShowsWhatTheProcessUses(t *testing.T) {
	h := commandtest.New(t)
	figure := func(field string) float64 {
		n, err := strconv.ParseFloat(h.Info(field), 64)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	before := figure("used_cpu_sys") + figure("used_cpu_user")
	ballast := bytes.Repeat([]byte{1}, 64<<20)
	if resident := figure("used_memory_rss"); resident < float64(len(ballast)) {
		t.Errorf("%.0f bytes are resident", resident)
	}
	if after := figure("used_cpu_sys") + figure("used_cpu_user"); after <= before {
		t.Errorf("the processor time went from %v to %v", before, after)
	}
	runtime.KeepAlive(ballast)
}
