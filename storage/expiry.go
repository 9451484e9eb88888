package storage

import (
	"bytes"
	"errors"
	"time"

	"github.com/bitroll/bitroll/storage/internal/disk"
)

const (
	expiryInterval = 100 * time.Millisecond
	// expiryShare is how much of each interval removing expired keys may take.
	expiryShare = expiryInterval / 4
)

// expireIfDue makes an expired key read as missing. A writer also deletes it,
// in so many words, because a replay has no clock.
func (tx *Tx) expireIfDue(h *handle) {
	if h.Deadline() == 0 || tx.record.Replaying || !expired(h.Deadline(), tx.Now().UnixMilli()) {
		return
	}
	if h.Writable() {
		h.Delete()
		tx.store.expired.Add(1)
	} else {
		h.Clear()
	}
}

// Expired reports whether a key that was declared for reading is past its
// deadline but not yet removed. Claiming it for writing removes it.
func (tx *Tx) Expired(key []byte) bool {
	h := tx.handleIn(tx.db, key)
	return h.existed && !h.Exists() && !h.Changed()
}

// expired follows Redis: a key lives through the millisecond of its deadline.
func expired(deadline, now int64) bool { return deadline != 0 && now > deadline }

// deadlines is all that a section knows about when its keys expire, in memory
// and on disk. An index of deadlines would double the cost of a checkpoint;
// instead the section is searched once its earliest deadline has passed.
type deadlines struct {
	earliest int64 // no key expires before this; 0 if none will
	noted    int64 // the earliest that was written since a search began
}

func (d *deadlines) note(deadline int64) {
	if deadline != 0 && (earlier(d.noted, deadline) != d.noted || earlier(d.earliest, deadline) != d.earliest) {
		d.earliest, d.noted = earlier(d.earliest, deadline), earlier(d.noted, deadline)
	}
}

// earlier returns the earlier of two deadlines, where 0 means never.
func earlier(a, b int64) int64 { return int64(min(uint64(a-1), uint64(b-1)) + 1) }

// expirer removes the expired keys that nobody asks for.
type expirer struct {
	tx        *Tx
	db, shard int // the section to look at next
}

func (s *Store) newExpirer() *expirer { return &expirer{tx: s.NewTx()} }

func (e *expirer) run() error {
	defer e.tx.payDebt()
	e.tx.store.uses.tick(e.tx.store.opts.Now())
	spaces, until := e.tx.store.spaces, time.Now().Add(expiryShare)
	for range spaces {
		sp := spaces[e.db].Load()
		for ; e.shard < shardCount && sp.expiring.Load() > 0; e.shard++ {
			if time.Now().After(until) {
				return nil
			}
			if err := e.expire(sp); err != nil {
				return err
			}
		}
		e.db, e.shard = (e.db+1)%len(spaces), 0
	}
	return nil
}

// expire searches the current section, if that is due.
func (e *expirer) expire(sp *space) error {
	s := e.tx.store
	now := s.opts.Now().UnixMilli()
	if !e.beginSearch(sp, e.shard, now) {
		return nil
	}
	earliest, err := e.search(e.db, e.shard, now)
	if errors.Is(err, disk.ErrDamaged) {
		// Only commands on the damaged keys need fail. The search has reported it.
		earliest, err = now+time.Hour.Milliseconds(), nil
	}
	if err == nil {
		e.endSearch(sp, e.shard, earliest)
	}
	return err
}

func (e *expirer) beginSearch(sp *space, shard int, now int64) (due bool) {
	sh := &e.tx.store.shards[shard]
	sh.mu.Lock()
	defer sh.mu.Unlock()
	sec := sp.sections[shard]
	if sec == nil || !expired(sec.deadlines.earliest, now) {
		return false
	}
	sec.deadlines.noted = 0
	return true
}

func (e *expirer) endSearch(sp *space, shard int, earliest int64) {
	sh := &e.tx.store.shards[shard]
	sh.mu.Lock()
	defer sh.mu.Unlock()
	d := &sp.sections[shard].deadlines
	d.earliest = earlier(earliest, d.noted)
}

// search deletes a section's expired keys and returns the earliest deadline left.
func (e *expirer) search(db, shard int, now int64) (earliest int64, err error) {
	tx := e.tx
	for from, last := shardRange(shard); !tx.store.stopping(); {
		var due [][]byte
		var through uint64
		err := tx.Run(db, func() (err error) {
			through, err = tx.listKeys(from, maxListed, func(k *listed) {
				if expired(k.deadline, now) {
					due = append(due, bytes.Clone(k.key))
				} else {
					earliest = earlier(earliest, k.deadline)
				}
			})
			return err
		})
		if err != nil {
			return 0, err
		}
		for _, key := range due {
			// Claiming a key for writing deletes it, if it is still expired.
			tx.Declare(db, key, Write)
			if err := tx.Run(db, func() error { earliest = earlier(earliest, tx.Key(key).Deadline()); return nil }); err != nil {
				return 0, err
			}
		}
		if through == last {
			return earliest, nil
		}
		from = through + 1
	}
	return 1, nil // Unfinished: due again at once.
}
