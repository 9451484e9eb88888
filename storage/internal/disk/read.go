package disk

import (
	"bytes"
	"fmt"
	"sync"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"

	"github.com/bitroll/bitroll/internal/piece"
)

// Get passes the record of a key to use, if there is one. An error from use
// says that the record makes no sense.
func (db *DB) Get(space SpaceID, hash uint64, key []byte, use func(Record) error) error {
	var problem error
	err := db.Range(space, hash, hash, func(r Record) bool {
		if !bytes.Equal(r.Key, key) {
			return true
		}
		problem = use(r)
		return false
	})
	if problem != nil {
		return db.damaged(problem.Error())
	}
	return err
}

// Range visits the records whose hashes lie in low..high, in order, until visit
// returns false. It must be brief: it delays the reuse of free pages.
func (db *DB) Range(space SpaceID, low, high uint64, visit func(Record) bool) error {
	return db.view(func(r *reader) error {
		for {
			b, err := findBlock(r.blocks, r.key[:], space, low)
			if err != nil {
				return err
			}
			for rest := b.entries; len(rest) > 0; {
				var e entry
				if e, rest = firstEntry(rest); e.hash() >= low && (e.hash() > high || !visit(e.record())) {
					return nil
				}
			}
			if b.high >= high {
				return nil
			}
			low = b.high + 1
		}
	})
}

// ReadPiece passes the bytes of a piece to decode, which must not keep them.
func (db *DB) ReadPiece(id piece.ID, decode func([]byte) error) error {
	return db.view(func(r *reader) error {
		key := appendKey(r.key[:0], uint64(id))
		found, value := r.pieces.Seek(key)
		if !bytes.Equal(found, key) {
			return errGap
		}
		body, err := unseal(key, value)
		if err != nil {
			return err
		}
		if err := decode(body); err != nil {
			return db.damaged(fmt.Sprintf("piece %d: %v", id, err))
		}
		return nil
	})
}

// reader is a read transaction. Opening one costs more than a lookup, so it is
// kept for the next lookup until a commit outdates it.
type reader struct {
	tx             *bolt.Tx
	blocks, pieces *bolt.Cursor
	commits        uint64
	key            [16]byte
}

type readerPool struct {
	commits atomic.Uint64
	mu      sync.Mutex
	idle    []*reader
}

func (db *DB) view(read func(*reader) error) (err error) {
	defer db.guard(&err, trapFaults())
	r := db.readers.take()
	if r == nil {
		r = &reader{commits: db.readers.commits.Load()}
		if r.tx, _, err = db.begin(false); err != nil {
			return err
		}
	}
	defer db.readers.keep(r)
	if r.pieces == nil {
		r.blocks, r.pieces = r.tx.Bucket(blocksBucket).Cursor(), r.tx.Bucket(piecesBucket).Cursor()
	}
	return read(r)
}

// take returns an idle reader that sees the last commit, or nil.
func (p *readerPool) take() *reader {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) > 0 {
		r := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if r.commits == p.commits.Load() {
			return r
		}
		r.close()
	}
	return nil
}

func (p *readerPool) keep(r *reader) {
	p.mu.Lock()
	p.idle = append(p.idle, r)
	p.mu.Unlock()
}

func (p *readerPool) closeIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.idle {
		r.close()
	}
	p.idle = nil
}

func (r *reader) close() { _ = r.tx.Rollback() } // It fails only when called twice.
