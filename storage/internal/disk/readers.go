package disk

import (
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
)

// reader is a read transaction. Opening one costs more than a lookup, so it is
// kept for the next lookup until a commit outdates it.
type reader struct {
	tx             *bolt.Tx
	blocks, pieces *bolt.Cursor
	generation     uint64
	key            [16]byte
}

func (r *reader) close() { _ = r.tx.Rollback() } // It fails only when called twice.

// readerPool keeps readers, and keeps them out of the way of a remap.
//
// A commit that outgrows bbolt's mapping waits until every reader is closed. A
// reader that opens meanwhile waits for the remap, and holds a lock that closing
// another needs for its last step. So no goroutine may open or close a reader
// while it holds a second one or the pool's mutex, and retiring readers must go
// on while earlier ones are still closing.
type readerPool struct {
	mu         sync.Mutex
	changed    sync.Cond
	idle       []*reader
	generation uint64 // only readers of this one are kept
	opening    int
	sealed     bool // no reader may be opened
}

func (db *DB) view(read func(*reader) error) (err error) {
	defer db.guard(&err, trapFaults())
	r, err := db.borrow()
	if err != nil {
		return err
	}
	defer db.readers.keep(r)
	if r.pieces == nil {
		r.blocks, r.pieces = r.tx.Bucket(blocksBucket).Cursor(), r.tx.Bucket(piecesBucket).Cursor()
	}
	return read(r)
}

// borrow returns a reader that sees the last commit.
func (db *DB) borrow() (r *reader, err error) {
	if r = db.readers.take(); r.tx == nil {
		defer db.readers.opened()
		r.tx, _, err = db.begin(false)
	}
	return r, err
}

// take returns an idle reader, or one without a transaction for the caller to open.
func (p *readerPool) take() *reader {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) == 0 && p.sealed {
		p.changed.Wait()
	}
	last := len(p.idle) - 1
	if last < 0 {
		p.opening++
		return &reader{generation: p.generation}
	}
	r := p.idle[last]
	p.idle = p.idle[:last]
	return r
}

func (p *readerPool) opened() {
	p.mu.Lock()
	p.opening--
	p.mu.Unlock()
	p.changed.Broadcast()
}

func (p *readerPool) keep(r *reader) {
	p.mu.Lock()
	current := r.generation == p.generation
	if current {
		p.idle = append(p.idle, r)
	}
	awaited := p.sealed
	p.mu.Unlock()
	switch {
	case !current:
		r.close()
	case awaited:
		p.changed.Broadcast()
	}
}

// retire closes the idle readers, has the borrowed ones closed when they come
// back, and lets new ones be opened.
func (p *readerPool) retire() {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.generation, p.sealed = nil, p.generation+1, false
	p.mu.Unlock()
	p.changed.Broadcast()
	var closing sync.WaitGroup
	for _, r := range idle {
		closing.Go(r.close)
	}
	closing.Wait()
}

// seal makes lookups take turns with the readers that are open, until retire.
func (db *DB) seal() error {
	const enough = 16
	p := &db.readers
	for range enough {
		r, err := db.borrow()
		if err != nil {
			return err
		}
		defer p.keep(r) // No remap is pending between commits.
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.sealed = true; p.opening > 0; {
		p.changed.Wait()
	}
	return nil
}

// commit commits a write transaction, which may turn out to need a remap.
//
// Readers are retired every few milliseconds meanwhile, so that it gets one. But
// while a [Frozen] is open, a remap waits for the whole copy, and so would any
// reader that opened. Until then, lookups use those that were opened beforehand.
func (db *DB) commit(tx *bolt.Tx) error {
	if db.frozen != nil && db.frozen.isClosed() {
		db.frozen = nil
	}
	if db.frozen != nil {
		if err := db.seal(); err != nil {
			return err
		}
	}
	defer db.readers.retire()
	defer db.readers.keepRetiring(db.frozen)()
	return tx.Commit()
}

// keepRetiring retires readers at intervals, from when frozen is closed, if there
// is one, until stop is called.
func (p *readerPool) keepRetiring(frozen *Frozen) (stop func()) {
	var retiring sync.WaitGroup
	stopped := make(chan struct{})
	retiring.Go(func() {
		if frozen != nil {
			select {
			case <-frozen.closed:
			case <-stopped:
				return
			}
		}
		for tick := time.Tick(5 * time.Millisecond); ; {
			select {
			case <-tick:
				retiring.Go(p.retire)
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		retiring.Wait()
	}
}
