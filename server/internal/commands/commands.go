// Package commands gathers the command families into one list for the engine.
// Each family is a package below this one, and none imports another. What
// several of them parse alike lies under internal.
package commands

import (
	"slices"

	"github.com/bitroll/bitroll/server/internal/commands/admin"
	"github.com/bitroll/bitroll/server/internal/commands/bitmaps"
	"github.com/bitroll/bitroll/server/internal/commands/checkins"
	"github.com/bitroll/bitroll/server/internal/commands/connection"
	"github.com/bitroll/bitroll/server/internal/commands/hashes"
	"github.com/bitroll/bitroll/server/internal/commands/hlls"
	"github.com/bitroll/bitroll/server/internal/commands/introspect"
	"github.com/bitroll/bitroll/server/internal/commands/keys"
	"github.com/bitroll/bitroll/server/internal/commands/lists"
	"github.com/bitroll/bitroll/server/internal/commands/pubsub"
	"github.com/bitroll/bitroll/server/internal/commands/scripts"
	"github.com/bitroll/bitroll/server/internal/commands/sets"
	"github.com/bitroll/bitroll/server/internal/commands/strs"
	"github.com/bitroll/bitroll/server/internal/commands/zsets"
	"github.com/bitroll/bitroll/server/internal/engine"
)

// All lists the commands of every family, in the order of the reference.
func All() []engine.Command {
	return slices.Concat(
		engine.Group{Title: "Bitmaps", Name: "bitmap", Category: "@bitmap"}.Of(bitmaps.Commands()),
		engine.Group{Title: "Check-ins", Name: "checkin"}.Of(checkins.Commands()),
		engine.Group{Title: "Strings", Name: "string", Category: "@string"}.Of(strs.Commands()),
		engine.Group{Title: "Sets", Name: "set", Category: "@set"}.Of(sets.Commands()),
		engine.Group{Title: "Hashes", Name: "hash", Category: "@hash"}.Of(hashes.Commands()),
		engine.Group{Title: "Sorted sets", Name: "sorted-set", Category: "@sortedset"}.Of(zsets.Commands()),
		engine.Group{Title: "Lists", Name: "list", Category: "@list"}.Of(lists.Commands()),
		engine.Group{Title: "HyperLogLog", Name: "hyperloglog", Category: "@hyperloglog"}.Of(hlls.Commands()),
		engine.Group{Title: "Keys", Name: "generic", Category: "@keyspace"}.Of(keys.Commands()),
		engine.Group{Title: "Transactions", Name: "transactions", Category: "@transaction"}.Of(engine.TransactionCommands()),
		engine.Group{Title: "Scripts", Name: "scripting", Category: "@scripting"}.Of(scripts.Commands()),
		engine.Group{Title: "Pub/sub", Name: "pubsub", Category: "@pubsub"}.Of(pubsub.Commands()),
		engine.Group{Title: "Connections", Name: "connection", Category: "@connection"}.Of(connection.Commands()),
		engine.Group{Title: "Server", Name: "server"}.Of(admin.Commands(), introspect.Commands()),
	)
}
