package keys

import "github.com/bitroll/bitroll/server/internal/engine"

const (
	ErrNoSuchKey = engine.ErrNoSuchKey
	ErrSameKey   = errSameKey
)
