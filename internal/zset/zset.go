// Package zset holds a Redis sorted set. It has no I/O, locks or clock.
//
// The members lie in a sorted [sequence.Sequence], each after its score. A small set
// is searched from the start for a member; one that outgrows that also gets a
// [set.Map] from members to scores, for good.
//
// Any number of readers may use a set at once. A nil *Set reads as empty. The members
// that a set hands out must not be changed, and are valid until the set changes.
package zset

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/sequence"
	"github.com/bitroll/bitroll/internal/set"
)

// A set is small within these bounds, which cover all that Redis scans in order.
const (
	MaxSmall     = 128
	maxSmallSize = MaxSmall * (scoreSize + 64)
)

// Set is members in the order of their scores, and then of their bytes. No score is NaN.
type Set struct {
	order  sequence.Sequence
	scores *set.Map // nil while the set is small
	seed   uint64
}

// New returns an empty set. Whoever chooses the members should not know the seed.
func New(seed uint64) *Set { return &Set{order: *sequence.New(scored), seed: seed} }

// An item is a score, in bytes that sort as the scores do, and then a member.
const scoreSize = sequence.KeySize

// itemBuffer keeps most items off the heap.
type itemBuffer [scoreSize + 64]byte

func sortable(score float64) uint64 {
	if score < 0 {
		return ^math.Float64bits(score)
	}
	return math.Float64bits(score) | 1<<63 // which makes -0 and 0 one score
}

func appendItem(dst []byte, score float64, member []byte) []byte {
	return append(binary.BigEndian.AppendUint64(dst, sortable(score)), member...)
}

func scoreIn(item []byte) float64 {
	bits := binary.BigEndian.Uint64(item)
	if bits < 1<<63 {
		return math.Float64frombits(^bits)
	}
	return math.Float64frombits(bits &^ (1 << 63))
}

// Len returns the number of members.
func (z *Set) Len() int {
	if z == nil {
		return 0
	}
	return z.order.Len()
}

// Score returns a member's score.
func (z *Set) Score(member []byte) (score float64, found bool) {
	switch {
	case z == nil:
	case z.scores != nil:
		if stored, found := z.scores.Get(member); found {
			return scoreIn(stored), true
		}
	default:
		for _, item := range z.order.All {
			if bytes.Equal(item[scoreSize:], member) {
				return scoreIn(item), true
			}
		}
	}
	return 0, false
}

// Prefetch starts to load what looking up the members will touch.
func (z *Set) Prefetch(members [][]byte) {
	if z != nil && z.scores != nil {
		z.scores.Prefetch(members)
	}
}

// Rank returns how many members come before one with this score.
func (z *Set) Rank(member []byte, score float64) int {
	var buffer itemBuffer
	return z.order.Rank(appendItem(buffer[:0], score, member))
}

// CountBelow returns how many members have a lower score, or also the same one.
func (z *Set) CountBelow(score float64, orEqual bool) int {
	if z == nil {
		return 0
	}
	bound := sortable(score)
	if orEqual {
		bound++
	}
	var target [scoreSize]byte
	return z.order.Rank(binary.BigEndian.AppendUint64(target[:0], bound))
}

// CountBefore is CountBelow for the members' bytes, in a set whose scores are all equal.
func (z *Set) CountBefore(member []byte, orEqual bool) int {
	return sort.Search(z.Len(), func(rank int) bool {
		order := bytes.Compare(z.order.At(rank)[scoreSize:], member)
		return order > 0 || order == 0 && !orEqual
	})
}

// At returns the member of a rank.
func (z *Set) At(rank int) (member []byte, score float64) {
	item := z.order.At(rank)
	return item[scoreSize:], scoreIn(item)
}

// Each visits the members of the ranks from one up to another, or backwards.
func (z *Set) Each(from, to int, backwards bool, visit func(member []byte, score float64)) {
	if z == nil {
		return
	}
	for _, item := range z.order.Range(from, to, backwards) {
		visit(item[scoreSize:], scoreIn(item))
	}
}

// Scan is [set.Set.Scan]. It takes a small set whole and in order, whatever the cursor.
func (z *Set) Scan(cursor uint64, count int, visit func(member []byte, score float64)) (next uint64) {
	if z == nil || z.scores == nil {
		z.Each(0, z.Len(), false, visit)
		return 0
	}
	return z.scores.Scan(cursor, count, func(member, stored []byte) { visit(member, scoreIn(stored)) })
}

// Put gives a member a score. Unless it has that already, Put calls loaded when
// nothing is left to load, before the first change.
func (z *Set) Put(member []byte, score float64, spill piece.Scratch, loaded func()) {
	var before, after itemBuffer
	var out []byte
	if old, found := z.Score(member); found && old == score {
		return
	} else if found {
		out = appendItem(before[:0], old, member)
	}
	in := appendItem(after[:0], score, member)
	z.order.Swap(out, in, spill, loaded)
	if z.scores != nil {
		z.scores.Put(member, in[:scoreSize], spill)
	} else if z.Len() > MaxSmall || z.order.Size() > maxSmallSize {
		z.scores = set.NewMap(z.seed)
		for _, item := range z.order.All {
			z.scores.Put(item[scoreSize:], item[:scoreSize], nil)
		}
	}
}

// Remove deletes a member. If it is there, Remove calls loaded as Put does.
func (z *Set) Remove(member []byte, spill piece.Scratch, loaded func()) {
	var buffer itemBuffer
	if score, found := z.Score(member); found {
		if z.order.Swap(appendItem(buffer[:0], score, member), nil, spill, loaded); z.scores != nil {
			z.scores.Delete(member, spill)
		}
	}
}

// RemoveRange deletes the members of the ranks from one up to a higher one. It calls
// loaded as Put does.
func (z *Set) RemoveRange(from, to int, spill piece.Scratch, loaded func()) {
	const rebuildShare = 32 // One member in so many lies in nearly every piece of the map.
	first, last := z.order.At(from), z.order.At(to-1)
	switch {
	case z.scores == nil:
		loaded()
	case to-from > max(z.Len()/rebuildShare, MaxSmall):
		var item []byte
		kept := z.scores.Filtered(func(member, score []byte) bool {
			item = append(append(item[:0], score...), member...)
			return bytes.Compare(item, first) < 0 || bytes.Compare(item, last) > 0
		}, spill)
		loaded()
		z.scores = kept
	default:
		members := slices.Grow([][]byte(nil), to-from)
		z.Each(from, to, false, func(member []byte, _ float64) {
			z.scores.Get(member)
			members = append(members, member)
		})
		loaded()
		for _, member := range members {
			z.scores.Delete(member, spill)
		}
	}
	z.order.Remove(from, to, spill)
}
