package command

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

func (h *harness) info(field string) string {
	h.t.Helper()
	match := regexp.MustCompile(`\n` + regexp.QuoteMeta(field) + `:(.*)\r\n`).FindSubmatch(h.send(splitLine("INFO all")))
	if match == nil {
		h.t.Fatalf("INFO lacks %s", field)
	}
	return string(match[1])
}

func (h *harness) expectInfo(fields map[string]string) {
	h.t.Helper()
	for field, want := range fields {
		if got := h.info(field); got != want {
			h.t.Errorf("%s is %q, want %q", field, got, want)
		}
	}
}

func TestInfoFollowsTheServer(t *testing.T) {
	h := newHarness(t)
	h.configure(Options{Version: "1.2\r\nrole:x", Config: map[string]string{"port": "6380"}})
	h.do("SET a 1 EX 1000000")
	h.do("SET b 1")
	h.do("MGET a b c")
	h.expectInfo(map[string]string{
		"redis_version": "8.8.0", "bitroll_version": "1.2  role:x", "role": "master", "tcp_port": "6380",
		"keyspace_hits": "2", "keyspace_misses": "1", "db0": "keys=2,expires=1", "rdb_changes_since_last_save": "2",
		"maxmemory_human": "1.00G", "connected_clients": "1",
	})
	h.advance(25 * time.Hour)
	h.expect("SAVE", "OK")
	h.expect("LASTSAVE", integer(h.now().Unix()))
	h.expectInfo(map[string]string{"uptime_in_days": "1", "rdb_changes_since_last_save": "0", "journal_size": "0"})

	before := h.info("run_id")
	h.restart()
	if after := h.info("run_id"); len(after) != 40 || after == before {
		t.Errorf("run_id was %q and is %q", before, after)
	}
}

func TestInfoSections(t *testing.T) {
	h := newHarness(t)
	h.expect("INFO keyspace CLUSTER cluster", `"# Cluster\r\ncluster_enabled:0\r\n\r\n# Keyspace\r\n"`)
	h.expect("INFO nosuch", `""`)
	h.replies.SetProtocol(3)
	for line, sections := range map[string]int{"INFO": 9, "INFO default": 9, "INFO all": 10, "INFO everything": 10, "INFO commandstats": 1} {
		if got := h.flat(line); got[0] != '=' || strings.Count(got, "# ") != sections {
			t.Errorf("%s: %q", line, got)
		}
	}
}

func TestCommandStats(t *testing.T) {
	h := newHarness(t)
	for _, line := range []string{"SET a x", "INCR a", "INCR", "INCR n", "CLIENT ID", "MULTI", "INCR n", "EXEC", "ECHO"} {
		h.do(line)
	}
	for range 32 * sampleEvery {
		h.do("GETBIT a 1")
		h.do("BITCOUNT a")
	}
	for name, want := range map[string]string{
		"incr":      `calls=3,usec=.*,rejected_calls=1,failed_calls=1`,
		"echo":      `calls=0,usec=0,usec_per_call=0.00,rejected_calls=1,failed_calls=0`,
		"client|id": `calls=1,.*`,
		"exec":      `calls=1,.*`,
		"getbit":    `calls=2048,usec=[1-9].*`,
		"bitcount":  `calls=2048,usec=[1-9].*`,
	} {
		if got := h.info("cmdstat_" + name); !regexp.MustCompile("^" + want + "$").MatchString(got) {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestBitfieldOfGetsCountsAsARead(t *testing.T) {
	h := newHarness(t)
	h.do("BITFIELD k SET u8 0 1 GET u8 0")
	for _, line := range []string{"BITFIELD k GET u8 0", "BITFIELD none GET u8 0"} {
		h.do(line)
		h.do("MULTI")
		h.do(line)
		h.do("EXEC")
	}
	h.expectInfo(map[string]string{"keyspace_hits": "2", "keyspace_misses": "2"})
}
