package web

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/bitroll/bitroll/internal/info"
)

// A metric is a field of INFO under a name that follows Prometheus's conventions.
type metric struct{ name, field, help string }

func metrics() []metric {
	return []metric{
		{"uptime_seconds", "uptime_in_seconds", "Time since the start"},
		{"clients", "connected_clients", "Connected clients"},
		{"max_clients", "maxclients", "Most clients that may be connected"},
		{"connections_total", "total_connections_received", "Connections accepted"},
		{"rejected_connections_total", "rejected_connections", "Connections refused because of maxclients"},
		{"evicted_clients_total", "evicted_clients", "Clients dropped because all together held too much memory"},
		{"commands_total", "total_commands_processed", "Commands run"},
		{"memory_used_bytes", "used_memory", "Memory that counts against the budget"},
		{"memory_budget_bytes", "maxmemory", "The budget, maxmemory"},
		{"memory_unsaved_bytes", "used_memory_unsaved", "Memory that only a checkpoint can free"},
		{"memory_clients_bytes", "mem_clients_normal", "Memory of clients' large requests and replies"},
		{"memory_runtime_bytes", "used_memory_runtime", "Memory that the Go runtime holds"},
		{"memory_resident_bytes", "used_memory_rss", "Resident memory of the process"},
		{"cpu_user_seconds_total", "used_cpu_user", "Processor time in user mode"},
		{"cpu_system_seconds_total", "used_cpu_sys", "Processor time in the kernel"},
		{"database_bytes", "database_size", "Contents of the database file"},
		{"damaged_reads_total", "damaged_reads", "Reads that found the database file damaged"},
		{"journal_bytes", "journal_size", "Journal that a crash would have to replay"},
		{"unsaved_changes", "rdb_changes_since_last_save", "Writes that only the journal has"},
		{"checkpoints_total", "rdb_saves", "Checkpoints finished"},
		{"checkpoint_running", "rdb_bgsave_in_progress", "1 during a checkpoint"},
		{"last_checkpoint_timestamp_seconds", "rdb_last_save_time", "When the database file was last brought up to date"},
		{"keyspace_hits_total", "keyspace_hits", "Reads of keys that exist"},
		{"keyspace_misses_total", "keyspace_misses", "Reads of missing keys"},
		{"cache_hits_total", "cache_hits", "Keys looked up in memory alone"},
		{"cache_misses_total", "cache_misses", "Keys and pieces looked up on disk"},
		{"expired_keys_total", "expired_keys", "Keys removed at their deadline"},
	}
}

// serveMetrics takes no turn, so that a scrape never waits for pages.
func (s *site) serveMetrics(w http.ResponseWriter) {
	in := parseInfo(s.engine.Info())
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	describeMetric(w, "build_info", "Always 1, labelled with the version")
	fmt.Fprintf(w, "bitroll_build_info{version=%q} 1\n", spell(in.Fields["bitroll_version"]))
	for _, m := range metrics() {
		if value, known := in.Fields[m.field]; known {
			describeMetric(w, m.name, m.help)
			fmt.Fprintf(w, "bitroll_%s %s\n", m.name, value)
		}
	}
	if len(in.Databases) == 0 || in.Databases[0].Number > 0 {
		in.Databases = append([]info.Database{{}}, in.Databases...) // an alert on lost keys needs a zero to fire on
	}
	describeMetric(w, "keys", "Keys in a database")
	for _, db := range in.Databases {
		fmt.Fprintf(w, "bitroll_keys{db=\"%d\"} %d\n", db.Number, db.Keys)
	}
	describeMetric(w, "expiring_keys", "Keys with a deadline in a database")
	for _, db := range in.Databases {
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
