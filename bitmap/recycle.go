package bitmap

import (
	"slices"
	"sync"
)

// spareChunks holds the *content of dense chunks that nothing refers to. Without
// it, collecting one large result would cost half as much as computing the next.
var spareChunks sync.Pool

// Discard empties the bitmap and lets later results reuse its memory. It is
// never required, and leaves clones as they are.
func (b *Bitmap) Discard() {
	if b.long != nil {
		b.long.pieces.EachPrivate(func(c *content) {
			if cap(c.dense) == chunkBytes {
				spareChunks.Put(c)
			}
		})
	}
	*b = Bitmap{}
}

// denseCopy returns a copy of d as a piece's content.
func denseCopy(d dense) *content {
	if len(d) > chunkBytes-chunkBytes/8 {
		if c, ok := spareChunks.Get().(*content); ok {
			c.dense = append(c.dense[:0], d...)
			return c
		}
	}
	return &content{dense: slices.Clone(d)}
}
