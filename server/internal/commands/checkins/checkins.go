// Package checkins owns the CHECKIN commands. The calendar's rules are those of
// package checkin. Its handlers touch only their declared keys, the server's
// time zone and the reply.
package checkins

import (
	"slices"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/zones"
)

// family runs the CHECKIN commands of one engine.
type family struct {
	zones zones.Cache
}

// Commands declares the family.
func Commands() []engine.Command {
	family := new(family)
	return slices.Concat(
		family.markCommands(),
		family.historyCommands(),
		family.amendCommands(),
		family.bulkCommands(),
		family.statsCommands(),
		family.selectionCommands(),
		family.reportCommands(),
		family.settingCommands(),
		family.boardCommands(),
	)
}
