// Package bitmap implements a Redis string seen as bits, at a cost that follows
// the bits that are set and not the highest offset.
//
// A [Bitmap] is its set bits and its length in bytes. Offset 0 is the most
// significant bit of the first byte, and offsets run to [MaxOffset]. [Combine]
// is BITOP, and [FieldType] is the arithmetic of BITFIELD.
//
// # Representation
//
// A value of up to 128 bytes is plain bytes. A longer one is cut into
// chunks of 2^16 bits, and held as an ordered tree of pieces of at most
// about 8 KB. Each piece takes the form that suits its bits:
//
//	list    the sorted offsets of a stretch of chunks that have few bits each
//	sparse  one chunk as a Roaring array or run container
//	dense   one chunk as plain bytes, in Redis's bit order
//
// Chunks without bits take no room. The tree knows each piece's extent and
// count, so most counting and skipping never looks inside a piece. Clones and
// the results of Combine share pieces until one side changes them.
//
// # Caveats
//
// Any number of goroutines may read a Bitmap at once, but a writer needs it to
// itself. Copy a Bitmap with [Bitmap.Clone], as assignment leaves two values
// that share their state.
//
// The package does no I/O. [Bitmap.Export] and [Import] turn the set bits into
// bytes and back.
package bitmap
