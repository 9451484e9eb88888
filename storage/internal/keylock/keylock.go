// Package keylock decides which transactions may use the keys of one shard, and
// which must wait. It knows keys only by hash and database, and touches nothing
// of the store.
//
// A transaction makes one [Claim] in a shard, for all that it needs there. A
// claim waits only for earlier ones that it conflicts with. Transactions claim
// their shards in ascending order, so no wait can lead back to itself.
//
// Most claims meet no other, or only readers meet, and those are merely listed.
// When a writer meets another claim, all are spelled out as requests for locks,
// each with a queue of its own. Entering and leaving then take constant time for
// each lock, however many wait.
package keylock

import (
	"cmp"
	"slices"
	"time"
)

// Claim is what one transaction needs in one shard. Its user must not change it
// between [Table.Enter] and [Table.Leave].
type Claim struct {
	Keys      []Key
	Databases []Database
	// Writes reports that some key is written, or some database flushed.
	Writes bool
	// Granted receives when a claim that had to wait may go on. It has room for one.
	Granted chan struct{}

	// Stalled is set by Enter if the wait may be long: it is for a whole database,
	// or the queue for a key has stood still for a while.
	Stalled bool

	older, newer *Claim // while it is merely listed

	requests []request
	missing  int // of the requests, those that wait
	period   int // in which it came, for Table.Marked
}

// Key is a key to read, which others may read too, or to write.
type Key struct {
	Hash  uint64
	DB    int
	Write bool
}

// Database is a use of a database as a whole.
type Database struct {
	DB  int
	Use Use
}

// Use says whom a [Database] keeps out.
type Use uint8

const (
	// Visit keeps out only a flush. Every key implies it.
	Visit Use = iota
	// Inspect keeps out writers too.
	Inspect
	// Flush keeps out everybody.
	Flush
)

// Table has the claims on one shard. The zero value is empty. Its user
// serializes the calls.
type Table struct {
	// newest ends the list of one claim, or of readers. It is spelledOut while
	// the fields below are in use.
	newest *Claim

	claims  int
	locks   map[name]*lock
	spare   []*lock
	grew    bool // locks has held more than keptLocks, and a map never shrinks
	period  int
	writers [2]int // by period
}

const (
	keptLocks  = 16
	stallAfter = time.Millisecond
)

// spelledOut stands for all claims, any of which may write.
var spelledOut = &Claim{Writes: true}

// Len returns the number of claims, granted or not.
func (t *Table) Len() (n int) {
	if t.newest == spelledOut {
		return t.claims
	}
	for c := t.newest; c != nil; c = c.older {
		n++
	}
	return n
}

// OnlyRead reports that no claim writes. It may miss that soon after one did.
func (t *Table) OnlyRead() bool { return t.newest == nil || !t.newest.Writes }

// Enter adds a claim. If it reports false, the caller must wait for c.Granted.
func (t *Table) Enter(c *Claim) (granted bool) {
	if t.newest != nil {
		if c.Writes || t.newest.Writes {
			t.spellOut()
			t.enqueue(c)
			return c.missing == 0
		}
		c.older, t.newest.newer = t.newest, c
	}
	t.newest = c
	return true
}

// Leave removes a claim that was granted, and grants those that waited only for it.
func (t *Table) Leave(c *Claim) {
	if t.newest == spelledOut {
		t.dequeue(c)
	} else {
		t.unlist(c)
	}
}

func (t *Table) unlist(c *Claim) {
	if c.older != nil {
		c.older.newer = c.newer
	}
	if c.newer != nil {
		c.newer.older = c.older
	} else {
		t.newest = c.older
	}
	c.older, c.newer = nil, nil
}

// MarkWriters notes the claims that write and are here now, granted or not. Those
// of the mark before must have left.
func (t *Table) MarkWriters() {
	if !t.OnlyRead() {
		t.spellOut()
		t.period ^= 1
	}
}

// Marked returns how many of the claims that [Table.MarkWriters] noted are left.
func (t *Table) Marked() int { return t.writers[t.period^1] }

// spellOut queues the listed claims. None conflicts with another, so all stay granted.
func (t *Table) spellOut() {
	if t.newest == spelledOut {
		return
	}
	for c := t.newest; c != nil; c = t.newest {
		t.unlist(c)
		t.enqueue(c)
	}
	t.newest = spelledOut
}

// enqueue makes all of a claim's requests in one step, so that claims come in
// the same order in every queue.
func (t *Table) enqueue(c *Claim) {
	t.claims++
	if c.period = t.period; c.Writes {
		t.writers[c.period]++
	}
	c.listRequests()
	c.Stalled = false
	for i := range c.requests {
		r := &c.requests[i]
		if r.lock = t.lock(r.name); !r.lock.acquire(r) {
			c.missing++
			if still := r.lock.noteWaiter(); still >= stallAfter || r.name.subject != oneKey {
				c.Stalled = true
			}
		}
	}
}

