// Package engine runs requests against a store. It owns the command table,
// dispatch, sessions, MULTI and WATCH, tracking, messages, parked commands, the
// commands of scripts, the live settings and the statistics. It knows no command
// family and touches no socket.
//
// A family declares each [Command] once, beside its handler. A [Session] finds
// the declaration, checks the arity, claims the declared keys and calls the
// handler inside a transaction. The handler only parses, acts and replies.
// A failed command is not undone, so it checks all its arguments before its
// first write.
//
// The only commands declared here are those that steer dispatch itself: MULTI,
// WATCH, CLIENT TRACKING and their companions.
package engine

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/server/internal/quota"
	"github.com/bitroll/bitroll/server/internal/zones"
	"github.com/bitroll/bitroll/storage"
)

// An Engine holds what all connections share.
type Engine struct {
	Store    *storage.Store
	zone     zones.Server
	Commands *Table
	options  Options
	Settings *Settings
	launch   launch
	Slowlog  *Slowlog
	Clients  *Registry
	Hub      Hub
	bounds   bounds

	waiters  waiters
	monitors monitors
	guests   guests

	clientMemory *quota.Pool

	usageBooks []usageBook
	zones      zones.Cache // for Today
}

// New returns an engine that runs the declared commands against store.
func New(store *storage.Store, declared []Command, opts Options) *Engine {
	opts = opts.withDefaults()
	settings, commands := newSettings(opts), newTable(declared)
	return &Engine{
		Store: store, zone: zones.NewServer(opts.Zone, opts.LeaveZonesOpen), Commands: commands,
		bounds:  bounds{replies: maxReplyBytes, growth: maxGrowthBytes, scriptGrowth: maxScriptGrowth, scriptTime: maxScriptTime},
		Clients: newRegistry(), options: opts, launch: newLaunch(opts.Now()), Settings: settings, Slowlog: &Slowlog{settings: settings, now: opts.Now},
		clientMemory: quota.NewPool(cmp.Or(opts.ClientMemory, max(minClientMemory, store.Stats().MaxMemory))),
		usageBooks:   newUsageBooks(len(commands.everyCommand())),
	}
}

// Now reads the server's clock.
func (e *Engine) Now() time.Time { return e.options.Now() }

// Log returns where the server writes its messages.
func (e *Engine) Log() *slog.Logger { return e.options.Log }

// Shutdown starts to stop the server, and does not wait.
func (e *Engine) Shutdown() { e.options.Shutdown() }

// Options configures an Engine. The fields mean what they do in server.Options.
type Options struct {
	Zone          *time.Location
	Now           func() time.Time
	Password      string
	KeepPassword  bool
	MaxClients    int
	Timeout       time.Duration
	SlowlogMicros *int
	SlowlogLength *int
	Version       string
	Log           *slog.Logger
	LogLevel      *slog.LevelVar
	Config        map[string]string
	// ClientMemory, if set, replaces the usual limit on what all clients hold together.
	ClientMemory int64
	// LeaveZonesOpen keeps boards from taking Zone.
	LeaveZonesOpen bool
	// Shutdown starts to stop the server, and does not wait.
	Shutdown func()
}

func (o Options) withDefaults() Options {
	o.Version, o.Log = cmp.Or(o.Version, "dev"), cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	if o.Now == nil {
		o.Now = time.Now
	}
	return o
}

// Today returns the day that it is for a board with these settings.
func (e *Engine) Today(settings checkin.Settings) (checkin.Day, error) {
	location, err := e.zones.OfBoard(settings, &e.zone)
	if err != nil {
		return 0, err
	}
	return settings.Clock(e.options.Now(), location).Today(), nil
}
