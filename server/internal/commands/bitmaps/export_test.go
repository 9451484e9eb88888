package bitmaps

const (
	ErrBitOffset      = errBitOffset
	ErrBitValue       = errBitValue
	ErrCountOverflow  = errCountOverflow
	ErrExportNeeds64  = errExportNeeds64
	ErrFillOrder      = errFillOrder
	ErrFillTooFull    = errFillTooFull
	ErrFillTooWide    = errFillTooWide
	ErrLooksLike32    = errLooksLike32
	ErrLooksLike64    = errLooksLike64
	ErrNotSources     = errNotSources
	ErrNotTooLong     = errNotTooLong
	ErrTooManyOffsets = errTooManyOffsets
)
