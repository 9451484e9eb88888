package admin_test

import (
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

func expectInfo(h *commandtest.Harness, fields map[string]string) {
	h.T.Helper()
	for field, want := range fields {
		if got := h.Info(field); got != want {
			h.T.Errorf("%s is %q, want %q", field, got, want)
		}
	}
}

func TestInfoFollowsTheServer(t *testing.T) {
	h := commandtest.New(t)
	h.Configure(engine.Options{Version: "1.2\r\nrole:x", Config: map[string]string{"port": "6380"}})
	h.Do("SET a 1 EX 1000000")
	h.Do("SET b 1")
	h.Do("MGET a b c")
	expectInfo(h, map[string]string{
		"redis_version": "8.8.0", "bitroll_version": "1.2  role:x", "role": "master", "tcp_port": "6380",
		"keyspace_hits": "2", "keyspace_misses": "1", "db0": "keys=2,expires=1", "rdb_changes_since_last_save": "2",
		"maxmemory_human": "1.00G", "connected_clients": "1",
	})
	h.Advance(25 * time.Hour)
	h.Expect("SAVE", "OK")
	h.Expect("LASTSAVE", commandtest.Integer(h.Now().Unix()))
	expectInfo(h, map[string]string{"uptime_in_days": "1", "rdb_changes_since_last_save": "0", "journal_size": "0"})

	before := h.Info("run_id")
	h.Restart()
	if after := h.Info("run_id"); len(after) != 40 || after == before {
		t.Errorf("run_id was %q and is %q", before, after)
	}
}

func TestInfoSections(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("INFO keyspace CLUSTER cluster", `"# Cluster\r\ncluster_enabled:0\r\n\r\n# Keyspace\r\n"`)
	h.Expect("INFO nosuch", `""`)
	h.Replies.SetProtocol(3)
	for line, sections := range map[string]int{"INFO": 9, "INFO default": 9, "INFO all": 10, "INFO everything": 10, "INFO commandstats": 1} {
		if got := h.Flat(line); got[0] != '=' || strings.Count(got, "# ") != sections {
			t.Errorf("%s: %q", line, got)
		}
	}
}

func TestBitfieldOfGetsCountsAsARead(t *testing.T) {
	h := commandtest.New(t)
	h.Do("BITFIELD k SET u8 0 1 GET u8 0")
	for _, line := range []string{"BITFIELD k GET u8 0", "BITFIELD none GET u8 0"} {
		h.Do(line)
		h.Do("MULTI")
		h.Do(line)
		h.Do("EXEC")
	}
	expectInfo(h, map[string]string{"keyspace_hits": "2", "keyspace_misses": "2"})
}