func (t *Table) dequeue(c *Claim) {
	for _, r := range c.requests {
		if r.lock.release(); r.lock.holders == 0 {
			t.retire(r.name, r.lock)
		}
	}
	if clear(c.requests); cap(c.requests) > keptLocks {
		c.requests = nil
	}
	if c.Writes {
		t.writers[c.period]--
	}
	if t.claims--; t.claims > 0 {
		return
	}
	if t.newest = nil; t.grew {
		t.locks, t.grew = nil, false
	}
}

func (t *Table) lock(n name) *lock {
	l := t.locks[n]
	if l != nil {
		return l
	}
	if last := len(t.spare) - 1; last >= 0 {
		l, t.spare = t.spare[last], t.spare[:last]
	} else {
		l = new(lock)
	}
	if t.locks == nil {
		t.locks = make(map[name]*lock)
	}
	t.locks[n] = l
	t.grew = t.grew || len(t.locks) > keptLocks
	return l
}

func (t *Table) retire(n name, l *lock) {
	if delete(t.locks, n); len(t.spare) < keptLocks {
		t.spare = append(t.spare, l)
	}
}

// name identifies a lock. Besides one for each key, a database has two. With
// only one, readers would queue behind a writer that waits for an inspection.
type name struct {
	hash    uint64
	db      int32
	subject subject
}

type subject int32

const (
	oneKey    subject = iota
	existence         // of a database: a flush has it alone, and all others share it
	contents          // of a database: either writers share it, or inspections do
)

// mode is how a lock is held. Holders share it if they have the same mode, and
// that is not exclusive.
type mode uint8

const (
	reading mode = iota
	writing
	exclusive
)

type request struct {
	name  name
	mode  mode
	claim *Claim
	lock  *lock
	next  *request // in the lock's queue
}

// listRequests names each lock once, so that a claim never waits for itself.
func (c *Claim) listRequests() {
	all := c.requests[:0]
	add := func(what subject, db int, hash uint64, m mode) {
		all = append(all, request{name: name{hash, int32(db), what}, mode: m, claim: c})
	}
	for i, key := range c.Keys {
		firstOfKind := i == 0 || key.DB != c.Keys[i-1].DB || key.Write != c.Keys[i-1].Write
		if key.Write {
			add(oneKey, key.DB, key.Hash, exclusive)
		} else {
			add(oneKey, key.DB, key.Hash, reading)
		}
		if firstOfKind {
			add(existence, key.DB, 0, reading)
		}
		if firstOfKind && key.Write {
			add(contents, key.DB, 0, writing)
		}
	}
	for _, d := range c.Databases {
		if d.Use == Flush {
			add(existence, d.DB, 0, exclusive)
		} else {
			add(existence, d.DB, 0, reading)
		}
		if d.Use == Inspect {
			add(contents, d.DB, 0, reading)
		}
	}
	c.requests = merge(all)
}

// merge makes one request of those for the same lock.
func merge(requests []request) []request {
	slices.SortFunc(requests, func(a, b request) int {
		return cmp.Or(cmp.Compare(a.name.subject, b.name.subject), cmp.Compare(a.name.hash, b.name.hash), cmp.Compare(a.name.db, b.name.db))
	})
	merged := requests[:0]
	for _, r := range requests {
		if last := len(merged) - 1; last < 0 || merged[last].name != r.name {
			merged = append(merged, r)
		} else if merged[last].mode != r.mode {
			merged[last].mode = exclusive
		}
	}
	return merged
}

// lock is granted in order of arrival. Somebody holds it while anybody waits.
type lock struct {
	holders     int
	mode        mode
	first, last *request
	stillSince  time.Time // when the first waiter since the last release came
}

// noteWaiter returns how long the queue has stood still.
func (l *lock) noteWaiter() time.Duration {
	now := time.Now()
	if l.stillSince.IsZero() {
		l.stillSince = now
	}
	return now.Sub(l.stillSince)
}

func (l *lock) acquire(r *request) (granted bool) {
	switch {
	case l.first != nil:
		l.last.next = r
	case l.admit(r.mode):
		return true
	default:
		l.first = r
	}
	l.last = r
	return false
}

func (l *lock) admit(m mode) bool {
	if l.holders > 0 && (m != l.mode || m == exclusive) {
		return false
	}
	l.holders, l.mode = l.holders+1, m
	return true
}

func (l *lock) release() {
	l.holders, l.stillSince = l.holders-1, time.Time{}
	for l.first != nil && l.admit(l.first.mode) {
		c := l.first.claim
		if l.first = l.first.next; l.first == nil {
			l.last = nil
		}
		if c.missing--; c.missing == 0 {
			c.Granted <- struct{}{}
		}
	}
}
