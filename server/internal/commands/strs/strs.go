// Package strs owns the commands on strings and counters. Its handlers touch
// only their declared keys and the reply.
package strs

import (
	"slices"

	"github.com/bitroll/bitroll/server/internal/engine"
)

// Commands declares the family.
func Commands() []engine.Command {
	return slices.Concat(basicCommands(), variantCommands(), conditionCommands(), manyCommands(), rangeCommands(), counterCommands(), boundedCounterCommands())
}
