package storage

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/value"
)

// listed is a key met while walking a database in hash order.
type listed struct {
	hash     uint64
	key      []byte
	kind     value.Kind
	deadline int64
	short    int // the length of a string that lies in its record, or else NotShort
}

func compareListed(a, b listed) int {
	if a.hash != b.hash {
		return cmp.Compare(a.hash, b.hash)
	}
	return bytes.Compare(a.key, b.key)
}

// scanOrder has a section's unsaved keys in hash order. The disk has all the
// others in that order already. It is built when a walk first needs it, and
// dropped by the next checkpoint.
type scanOrder struct {
	built       bool
	keys        []orderedKey
	sorted      int    // how many of keys are in order
	checkpoints uint64 // counts those that changed the section on disk
}

type orderedKey struct {
	hash uint64
	key  string
}

func (o *scanOrder) note(hash uint64, key []byte) {
	if o.built {
		o.keys = append(o.keys, orderedKey{hash, string(key)})
	}
}

// unsavedKeys returns the section's unsaved keys from a hash on. Some may be
// deleted or repeated.
func (s *Store) unsavedKeys(sec *section, from uint64) []orderedKey {
	o := &sec.order
	if !o.built {
		o.built = true
		if sec.unsaved > 0 {
			for r := range sec.records.All() {
				if r.Flags()&unsaved != 0 && r.Flags()&deleted == 0 {
					o.note(s.hash(r.Key()), r.Key())
				}
			}
		}
	}
	if o.sorted < len(o.keys) {
		slices.SortFunc(o.keys, func(a, b orderedKey) int { return cmp.Compare(a.hash, b.hash) })
		o.sorted = len(o.keys)
	}
	return o.keys[sort.Search(len(o.keys), func(i int) bool { return o.keys[i].hash >= from }):]
}

// listKeys visits about limit keys of the selected database,
// expired ones included. They are all those with a hash in from..through, a
// range that ends with from's shard at the latest.
func (tx *Tx) listKeys(from uint64, limit int, visit func(*listed)) (through uint64, err error) {
	tx.holdOffFlushes()
	l := &tx.listing
	for whole := l.fillFromMemory(tx, from, limit); !whole; {
		if whole, err = l.fill(tx, from, limit); err != nil {
			tx.store.noteDamage(err, nil)
			return 0, err
		}
	}
	for i := range l.keys {
		if k := &l.keys[i]; k.kind != value.None {
			visit(k)
		}
	}
	return l.through, nil
}

// listing is one step of a walk.
type listing struct {
	keys    []listed
	text    []byte // the keys' bytes
	through uint64
}

// fillFromMemory takes the rest of a small section at once, if no key is on disk alone.
func (l *listing) fillFromMemory(tx *Tx, from uint64, limit int) bool {
	const few = 8
	s, sp, shard := tx.store, tx.space(tx.db), shardOf(from)
	sh := &s.shards[shard]
	sh.mu.Lock()
	defer sh.mu.Unlock()
	sec := sp.sections[shard]
	if tx.record.Touched || sp.cold.Load() > 0 || sec != nil && sec.records.Len() > max(limit, few) {
		return false
	}
	tx.depends = max(tx.depends, sh.lastWrite)
	var start uint64
	start, l.through = shardRange(shard)
	if l.keys, l.text = l.keys[:0], l.text[:0]; sec == nil {
		return true
	}
	for r := range sec.records.All() {
		if key := r.Key(); from == start || s.hash(key) >= from {
			l.text = append(l.text, key...)
			k := listed{key: l.text[len(l.text)-len(key):]}
			k.kind, k.deadline, k.short = describeRecord(r)
			l.keys = append(l.keys, k)
		}
	}
	return true
}

