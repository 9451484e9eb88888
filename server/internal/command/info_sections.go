package command

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"strconv"
	"strings"
	"time"

	"github.com/bitroll/bitroll/storage"
)

// compatibleVersion is the Redis whose behaviour Bitroll follows. Clients choose features by it.
const compatibleVersion = "8.8.0"

// A launch tells one start of the server from another.
type launch struct {
	id string
	at time.Time
}

func newLaunch(now time.Time) launch {
	var id [20]byte
	rand.Read(id[:])
	return launch{hex.EncodeToString(id[:]), now}
}

// A report is a reply to INFO in the making.
type report struct {
	*Engine
	stats   storage.Stats
	traffic clientStats
	text    strings.Builder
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
	now := r.options.Now()
	uptime := int64(now.Sub(r.launch.at).Seconds())
	r.field("redis_version", compatibleVersion)
	r.field("bitroll_version", r.options.Version)
	r.field("redis_mode", "standalone")
	r.field("os", runtime.GOOS+" "+runtime.GOARCH)
	r.field("arch_bits", strconv.IntSize)
	r.field("go_version", runtime.Version())
	r.field("process_id", os.Getpid())
	r.field("run_id", r.launch.id)
	r.field("tcp_port", cmp.Or(r.options.Config["port"], "0"))
	r.field("server_time_usec", now.UnixMicro())
	r.field("uptime_in_seconds", uptime)
	r.field("uptime_in_days", uptime/(24*60*60))
	r.field("time_zone", now.In(r.zone.Location).Format("MST -07:00"))
}

func (r *report) writeClients() {
	r.field("connected_clients", r.traffic.connected)
	r.field("tracking_clients", r.traffic.tracking)
	r.field("watching_clients", r.traffic.watching)
	r.field("maxclients", r.settings.MaxClients())
	r.field("blocked_clients", 0) // no command blocks
}

func (r *report) writeMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	r.size("used_memory", r.stats.UsedMemory)
	if resident, known := residentBytes(); known {
		r.size("used_memory_rss", resident)
	}
	r.size("used_memory_unsaved", r.stats.UnsavedBytes)
	r.size("used_memory_runtime", int64(samples[0].Value.Uint64()-samples[1].Value.Uint64()))
	buffers, _ := r.clientMemory.Stats()
	r.field("mem_clients_normal", buffers)
	r.size("maxmemory", r.stats.MaxMemory)
	r.field("maxmemory_policy", evictionPolicy)
}

func (r *report) writePersistence() {
	r.field("loading", 0) // clients are served only after recovery
	r.field("rdb_changes_since_last_save", r.stats.UnsavedChanges)
	r.flag("rdb_bgsave_in_progress", r.stats.Checkpointing)
	r.field("rdb_last_save_time", r.stats.LastCheckpoint.Unix())
	r.field("rdb_last_bgsave_status", "ok") // a failed checkpoint stops the server
	r.field("rdb_saves", r.stats.Checkpoints)
	r.field("aof_enabled", 1)
	r.field("aof_last_write_status", "ok") // so does a failed write to the journal
	r.field("appendfsync", r.store.SyncPolicy())
	r.size("journal_size", r.stats.JournalBytes)
	r.size("database_size", r.stats.DiskBytes)
	r.field("damaged_reads", r.stats.DamagedReads)
}

func (r *report) writeStats() {
	r.field("total_connections_received", r.traffic.accepted)
	r.field("total_commands_processed", r.traffic.commands)
	r.field("total_net_input_bytes", r.traffic.received)
	r.field("total_net_output_bytes", r.traffic.sent)
	r.field("rejected_connections", r.traffic.rejected)
	r.field("expired_keys", r.stats.ExpiredKeys)
	r.field("evicted_keys", 0) // keys leave memory, never the database
	_, dropped := r.clientMemory.Stats()
	r.field("evicted_clients", dropped)
	r.field("keyspace_hits", r.stats.KeyspaceHits)
	r.field("keyspace_misses", r.stats.KeyspaceMisses)
	r.field("cache_hits", r.stats.CacheHits)
	r.field("cache_misses", r.stats.CacheMisses)
}

func (r *report) writeReplication() {
	r.field("role", "master")
	r.field("connected_slaves", 0)
}

func (r *report) writeCPU() {
	if system, user, known := processorTime(); known {
		r.field("used_cpu_sys", fmt.Sprintf("%.6f", system.Seconds()))
		r.field("used_cpu_user", fmt.Sprintf("%.6f", user.Seconds()))
	}
}

func (r *report) writeCommandStats() {
	for _, cmd := range r.commands.everyCommand() {
		if u := r.usageOf(cmd); u.calls+u.rejected > 0 {
			micros := u.took.Microseconds()
			r.field("cmdstat_"+cmd.label, fmt.Sprintf("calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
				u.calls, micros, float64(micros)/float64(max(u.calls, 1)), u.rejected, u.failed))
		}
	}
}

func (r *report) writeCluster() { r.field("cluster_enabled", 0) }

func (r *report) writeKeyspace() {
	for db, stats := range r.stats.Databases {
		if stats.Keys > 0 {
			r.field(fmt.Sprint("db", db), fmt.Sprintf("keys=%d,expires=%d", stats.Keys, stats.Expiring))
		}
	}
}
