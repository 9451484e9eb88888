package command

import (
	"cmp"

	"github.com/bitroll/bitroll/server/internal/quota"
	"github.com/bitroll/bitroll/storage"
)

// An Engine holds what all connections share.
type Engine struct {
	store    *storage.Store
	zone     serverZone
	commands *table
	options  Options
	settings *Settings
	launch   launch
	slowlog  *slowlog
	clients  *registry
	bounds   bounds

	clientMemory *quota.Pool

	usageBooks []usageBook
	zones      zoneCache // for Today
}

// NewEngine returns an engine that runs commands against store.
func NewEngine(store *storage.Store, opts Options) *Engine {
	opts = opts.withDefaults()
	settings, commands := newSettings(opts), newTable(allCommands())
	return &Engine{
		store: store, zone: newServerZone(opts), commands: commands, bounds: bounds{replies: maxReplyBytes, growth: maxGrowthBytes},
		clients: newRegistry(), options: opts, launch: newLaunch(opts.Now()), settings: settings, slowlog: &slowlog{settings: settings, now: opts.Now},
		clientMemory: quota.NewPool(cmp.Or(opts.ClientMemory, max(minClientMemory, store.Stats().MaxMemory))),
		usageBooks:   newUsageBooks(len(commands.everyCommand())),
	}
}

// Settings returns the live configuration.
func (e *Engine) Settings() *Settings { return e.settings }
