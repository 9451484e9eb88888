package admin

import (
	"fmt"
	"iter"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/bitroll/bitroll/server/internal/engine"
)

func infoCommands() []engine.Command {
	return []engine.Command{{
		Name:   "INFO",
		Syntax: "[section ...]",
		Summary: "Returns figures about the server, by default of the sections server, clients, memory, persistence, stats, replication, cpu, cluster and keyspace. " +
			"ALL adds commandstats.",
		Arity: -1,
		Run:   info,
		Example: `
			> SETBIT online 7 1
			(integer) 0
			> INFO keyspace
			# Keyspace
			db0:keys=1,expires=0`,
	}}
}

func info(c *engine.Call, names [][]byte) error {
	c.Session.Publish() // so that its own commands count
	c.Reply.Verbatim(infoText(c.Engine, names))
	return nil
}

func infoText(e *engine.Engine, names [][]byte) string {
	r := &report{Stats: e.Stats(), usage: e.EachUsage}
	if len(names) == 0 {
		names = [][]byte{[]byte("default")}
	}
	for _, section := range r.sections() {
		byDefault := section.title != "Commandstats"
		wanted := func(name []byte) bool {
			return engine.Is(name, strings.ToUpper(section.title)) || engine.Is(name, "ALL") || engine.Is(name, "EVERYTHING") || byDefault && engine.Is(name, "DEFAULT")
		}
		if !slices.ContainsFunc(names, wanted) {
			continue
		}
		if r.text.Len() > 0 {
			r.text.WriteString("\r\n")
		}
		r.text.WriteString("# " + section.title + "\r\n")
		section.write()
	}
	return r.text.String()
}

// field adds a line, which no value can break in two.
func (r *report) field(name string, value any) {
	text := strings.Map(func(c rune) rune {
		if c == '\r' || c == '\n' {
			return ' '
		}
		return c
	}, fmt.Sprint(value))
	r.text.WriteString(name + ":" + text + "\r\n")
}

func (r *report) flag(name string, on bool) {
	if on {
		r.field(name, 1)
	} else {
		r.field(name, 0)
	}
}

// size adds a number of bytes, and the same for people.
func (r *report) size(name string, bytes int64) {
	r.field(name, bytes)
	r.field(name+"_human", humanSize(bytes))
}

func humanSize(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%dB", bytes)
	}
	size, units := float64(bytes)/1024, "KMGTP"
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.2f%c", size, units[0])
}

// A report is a reply to INFO in the making.
type report struct {
	engine.Stats
	usage iter.Seq2[*engine.Command, engine.Usage]
	text  strings.Builder
}

type infoSection struct {
	title string
	write func()
}

func (r *report) sections() []infoSection {
	return []infoSection{
		{"Server", r.writeServer}, {"Clients", r.writeClients}, {"Memory", r.writeMemory},
		{"Persistence", r.writePersistence}, {"Stats", r.writeStats}, {"Replication", r.writeReplication},
		{"CPU", r.writeCPU}, {"Commandstats", r.writeCommandStats}, {"Cluster", r.writeCluster}, {"Keyspace", r.writeKeyspace},
	}
}

func (r *report) writeServer() {
	now, uptime := r.Now, int64(r.Uptime.Seconds())
	r.field("redis_version", engine.CompatibleVersion)
	r.field("bitroll_version", r.Version)
	r.field("redis_mode", "standalone")
	r.field("os", runtime.GOOS+" "+runtime.GOARCH)
	r.field("arch_bits", strconv.IntSize)
	r.field("go_version", runtime.Version())
	r.field("process_id", os.Getpid())
	r.field("run_id", r.RunID)
	r.field("tcp_port", r.Port)
	r.field("server_time_usec", now.UnixMicro())
	r.field("uptime_in_seconds", uptime)
	r.field("uptime_in_days", uptime/(24*60*60))
	r.field("time_zone", now.Format("MST -07:00"))
}

func (r *report) writeClients() {
	r.field("connected_clients", r.Clients.Connected)
	r.field("tracking_clients", r.Clients.Tracking)
	r.field("watching_clients", r.Clients.Watching)
	r.field("maxclients", r.MaxClients)
	r.field("blocked_clients", r.Clients.Parked)
	r.field("pubsub_clients", r.Clients.Subscribed)
}

func (r *report) writeMemory() {
	r.size("used_memory", r.Store.UsedMemory)
	if r.Process.Known {
		r.size("used_memory_rss", r.Process.ResidentBytes)
	}
	r.size("used_memory_unsaved", r.Store.UnsavedBytes)
	r.size("used_memory_runtime", r.RuntimeBytes)
	r.field("mem_clients_normal", r.Clients.Memory)
	r.size("maxmemory", r.Store.MaxMemory)
	r.field("maxmemory_policy", engine.EvictionPolicy)
}

func (r *report) writePersistence() {
	r.field("loading", 0) // clients are served only after recovery
	r.field("rdb_changes_since_last_save", r.Store.UnsavedChanges)
	r.flag("rdb_bgsave_in_progress", r.Store.Checkpointing)
	r.field("rdb_last_save_time", r.Store.LastCheckpoint.Unix())
	r.field("rdb_last_bgsave_status", "ok") // a failed checkpoint stops the server
	r.field("rdb_saves", r.Store.Checkpoints)
	r.field("aof_enabled", 1)
	r.field("aof_last_write_status", "ok") // so does a failed write to the journal
	r.field("appendfsync", r.Sync)
	r.size("journal_size", r.Store.JournalBytes)
	r.size("database_size", r.Store.DiskBytes)
	r.field("damaged_reads", r.Store.DamagedReads)
	r.field("import_state", r.Store.Import)
}

func (r *report) writeStats() {
	r.field("total_connections_received", r.Clients.Accepted)
	r.field("total_commands_processed", r.Clients.Commands)
	r.field("total_net_input_bytes", r.Clients.Received)
	r.field("total_net_output_bytes", r.Clients.Sent)
	r.field("rejected_connections", r.Clients.Rejected)
	r.field("expired_keys", r.Store.ExpiredKeys)
	r.field("evicted_keys", 0) // keys leave memory, never the database
	r.field("evicted_clients", r.Clients.Evicted)
	r.field("keyspace_hits", r.Store.KeyspaceHits)
	r.field("keyspace_misses", r.Store.KeyspaceMisses)
	r.field("cache_hits", r.Store.CacheHits)
	r.field("cache_misses", r.Store.CacheMisses)
}

func (r *report) writeReplication() {
	r.field("role", "master")
	r.field("connected_slaves", 0)
}

func (r *report) writeCPU() {
	if r.Process.Known {
		r.field("used_cpu_sys", fmt.Sprintf("%.6f", r.Process.SystemTime.Seconds()))
		r.field("used_cpu_user", fmt.Sprintf("%.6f", r.Process.UserTime.Seconds()))
	}
}

func (r *report) writeCommandStats() {
	for cmd, u := range r.usage {
		if u.Calls+u.Rejected > 0 {
			micros := u.Took.Microseconds()
			r.field("cmdstat_"+cmd.Label, fmt.Sprintf("calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
				u.Calls, micros, float64(micros)/float64(max(u.Calls, 1)), u.Rejected, u.Failed))
		}
	}
}

func (r *report) writeCluster() { r.field("cluster_enabled", 0) }

func (r *report) writeKeyspace() {
	for db, stats := range r.Store.Databases {
		if stats.Keys > 0 {
			r.field(fmt.Sprint("db", db), fmt.Sprintf("keys=%d,expires=%d", stats.Keys, stats.Expiring))
		}
	}
}
