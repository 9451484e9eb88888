package command

import (
	"strconv"

	"github.com/bitroll/bitroll/server/internal/resp"
)

func writeStrings(w *resp.Writer, items []string) {
	w.Array(len(items))
	for _, item := range items {
		w.BulkString(item)
	}
}

func (c *call) intField(name string, value int) {
	c.reply.BulkString(name)
	c.reply.Int(int64(value))
}

func (c *call) textField(name, value string) {
	c.reply.BulkString(name)
	c.reply.BulkString(value)
}

func (c *call) replyEach(members [][]byte) {
	for _, member := range members {
		c.reply.Bulk(member)
	}
}

// replyCursor starts a scan's reply. The array of what it found must follow.
func (c *call) replyCursor(next uint64) {
	var digits [20]byte
	c.reply.Array(2)
	c.reply.Bulk(strconv.AppendUint(digits[:0], next, 10))
}
