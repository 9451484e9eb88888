package storage

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitroll/bitroll/storage/internal/journal"
)

const (
	// checkpointInterval is how long a quiet store keeps changes in its journal alone.
	checkpointInterval = time.Minute
	// maxReplayTime bounds the work that a few journal bytes stand for.
	maxReplayTime = 5 * time.Second
)

// checkpoints coordinates the store's checkpoints, of which one runs at a time.
type checkpoints struct {
	running sync.Mutex
	wanted  chan struct{}

	// What a replay would face, since the last cut.
	journalBytes atomic.Int64
	replayTime   atomic.Int64

	cut      sync.Mutex
	cutting  bool          // an epoch has ended and is not saved yet
	finished chan struct{} // closed when the running or next checkpoint ends
	saved    milestone
}

// milestone is how far checkpoints have come.
type milestone struct {
	count    int64
	at       time.Time
	position journal.Position
	changes  int64
}

func (c *checkpoints) latest() (saved milestone, cutting bool) {
	c.cut.Lock()
	defer c.cut.Unlock()
	return c.saved, c.cutting
}

func (c *checkpoints) request() {
	select {
	case c.wanted <- struct{}{}:
	default:
	}
}

// due reports whether a checkpoint has been requested.
func (c *checkpoints) due() bool { return len(c.wanted) > 0 }

func (c *checkpoints) resetTriggers() {
	c.journalBytes.Store(0)
	c.replayTime.Store(0)
	select {
	case <-c.wanted:
	default:
	}
}

// next returns a channel that is closed when a checkpoint has finished.
func (c *checkpoints) next() <-chan struct{} {
	c.cut.Lock()
	defer c.cut.Unlock()
	if c.finished == nil {
		c.finished = make(chan struct{})
	}
	return c.finished
}

func (c *checkpoints) begin() {
	c.cut.Lock()
	defer c.cut.Unlock()
	c.cutting = true
}

func (c *checkpoints) end(saved milestone) {
	c.cut.Lock()
	defer c.cut.Unlock()
	c.cutting, c.saved = false, saved
	if c.finished != nil {
		close(c.finished)
		c.finished = nil
	}
}
