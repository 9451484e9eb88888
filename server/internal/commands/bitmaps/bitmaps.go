// Package bitmaps owns the commands that see a string as bits: Redis's own and
// the BITMAP family. Its handlers touch only their declared keys and the reply.
package bitmaps

import (
	"slices"

	"github.com/bitroll/bitroll/server/internal/engine"
)

// Commands declares the family.
func Commands() []engine.Command {
	return slices.Concat(bitCommands(), bitRangeCommands(), bitfieldCommands(), bitopCommands(), writeCommands(), rangeCommands(), readCommands(), portableCommands())
}

// scratch is the memory that a session keeps between commands.
type scratch struct {
	fieldOps []fieldOp
	offsets  []uint64
}
