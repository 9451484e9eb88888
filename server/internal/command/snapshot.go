package command

import (
	"errors"
	"io"
	"sync"
	"time"

	"github.com/bitroll/bitroll/storage"
)

const (
	// snapshotPatience is how long a snapshot that nobody reads keeps its disk space.
	snapshotPatience = 5 * time.Minute
	maxSnapshotRead  = 512 << 10

	errNoSnapshot    replyError = "ERR this connection has no snapshot, or left it unread for 5 minutes; start with SNAPSHOT TAKE"
	errSnapshotCount replyError = "ERR count must be a positive integer"
)

func snapshotCommands() []command {
	return []command{{
		name:    "SNAPSHOT",
		summary: "Hands out a backup. `bitroll backup` calls it for you.",
		arity:   -2,
		subcommands: []command{{
			name: "SNAPSHOT TAKE",
			summary: "Copies all databases, with every write acknowledged so far, to a temporary file in the data folder, and returns the backup's length. " +
				"Other clients carry on. A server has one snapshot at a time, until it is read to its end, its connection closes, or it lies unread for 5 minutes.",
			arity: 2,
			flags: admin | noMulti,
			run:   takeSnapshot,
			example: `
				> SNAPSHOT TAKE
				(integer) <number>`,
		}, {
			name:    "SNAPSHOT READ",
			syntax:  "count",
			summary: "Returns the next bytes of this connection's snapshot: at most count, and at most 512 KB.",
			arity:   3,
			flags:   admin | noMulti,
			run:     readSnapshot,
			example: `
				> SNAPSHOT TAKE
				(integer) <number>
				> SNAPSHOT READ 16
				"bitroll backup 1"`,
		}},
	}}
}

func takeSnapshot(c *call, _ [][]byte) error {
	c.session.download.end()
	snapshot, err := c.engine.store.Snapshot()
	if err != nil {
		return err
	}
	c.session.download.begin(snapshot)
	c.reply.Int(snapshot.Size())
	return nil
}

func readSnapshot(c *call, args [][]byte) error {
	count, err := parseInt(args[0])
	if err != nil || count <= 0 {
		return errSnapshotCount
	}
	part, err := c.session.download.next(min(count, maxSnapshotRead))
	if err != nil {
		return err
	}
	c.reply.Bulk(part)
	return nil
}

// download is the snapshot that a session is reading, if any.
type download struct {
	mu       sync.Mutex // against the timer
	snapshot *storage.Snapshot
	left     int64
	buffer   []byte
	timer    *time.Timer
}

func (d *download) active() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.snapshot != nil
}

func (d *download) begin(snapshot *storage.Snapshot) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.snapshot, d.left, d.buffer = snapshot, snapshot.Size(), make([]byte, maxSnapshotRead)
	d.timer = time.AfterFunc(snapshotPatience, d.end)
}

// next returns up to count more bytes, valid until the next call.
func (d *download) next(count int64) ([]byte, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.snapshot == nil {
		return nil, errNoSnapshot
	}
	d.timer.Reset(snapshotPatience)
	part := d.buffer[:min(count, d.left)]
	_, err := io.ReadFull(d.snapshot, part)
	if d.left -= int64(len(part)); d.left == 0 || err != nil {
		err = errors.Join(err, d.release())
	}
	return part, err
}

func (d *download) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.snapshot != nil {
		_ = d.release() // The next snapshot or start removes the file, or says why it cannot.
	}
}

func (d *download) release() error {
	d.timer.Stop()
	snapshot := d.snapshot
	d.snapshot, d.buffer = nil, nil
	return snapshot.Close()
}
