package server

import (
	"errors"
	"log/slog"
	"time"

	"github.com/bitroll/bitroll/storage"
)

// Options configures a Server. Only Dir is required.
type Options struct {
	// Dir is the data folder. It is created if it is missing.
	Dir string
	// SyncEverySecond lets replies leave before their writes are synced, so a
	// power cut can lose the last second of acknowledged writes.
	SyncEverySecond bool
	// CheckpointBytes is the journal size that starts a checkpoint: 64 MiB by default.
	CheckpointBytes int64
	// MaxMemory is the budget in bytes for cached and unsaved values: 1 GiB by
	// default. Keys beyond it stay on disk; none is deleted.
	MaxMemory int64
	// Databases is the number of databases: 16 by default.
	Databases int

	// Password is what clients must give to AUTH or HELLO. By default they need none.
	Password string
	// KeepPassword lets CONFIG SET change the password but not remove it. Set it
	// if the server listens where strangers can reach it.
	KeepPassword bool
	// MaxClients is how many clients may be connected at once: 10,000 by default.
	MaxClients int
	// Timeout disconnects a client that has been idle this long. By default none is.
	Timeout time.Duration
	// SlowlogMicros is the running time from which SLOWLOG keeps a command: 10,000
	// by default. With 0 it keeps all, and with less none.
	SlowlogMicros *int
	// SlowlogLength is the most entries in SLOWLOG: 128 by default.
	SlowlogLength *int

	// Zone decides what day it is for a check-in board that has no zone: by default
	// the one that TZ names, or time.Local. Such a board takes Zone for good at its
	// next change: by its IANA name, or as a POSIX TZ rule if it has none.
	Zone *time.Location
	// LeaveZonesOpen keeps boards from taking Zone. It is for a tool that fills a
	// folder which another server will serve.
	LeaveZonesOpen bool
	// Now is the clock for expiry, check-ins and TIME: time.Now by default.
	// Many goroutines call it at once.
	Now func() time.Time

	// Log receives the server's messages. By default they are discarded.
	Log *slog.Logger
	// LogLevel is the level of Log's handler. Without it, loglevel is no setting of CONFIG.
	LogLevel *slog.LevelVar
	// Version is what INFO reports as bitroll_version: "dev" by default.
	Version string
	// Config holds the settings that only the caller knows, such as port, bind,
	// unixsocket and logfile, under their lower-case names in redis.conf. CONFIG
	// GET and INFO show them to clients, and they have no other effect.
	Config map[string]string

	clientMemory int64 // for tests that cannot afford the usual limit
}

// check leaves the store's own options to the store.
func (o Options) check() error {
	switch {
	case o.Dir == "":
		return errors.New("Options.Dir must name the data folder")
	case o.MaxClients < 0 || o.Timeout < 0:
		return errors.New("the number of clients and the timeout cannot be negative")
	case o.SlowlogLength != nil && *o.SlowlogLength < 0:
		return errors.New("the slow log's length cannot be negative")
	}
	return nil
}

func (o Options) syncPolicy() storage.SyncPolicy {
	if o.SyncEverySecond {
		return storage.SyncEverySecond
	}
	return storage.SyncAlways
}
