package web

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/bitroll/bitroll/server/internal/engine"
)

// A metric is a figure under a name that follows Prometheus's conventions.
type metric struct {
	name  string
	value float64
	help  string
}

func metrics(s engine.Stats) []metric {
	var checkpointing float64
	if s.Store.Checkpointing {
		checkpointing = 1
	}
	all := []metric{
		{"uptime_seconds", math.Trunc(s.Uptime.Seconds()), "Time since the start"},
		{"clients", float64(s.Clients.Connected), "Connected clients"},
		{"max_clients", float64(s.MaxClients), "Most clients that may be connected"},
		{"connections_total", float64(s.Clients.Accepted), "Connections accepted"},
		{"rejected_connections_total", float64(s.Clients.Rejected), "Connections refused because of maxclients"},
		{"evicted_clients_total", float64(s.Clients.Evicted), "Clients dropped because all together held too much memory"},
		{"commands_total", float64(s.Clients.Commands), "Commands run"},
		{"memory_used_bytes", float64(s.Store.UsedMemory), "Memory that counts against the budget"},
		{"memory_budget_bytes", float64(s.Store.MaxMemory), "The budget, maxmemory"},
		{"memory_unsaved_bytes", float64(s.Store.UnsavedBytes), "Memory that only a checkpoint can free"},
		{"memory_clients_bytes", float64(s.Clients.Memory), "Memory of clients' large requests and replies"},
		{"memory_runtime_bytes", float64(s.RuntimeBytes), "Memory that the Go runtime holds"},
		{"database_bytes", float64(s.Store.DiskBytes), "Contents of the database file"},
		{"damaged_reads_total", float64(s.Store.DamagedReads), "Reads that found the database file damaged"},
		{"journal_bytes", float64(s.Store.JournalBytes), "Journal that a crash would have to replay"},
		{"unsaved_changes", float64(s.Store.UnsavedChanges), "Writes that only the journal has"},
		{"checkpoints_total", float64(s.Store.Checkpoints), "Checkpoints finished"},
		{"checkpoint_running", checkpointing, "1 during a checkpoint"},
		{"last_checkpoint_timestamp_seconds", float64(s.Store.LastCheckpoint.Unix()), "When the database file was last brought up to date"},
		{"keyspace_hits_total", float64(s.Store.KeyspaceHits), "Reads of keys that exist"},
		{"keyspace_misses_total", float64(s.Store.KeyspaceMisses), "Reads of missing keys"},
		{"cache_hits_total", float64(s.Store.CacheHits), "Keys looked up in memory alone"},
		{"cache_misses_total", float64(s.Store.CacheMisses), "Keys and pieces looked up on disk"},
		{"expired_keys_total", float64(s.Store.ExpiredKeys), "Keys removed at their deadline"},
	}
	if !s.Process.Known {
		return all
	}
	return append(all,
		metric{"memory_resident_bytes", float64(s.Process.ResidentBytes), "Resident memory of the process"},
		metric{"cpu_user_seconds_total", s.Process.UserTime.Seconds(), "Processor time in user mode"},
		metric{"cpu_system_seconds_total", s.Process.SystemTime.Seconds(), "Processor time in the kernel"},
	)
}

// serveMetrics takes no turn, so that a scrape never waits for pages.
func (s *site) serveMetrics(w http.ResponseWriter) {
	stats := s.engine.Stats()
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	describeMetric(w, "build_info", "Always 1, labelled with the version")
	fmt.Fprintf(w, "bitroll_build_info{version=%q} 1\n", spell(stats.Version))
	for _, m := range metrics(stats) {
		describeMetric(w, m.name, m.help)
		fmt.Fprintf(w, "bitroll_%s %s\n", m.name, strconv.FormatFloat(m.value, 'f', -1, 64))
	}
	used := databasesOf(stats.Store)
	if len(used) == 0 || used[0].Number > 0 {
		used = append(databases{{}}, used...) // an alert on lost keys needs a zero to fire on
	}
	describeMetric(w, "keys", "Keys in a database")
	for _, db := range used {
		fmt.Fprintf(w, "bitroll_keys{db=\"%d\"} %d\n", db.Number, db.Keys)
	}
	describeMetric(w, "expiring_keys", "Keys with a deadline in a database")
	for _, db := range used {
		fmt.Fprintf(w, "bitroll_expiring_keys{db=\"%d\"} %d\n", db.Number, db.Expiring)
	}
}

func describeMetric(w io.Writer, name, help string) {
	kind := "gauge"
	if strings.HasSuffix(name, "_total") {
		kind = "counter"
	}
	fmt.Fprintf(w, "# HELP bitroll_%s %s.\n# TYPE bitroll_%[1]s %[3]s\n", name, help, kind)
}
