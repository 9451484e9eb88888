package strs

const (
	ErrStringSize = errStringSize
)
