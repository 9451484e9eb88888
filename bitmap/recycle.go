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

// nextChunk returns the memory of the next dense piece. A result that is computed
// there needs no copying.
func (b *builder) nextChunk() dense {
	if b.next == nil {
		if b.next, _ = spareChunks.Get().(*content); b.next == nil {
			b.next = &content{dense: make(dense, chunkBytes)}
		}
	}
	return b.next.dense[:chunkBytes]
}

// denseContent returns d, or a copy, as a piece's content.
func (b *builder) denseContent(d dense) (c *content) {
	if len(d) <= chunkBytes-chunkBytes/8 {
		return &content{dense: slices.Clone(d)}
	}
	chunk := b.nextChunk()
	if &chunk[0] != &d[0] {
		copy(chunk, d)
	}
	c, b.next = b.next, nil
	c.dense = chunk[:len(d)]
	return c
}