// fill merges the disk, memory and the transaction's own writes. The disk is
// read without the shard's mutex, so it must start over, and returns false, if
// a checkpoint has moved keys there meanwhile.
func (l *listing) fill(tx *Tx, from uint64, limit int) (whole bool, err error) {
	s, sp, shard := tx.store, tx.space(tx.db), shardOf(from)
	sh := &s.shards[shard]
	l.keys, l.text = l.keys[:0], l.text[:0]
	_, l.through = shardRange(shard)

	sh.mu.Lock()
	sec := sp.section(shard)
	checkpoints := sec.order.checkpoints
	sh.mu.Unlock()
	err = s.disk.Range(sp.id, from, l.through, func(r disk.Record) bool {
		k := listed{r.Hash, r.Key, types.KindOf(&r), r.Deadline, NotShort}
		if types.IsShort(&r) {
			k.short = len(r.Value)
		}
		return l.add(0, limit, k)
	})
	if err != nil {
		return false, err
	}

	sh.mu.Lock()
	defer sh.mu.Unlock()
	if sec.order.checkpoints != checkpoints {
		return false, nil
	}
	tx.depends = max(tx.depends, sh.lastWrite)
	saved := len(l.keys) // these are tidy
	if sec.unsaved > 0 {
		l.addUnsaved(s.unsavedKeys(sec, from), limit)
	}
	if l.addOwn(tx, from); len(l.keys) > saved {
		l.tidy()
	}
	for i := range l.keys {
		l.keys[i].update(tx, sec)
	}
	return true, nil
}

// add appends a copy of k, unless it is out of range. Once a source has added
// limit keys since start, the range ends with the last hash that shares the last
// one's cursor.
func (l *listing) add(start, limit int, k listed) bool {
	if k.hash > l.through {
		return false
	}
	l.text = append(l.text, k.key...)
	k.key = l.text[len(l.text)-len(k.key):]
	if l.keys = append(l.keys, k); len(l.keys)-start >= limit {
		l.through = k.hash | belowCursor
	}
	return true
}

func (l *listing) addUnsaved(keys []orderedKey, limit int) {
	start := len(l.keys)
	for _, k := range keys {
		if !l.add(start, limit, listed{hash: k.hash, key: []byte(k.key)}) {
			return
		}
	}
}

func (l *listing) addOwn(tx *Tx, from uint64) {
	add := func(h *handle) {
		if h.DB() == tx.db && h.Changed() && from <= h.hash && h.hash <= l.through {
			l.keys = append(l.keys, listed{hash: h.hash, key: h.Name()})
		}
	}
	for i, sorted := searchHandles(tx.declared(), from), tx.declared(); i < len(sorted) && sorted[i].hash <= l.through; i++ {
		add(&sorted[i])
	}
	for _, i := range tx.opened.byShard[shardOf(from)] {
		add(&tx.handles[i])
	}
}

// tidy leaves each key in range once, in order. A key's entry from disk, if it
// has one, is the one that stays.
func (l *listing) tidy() {
	if !slices.IsSortedFunc(l.keys, compareListed) {
		slices.SortStableFunc(l.keys, compareListed)
	}
	l.keys = slices.CompactFunc(l.keys, func(a, b listed) bool { return compareListed(a, b) == 0 })
	for len(l.keys) > 0 && l.keys[len(l.keys)-1].hash > l.through {
		l.keys = l.keys[:len(l.keys)-1]
	}
}

// update replaces what the disk says about a key with anything newer.
func (k *listed) update(tx *Tx, sec *section) {
	if len(tx.handles) > 0 {
		if h := tx.find(tx.db, k.key); h != nil && h.Changed() {
			k.kind, k.deadline, k.short = h.Kind(), h.Deadline(), NotShort
			if short, ok := h.Short(); ok {
				k.short = int(short.Len())
			}
			return
		}
	}
	if sec.unsaved == 0 {
		return
	}
	if r := sec.records.Get(k.hash, k.key); r != nil {
		k.kind, k.deadline, k.short = describeRecord(r)
	}
}
