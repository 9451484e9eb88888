// Package stored is the store's way into the public packages bitmap and checkin.
// It lets them be values of the store without showing users any method for that.
package stored

import "github.com/bitroll/bitroll/internal/piece"

// MaxShort is the length in bytes up to which a bitmap is held as plain bytes.
const MaxShort = 128

// Bitmap returns the store's view of a *bitmap.Bitmap, and Board that of a
// *checkin.Board. Those packages set them. A view costs no allocation, and its
// further methods are reached by asserting an interface that lists them.
var (
	Bitmap func(public any) piece.Value
	Board  func(public any) piece.Value
)

// Offsets is the bits of a bitmap that are about to be used. It is an array so that it
// stays on its caller's stack.
type Offsets struct {
	At    [32]uint64
	Count int
}
