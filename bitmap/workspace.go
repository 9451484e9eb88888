package bitmap

import (
	"bytes"
	"sync"
)

// workspace is a builder and the scratch memory of one goroutine's job. One that
// a panic interrupts is simply never released.
type workspace struct {
	builder
	block, spare, repeats block

	cursors  []cursor
	queue    []*cursor
	operands []operand
	offsets  merger[uint64]
	inChunk  merger[uint32]
	arrays   arrayMerger

	left, right edges
	serialized  bytes.Buffer
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func borrowWorkspace() *workspace { return workspaces.Get().(*workspace) }

// release gives w back, without its references to pieces.
func (w *workspace) release() {
	w.reset()
	clear(w.cursors)
	w.cursors = w.cursors[:0]
	workspaces.Put(w)
}
