package sets

import "github.com/bitroll/bitroll/server/internal/engine"

const (
	ErrMissingSets = errMissingSets
	ErrNoSets      = errNoSets
	ErrPopCount    = engine.Error("ERR value is out of range, must be positive")
	ErrRandomCount = engine.Error("ERR value is out of range, value must between -9223372036854775807 and 9223372036854775807")
	ErrRepeats     = errRepeats
)
