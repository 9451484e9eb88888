package sets

const (
	ErrMissingSets = errMissingSets
	ErrNoSets      = errNoSets
	ErrPopCount    = errPopCount
	ErrRandomCount = errRandomCount
	ErrRepeats     = errRepeats
)
