package engine

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"runtime/metrics"
	"time"

	"github.com/bitroll/bitroll/storage"
)

// Stats is the state of a server at one moment. INFO, the dashboard and the
// metrics each show it in their own way.
type Stats struct {
	Version string
	RunID   string        // tells one start of the server from another
	Port    string        // as Options.Config has it, or "0"
	Now     time.Time     // in the server's zone
	Uptime  time.Duration // negative if the clock was set back

	Store storage.Stats
	Sync  storage.SyncPolicy

	Clients    ClientStats
	MaxClients int

	RuntimeBytes int64 // that the Go runtime holds
	Process      ProcessStats
}

// ProcessStats is what the operating system says about the process.
type ProcessStats struct {
	Known                bool  // false where the system does not say
	ResidentBytes        int64 // includes the pages of the database file that are mapped at present
	SystemTime, UserTime time.Duration
}

// Stats counts a client's commands once its session has published them.
func (e *Engine) Stats() Stats {
	now, clients := e.Now(), e.Clients.stats()
	held, evicted := e.clientMemory.Stats()
	clients.Memory, clients.Evicted, clients.Parked = held, evicted, e.waiters.parked.Load()
	return Stats{
		Version: e.options.Version, RunID: e.launch.id, Port: cmp.Or(e.options.Config["port"], "0"),
		Now: now.In(e.zone.Location), Uptime: now.Sub(e.launch.at),
		Store: e.Store.Stats(), Sync: e.Store.SyncPolicy(),
		Clients: clients, MaxClients: e.Settings.MaxClients(),
		RuntimeBytes: runtimeBytes(), Process: processStats(),
	}
}

func runtimeBytes() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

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

// CompatibleVersion is the Redis whose behaviour Bitroll follows. Clients choose features by it.
const CompatibleVersion = "8.8.0"
