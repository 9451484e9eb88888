package engine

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

	errNoSnapshot Error = "ERR this connection has no snapshot, or left it unread for 5 minutes; start with SNAPSHOT TAKE"
)

// Download is the snapshot that a session is reading, if any.
type Download struct {
	mu       sync.Mutex // against the timer
	snapshot *storage.Snapshot
	left     int64
	buffer   []byte
	timer    *time.Timer
}

func (d *Download) active() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.snapshot != nil
}

func (d *Download) Begin(snapshot *storage.Snapshot) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.snapshot, d.left, d.buffer = snapshot, snapshot.Size(), make([]byte, maxSnapshotRead)
	d.timer = time.AfterFunc(snapshotPatience, d.End)
}

// Next returns up to count more bytes, valid until the next call.
func (d *Download) Next(count int64) ([]byte, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.snapshot == nil {
		return nil, errNoSnapshot
	}
	d.timer.Reset(snapshotPatience)
	part := d.buffer[:min(count, maxSnapshotRead, d.left)]
	_, err := io.ReadFull(d.snapshot, part)
	if d.left -= int64(len(part)); d.left == 0 || err != nil {
		err = errors.Join(err, d.release())
	}
	return part, err
}

func (d *Download) End() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.snapshot != nil {
		_ = d.release() // The next snapshot or start removes the file, or says why it cannot.
	}
}

func (d *Download) release() error {
	d.timer.Stop()
	snapshot := d.snapshot
	d.snapshot, d.buffer = nil, nil
	return snapshot.Close()
}
