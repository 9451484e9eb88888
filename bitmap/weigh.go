package bitmap

import "github.com/bitroll/bitroll/internal/piece"

// Footprint implements [piece.Value].
func (b *Bitmap) Footprint() int { return b.sumPieces((*cell).Size) }

// Weigh returns the [Bitmap.Footprint] that the value has when all of it is in
// memory, but leaves its saved pieces where they are. It reads at most limit of
// them, evenly spaced, and at least one. The size is exact if that was all.
func (b *Bitmap) Weigh(limit int) (size, read int, exact bool) {
	var absent []*cell
	size = b.sumPieces(func(c *cell) int {
		present := c.Size()
		if present == 0 {
			absent = append(absent, c)
		}
		return present
	})
	if len(absent) == 0 {
		return size, 0, true
	}
	read = min(max(limit, 1), len(absent))
	sampled := 0
	for i := range read {
		sampled += absent[(2*i+1)*len(absent)/(2*read)].SavedSize()
	}
	return size + sampled*len(absent)/read, read, read == len(absent)
}

func (b *Bitmap) sumPieces(sizeOf func(*cell) int) int {
	if b.long == nil {
		return cap(b.short)
	}
	size := b.long.directorySize()
	var full *cell // one cell may stand for many full chunks
	for _, e := range b.long.entries {
		if e.cell != full {
			size += piece.CellSize + sizeOf(e.cell)
		}
		if e.full() {
			full = e.cell
		}
	}
	return size
}
