package conn

import (
	"io"

	"github.com/bitroll/bitroll/server/internal/quota"
)

const (
	minBacklogBlock = 512
	maxBacklogBlock = 1 << 20
)

// backlog is a queue of bytes. It is kept in blocks, so that it grows without
// copying and gives memory back as it drains.
type backlog struct {
	blocks [][]byte // none is empty
	size   int
	gauge  quota.Gauge
}

// fill reads up to limit bytes from src, once.
func (b *backlog) fill(src io.Reader, limit int) error {
	var block []byte
	if last := len(b.blocks) - 1; last >= 0 && len(b.blocks[last]) < cap(b.blocks[last]) {
		block, b.blocks = b.blocks[last], b.blocks[:last]
	} else {
		block = make([]byte, 0, min(max(b.size, minBacklogBlock), maxBacklogBlock))
	}
	n, err := src.Read(block[len(block):min(cap(block), len(block)+limit)])
	if block = block[:len(block)+n]; len(block) > 0 {
		b.blocks = append(b.blocks, block)
	}
	b.size += n
	b.gauge.Set(b.size)
	return err
}

// take moves the oldest bytes into p.
func (b *backlog) take(p []byte) int {
	taken := 0
	for taken < len(p) && len(b.blocks) > 0 {
		n := copy(p[taken:], b.blocks[0])
		taken += n
		if b.blocks[0] = b.blocks[0][n:]; len(b.blocks[0]) == 0 {
			b.blocks[0], b.blocks = nil, b.blocks[1:]
		}
	}
	b.size -= taken
	b.gauge.Set(b.size)
	return taken
}
