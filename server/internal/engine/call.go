package engine

import (
	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/stored"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/server/internal/zones"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

// A Call is what a handler works with. A session reuses one for every command.
type Call struct {
	Tx        *storage.Tx // usable by commands flagged Write or ReadOnly
	Reply     *resp.Writer
	Databases int    // how many the store has
	Buffer    []byte // scratch space, kept so that commands need not allocate

	// Only the commands about a connection or about the server use these.
	Session *Session
	Engine  *Engine

	closing bool
	scratch []any // a pointer of each type that Scratch was asked for
}

// Scratch returns the session's one T, which starts as the zero value. A family
// keeps its reusable memory in a type of its own, so that commands need not allocate.
func Scratch[T any](c *Call) *T {
	for _, kept := range c.scratch {
		if p, ok := kept.(*T); ok {
			return p
		}
	}
	p := new(T)
	c.scratch = append(c.scratch, p)
	return p
}

// Zone returns the time zone of the boards that have none of their own.
func (c *Call) Zone() *zones.Server { return &c.Engine.zone }

// MaxReplyBytes returns the size beyond which a handler should give up with ErrReplyTooLong.
func (c *Call) MaxReplyBytes() int { return c.Engine.bounds.replies }

// InTransaction reports whether the command is part of an EXEC or a script.
func (c *Call) InTransaction() bool { return c.Session.queue.open || c.Session.guest.running }

// CloseConnection ends the connection once the pending replies are sent.
func (c *Call) CloseConnection() { c.closing = true }

// WriteStrings replies with an array.
func WriteStrings(w *resp.Writer, items []string) {
	w.Array(len(items))
	for _, item := range items {
		w.BulkString(item)
	}
}

// IntField replies with one entry of a map, as does TextField.
func (c *Call) IntField(name string, value int) {
	c.Reply.BulkString(name)
	c.Reply.Int(int64(value))
}

func (c *Call) TextField(name, value string) {
	c.Reply.BulkString(name)
	c.Reply.BulkString(value)
}

// ReplyEach replies with the elements of an array or set that has been started.
func (c *Call) ReplyEach(members [][]byte) {
	for _, member := range members {
		c.Reply.Bulk(member)
	}
}

const (
	MaxStringBytes   = 512 << 20 // Redis's longest string, and so the most that clients expect
	MaxCopyBytes     = 16 << 10  // the most of a value that is expanded at once
	maxCopiedReplies = 1 << 20   // pending bytes from which even values of middling length stream

	ErrValueTooLong Error = "ERR the value is longer than 512 MB; list its bits with BITMAP.RANGE, fetch it with BITMAP.EXPORT, or read a smaller part with GETRANGE"
)

// ReplyRange sends n of a value's bytes as they are now, even if it changes before they go out.
func (c *Call) ReplyRange(value *bitmap.Bitmap, start, n uint64) error {
	switch {
	case n > MaxStringBytes:
		return ErrValueTooLong
	case c.Streams(n):
		kept, err := c.Detach(value, start, n)
		if err != nil {
			return err
		}
		c.Reply.BulkFrom(kept, start, n)
	default:
		c.Reply.BulkOf(value, start, n)
	}
	return nil
}

// Detach keeps n of a value's bytes for a pending reply, and counts their memory.
func (c *Call) Detach(value *bitmap.Bitmap, start, n uint64) (*bitmap.Bitmap, error) {
	lease := c.Session.leaseFor(n)
	before := lease.Bytes()
	kept, ok := stringtype.Detach(value, start, n, lease)
	if !ok {
		return nil, errClientMemory
	}
	c.Reply.Pin(kept.Footprint(), lease.Bytes()-before)
	return &kept, nil
}

// Streams reports whether n bytes are better produced while they are sent.
func (c *Call) Streams(n uint64) bool {
	return n > stored.MaxShort && !c.Session.guest.running && (n > MaxCopyBytes || c.Reply.Len() > maxCopiedReplies)
}

// Expand returns n of a value's bytes, valid until the next call.
func (c *Call) Expand(value *bitmap.Bitmap, start, n uint64) []byte {
	c.Buffer = value.AppendRange(c.Buffer[:0], start, n)
	return c.Buffer
}
