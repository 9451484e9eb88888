package bitmap

import (
	"errors"
	"fmt"
)

// Format is one of the portable Roaring formats, named by the width of its offsets.
//
// The 32-bit format is a header followed by one container for each chunk that
// has bits. The 64-bit format is a count of buckets, each of them the high half
// of its offsets and then a 32-bit bitmap. All numbers are little-endian.
type Format uint8

// The formats of RoaringFormatSpec.
const (
	Portable32 Format = 32
	Portable64 Format = 64
)

// Errors of [Import] and [Bitmap.Export].
var (
	ErrDamagedPayload = errors.New("the payload is not a valid Roaring bitmap")
	ErrOtherFormat    = errors.New("the payload is in the other portable format")
	ErrImportTooLarge = errors.New("the payload would take more than 2 GB of memory; import it in parts")
	ErrNeeds64        = errors.New("the bitmap has offsets from 2^32, which the 32-bit format cannot hold")
	ErrExportTooLong  = errors.New("the export would be longer than its limit")
)

const (
	bucketBits       = 1 << 32
	bucketContainers = bucketBits / chunkBits
	// maxImportedBytes bounds the memory that a payload stands for. Short runs
	// take 36 times their size; no other container takes over four times its own.
	maxImportedBytes = 2 << 30
)

// hasPositions reports whether a header says where each container starts.
func hasPositions(containers int, anyRuns bool) bool { return !anyRuns || containers >= 4 }

func damagedPayload(cause string) error { return fmt.Errorf("%w: %s", ErrDamagedPayload, cause) }
