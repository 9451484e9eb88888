package keys

const (
	ErrNoSuchKey = errNoSuchKey
	ErrSameKey   = errSameKey
)
