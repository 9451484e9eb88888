package sequence

import (
	"bytes"
	"encoding/binary"
	"sort"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/prefetch"
)

// KeySize is how many bytes an item of a sorted sequence has at least. The tree knows
// nearly that much of each piece's first and last item.
const KeySize = 8

func keyOf(item []byte) uint64 { return binary.BigEndian.Uint64(item) >> 1 }

// search returns the place of the first item that is not below target, and loads it.
func (s *Sequence) search(target []byte) place {
	i, b := s.approach(target)
	return place{i, b.search(target)}
}

// approach loads the block in which to search for target, if there is one, and starts
// to bring all of it into the cache: a binary search would wait for line after line.
func (s *Sequence) approach(target []byte) (int, *block) {
	if s.Len() == 0 || target == nil {
		return 0, nil
	}
	key := keyOf(target)
	i, e := s.pieces.Find(key)
	if e != nil && e.Last == key { // Items that start alike may fill any number of pieces.
		end, _ := s.pieces.Find(key + 1)
		i += sort.Search(end-i, func(n int) bool { return bytes.Compare(blockOf(s.pieces.At(i+n)).last(), target) >= 0 })
		e = nil
	}
	if e == nil {
		i = min(i, s.pieces.Len()-1)
		e = s.pieces.At(i)
	}
	b := blockOf(e)
	prefetch.All(b.ends)
	prefetch.All(b.data[:min(len(b.data), maxSize)])
	return i, b
}

func (b *block) search(target []byte) int {
	if b == nil {
		return 0
	}
	start := binary.BigEndian.Uint64(target)
	return sort.Search(len(b.ends), func(at int) bool {
		if other := binary.BigEndian.Uint64(b.data[b.start(at):]); other != start {
			return other > start
		}
		return bytes.Compare(b.item(at), target) >= 0
	})
}

// Rank returns how many items of a sorted sequence are below target.
func (s *Sequence) Rank(target []byte) int {
	p := s.search(target)
	return int(s.pieces.CountBefore(p.i)) + p.at
}

// Swap takes one item out of a sorted sequence and puts another in. Either may be nil.
// It calls loaded when nothing is left to load, before the first change.
func (s *Sequence) Swap(out, in []byte, spill piece.Scratch, loaded func()) {
	i, source := s.approach(out)
	j, destination := s.approach(in)
	from, to := place{i, source.search(out)}, place{j, destination.search(in)}
	loaded()
	if out != nil {
		if reshaped := s.removeWithin(from.i, from.at, from.at+1, spill) || s.join(from.i); reshaped && in != nil {
			to = s.search(in)
		} else if to.i == from.i && to.at > from.at {
			to.at--
		}
	}
	if in != nil {
		s.insert(to, in, spill)
	}
}
