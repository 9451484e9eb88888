package storage

import (
	"cmp"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/bitroll/bitroll/storage/internal/folder"
)

// SyncPolicy says what [Tx.Sync] waits for.
type SyncPolicy int32

const (
	// SyncAlways loses nothing that was acknowledged.
	SyncAlways SyncPolicy = iota
	// SyncEverySecond loses nothing when the process dies, but about the last
	// second when the machine does.
	SyncEverySecond
)

// String returns the policy's name in Redis's appendfsync setting.
func (p SyncPolicy) String() string {
	if p == SyncEverySecond {
		return "everysec"
	}
	return "always"
}

// Options configures a [Store]. The zero value of each field is its default.
type Options struct {
	Sync SyncPolicy
	// Databases is the number of databases. The default is 16.
	Databases int
	// MaxMemory is the budget in bytes for cached and unsaved values. The
	// default is 1 GiB.
	MaxMemory int64
	// CheckpointBytes is the journal size that starts a checkpoint. More makes
	// writes cheaper and recovery from a crash slower. The default is 64 MiB.
	CheckpointBytes int64
	// Now is the clock by which keys expire. The default is [time.Now].
	Now func() time.Time
	// Log receives notes on recovery and failures. The default discards them.
	Log *slog.Logger
	// Seed keys the hash that orders keys and members, in a new folder. The default
	// is random. Whoever chooses the keys should not know it.
	Seed uint64
	// Follower makes the store change only through [Store.Apply] and [Store.Install].
	Follower bool

	cutJournal bool          // recover what can be read of a damaged journal
	files      folder.Folder // for tests that lose or fail writes
}

func (o Options) withDefaults(dir string) Options {
	o.Databases = cmp.Or(o.Databases, 16)
	o.MaxMemory = cmp.Or(o.MaxMemory, 1<<30)
	o.CheckpointBytes = cmp.Or(o.CheckpointBytes, 64<<20)
	o.Seed = cmp.Or(o.Seed, rand.Uint64())
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.files == nil {
		o.files = folder.OS(dir)
	}
	return o
}
