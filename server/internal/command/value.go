package command

import "github.com/bitroll/bitroll/bitmap"

const (
	maxStringBytes   = 512 << 20 // Redis's longest string, and so the most that clients expect
	maxCopyBytes     = 16 << 10  // the most of a value that is expanded at once
	maxCopiedReplies = 1 << 20   // pending bytes from which even values of middling length stream

	errValueTooLong replyError = "ERR the value is longer than 512 MB; list its bits with BITMAP.RANGE, fetch it with BITMAP.EXPORT, or read a smaller part with GETRANGE"
)

// replyRange sends n of a value's bytes as they are now, even if it changes before they go out.
func (c *call) replyRange(value *bitmap.Bitmap, start, n uint64) error {
	switch {
	case n > maxStringBytes:
		return errValueTooLong
	case c.streams(n):
		kept, err := c.snapshot(value, start, n)
		if err != nil {
			return err
		}
		c.reply.BulkFrom(kept, start, n)
	default:
		c.reply.BulkOf(value, start, n)
	}
	return nil
}

// snapshot keeps n of a value's bytes for a pending reply, and counts their memory.
func (c *call) snapshot(value *bitmap.Bitmap, start, n uint64) (*bitmap.Bitmap, error) {
	lease := c.session.leaseFor(n)
	before := lease.Bytes()
	kept, ok := value.Detach(start, n, lease)
	if !ok {
		return nil, errClientMemory
	}
	c.reply.Pin(kept.Footprint(), lease.Bytes()-before)
	return &kept, nil
}

// streams reports whether n bytes are better produced while they are sent.
func (c *call) streams(n uint64) bool {
	return n > bitmap.MaxShort && (n > maxCopyBytes || c.reply.Len() > maxCopiedReplies)
}

// expand returns n of a value's bytes, valid until the next call.
func (c *call) expand(value *bitmap.Bitmap, start, n uint64) []byte {
	c.buffer = value.AppendRange(c.buffer[:0], start, n)
	return c.buffer
}
