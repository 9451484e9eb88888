package command

import (
	"testing"
	"time"
)

func TestBackgroundSaveSaves(t *testing.T) {
	h := newHarness(t)
	h.do("SETBIT a 1 1")
	h.expect("BGSAVE now", "(error) ERR syntax error")
	h.expect("BGSAVE schedule", "Background saving started")
	for deadline := time.Now().Add(30 * time.Second); h.info("rdb_changes_since_last_save") != "0"; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("nothing was saved")
		}
	}
}

func TestShutdownChecksItsOptionsFirst(t *testing.T) {
	h, stops := newHarness(t), 0
	h.configure(Options{Shutdown: func() { stops++ }})
	for _, args := range []string{"x", "SAVE NOSAVE", "ABORT NOW"} {
		h.expect("SHUTDOWN "+args, "(error) ERR syntax error")
	}
	h.expect("SHUTDOWN ABORT", "(error) ERR No shutdown in progress.")
	h.expect("SHUTDOWN nosave now force", "(no reply)")
	if stops != 1 || !h.session.Closing() {
		t.Fatalf("%d stops, closing: %v", stops, h.session.Closing())
	}
}
