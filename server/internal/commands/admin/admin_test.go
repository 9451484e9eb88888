package admin_test

import (
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

func TestBackgroundSaveSaves(t *testing.T) {
	h := commandtest.New(t)
	h.Do("SETBIT a 1 1")
	h.Expect("BGSAVE now", "(error) ERR syntax error")
	h.Expect("BGSAVE schedule", "Background saving started")
	for deadline := time.Now().Add(30 * time.Second); h.Info("rdb_changes_since_last_save") != "0"; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("nothing was saved")
		}
	}
}

func TestShutdownChecksItsOptionsFirst(t *testing.T) {
	h, stops := commandtest.New(t), 0
	h.Configure(engine.Options{Shutdown: func() { stops++ }})
	for _, args := range []string{"x", "SAVE NOSAVE", "ABORT NOW"} {
		h.Expect("SHUTDOWN "+args, "(error) ERR syntax error")
	}
	h.Expect("SHUTDOWN ABORT", "(error) ERR No shutdown in progress.")
	h.Expect("SHUTDOWN nosave now force", "(no reply)")
	if stops != 1 || !h.Session.Closing() {
		t.Fatalf("%d stops, closing: %v", stops, h.Session.Closing())
	}
}
