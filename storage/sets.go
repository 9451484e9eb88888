package storage

import (
	"time"

	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/internal/wire"
)

// Set returns a key's set, or nil, which reads as an empty one.
func (tx *Tx) Set(key []byte) (*set.Set, error) { return tx.handle(key).set() }

func (h *handle) set() (*set.Set, error) {
	s, _ := h.value.(*set.Set)
	return s, h.expect(KindSet)
}

// AddMembers adds members to a set, which it creates if need be, and returns how many were new.
func (tx *Tx) AddMembers(key []byte, members [][]byte) (added int, err error) {
	return tx.changeSet(opAddMembers, key, members)
}

// RemoveMembers removes members from a set and returns how many were in it.
// The key goes with the last one.
func (tx *Tx) RemoveMembers(key []byte, members [][]byte) (removed int, err error) {
	return tx.changeSet(opRemoveMembers, key, members)
}

// changeSet journals only the members that made a difference.
func (tx *Tx) changeSet(op opcode, key []byte, members [][]byte) (changed int, err error) {
	h := tx.handle(key)
	s, err := h.set()
	if err != nil || s == nil && op == opRemoveMembers {
		return 0, err
	}
	if s == nil {
		s = set.New(tx.store.seed)
	}
	apply := (*set.Set).Add
	if op == opRemoveMembers {
		apply = (*set.Set).Remove
	}
	for _, member := range members {
		if !apply(s, member) {
			continue
		}
		if changed++; changed == 1 {
			tx.change(h)
			h.setObject(s)
			tx.log(op, h.db, key)
		}
		tx.record = wire.AppendBytes(wire.AppendBool(tx.record, true), member)
	}
	if changed > 0 {
		tx.record = wire.AppendBool(tx.record, false)
	}
	if s.Len() == 0 {
		h.clear()
	}
	return changed, nil
}

// readMembers reads the list that changeSet journals.
func readMembers(r *wire.Reader) (members [][]byte) {
	for r.Bool() {
		members = append(members, r.Bytes())
	}
	return members
}

// CombineSets replaces dest with the result of a set operation, or deletes it
// if that is empty, and returns the result's size.
func (tx *Tx) CombineSets(op set.Op, dest []byte, sources [][]byte) (size int, err error) {
	handles := tx.appendHandles(make([]*handle, 0, 8), sources)
	return tx.combineSets(op, tx.handle(dest), handles)
}

func (tx *Tx) combineSets(op set.Op, dest *handle, sources []*handle) (size int, err error) {
	inputs := make([]*set.Set, 0, 8)
	for _, h := range sources {
		s, err := h.set()
		if err != nil {
			return 0, err
		}
		inputs = append(inputs, s)
	}
	started := time.Now()
	result := set.Combine(op, inputs)
	if result.Len() == 0 {
		tx.delete(dest)
		return 0, nil
	}
	tx.clearForResult(opCombineSets, dest, sources, started, uint64(op))
	dest.setObject(result)
	return result.Len(), nil
}
