package sequence

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/piece/piecetest"
)

func check(t *testing.T, s *Sequence, want [][]byte) {
	t.Helper()
	if err := s.Verify(); err != nil || s.Len() != len(want) {
		t.Fatalf("%d items, want %d; %v", s.Len(), len(want), err)
	}
	for _, backwards := range []bool{false, true} {
		met := 0
		for rank, item := range s.Range(len(want)/3, len(want), backwards) {
			if met++; !bytes.Equal(item, want[rank]) {
				t.Fatalf("rank %d has %.20q, want %.20q", rank, item, want[rank])
			}
		}
		if met != len(want)-len(want)/3 {
			t.Fatalf("a range met %d of %d items", met, len(want))
		}
	}
	for rank := 0; rank < len(want); rank += 1 + len(want)/100 {
		if !bytes.Equal(s.At(rank), want[rank]) {
			t.Fatalf("At(%d) is %.20q, want %.20q", rank, s.At(rank), want[rank])
		}
	}
}

// randomItem starts with one of few keys, so that many pieces share one.
func randomItem(random *rand.Rand) []byte {
	item := binary.BigEndian.AppendUint64(nil, random.Uint64N(6))
	if random.IntN(300) == 0 {
		return append(item, make([]byte, random.IntN(3*maxSize))...)
	}
	return binary.AppendUvarint(item, random.Uint64N(1<<(1+random.IntN(30))))
}

// eachRound saves and reopens a sequence between rounds, and checks a clone after them.
func eachRound(t *testing.T, form *Form, step func(s *Sequence, want [][]byte, random *rand.Rand, growing bool, spill piece.Scratch) [][]byte) {
	random, shelf, s := rand.New(rand.NewPCG(1, 2)), new(piecetest.Shelf), New(form)
	var want [][]byte
	for round := range 12 {
		clone, then := s.Clone(), slices.Clone(want)
		var spill piece.Scratch
		if round%3 == 2 {
			spill = shelf
		}
		for range 4000 {
			want = step(s, want, random, round < 7, spill)
		}
		check(t, s, want)
		check(t, clone, then)
		reopened := New(form)
		shelf.Reopen(t, s, reopened)
		s = reopened
	}
}

func TestListMatchesASlice(t *testing.T) {
	eachRound(t, Texts, func(s *Sequence, want [][]byte, random *rand.Rand, growing bool, spill piece.Scratch) [][]byte {
		item, from := randomItem(random), []int{0, len(want), random.IntN(len(want) + 1)}[random.IntN(3)]
		to := min(len(want), from+1+random.IntN(2)*random.IntN(4))
		if !growing && random.IntN(100) == 0 {
			to = min(len(want), from+random.IntN(600))
		}
		switch choice := random.IntN(10); {
		case choice == 0 && from < len(want):
			s.Set(from, item, spill)
			want[from] = item
		case choice == 1 && from < len(want):
			to, item = min(len(want), from+random.IntN(300)), want[from]
			s.RemoveEqual(from, to, item, spill)
			return slices.Replace(want, from, to, slices.DeleteFunc(slices.Clone(want[from:to]), func(p []byte) bool { return bytes.Equal(p, item) })...)
		case choice == 2 || !growing && choice < 8:
			s.Remove(from, to, spill)
			return slices.Delete(want, from, to)
		default:
			s.Insert(from, item, spill)
			return slices.Insert(want, from, item)
		}
		return want
	})
}

func TestSortedMatchesASlice(t *testing.T) {
	eachRound(t, &Form{Sorted: true}, func(s *Sequence, want [][]byte, random *rand.Rand, growing bool, spill piece.Scratch) [][]byte {
		var out []byte
		in := randomItem(random)
		rank, found := slices.BinarySearchFunc(want, in, bytes.Compare)
		if got := s.Rank(in); got != rank {
			t.Fatalf("the rank of %.20q is %d, want %d", in, got, rank)
		}
		if found || !growing && random.IntN(4) > 0 {
			in = nil
		} else {
			want = slices.Insert(want, rank, in)
		}
		if at := random.IntN(len(want) + 1); at < len(want) && at != rank && (!growing || random.IntN(4) == 0) {
			out = want[at]
			want = slices.Delete(want, at, at+1)
		}
		s.Swap(out, in, spill, func() {})
		return want
	})
}

func TestRanksLoadFewPieces(t *testing.T) {
	const items, fewPieces = 100_000, 20
	shelf, built, s := &piecetest.Shelf{Full: true}, New(&Form{Sorted: true}), New(&Form{Sorted: true})
	item := func(n int) []byte { return binary.BigEndian.AppendUint32(make([]byte, KeySize), uint32(n)) }
	for n := range items {
		built.Insert(n, item(n), nil)
	}
	shelf.Reopen(t, built, s)
	shelf.Reads = 0
	if rank := s.Rank(item(61_234)); rank != 61_234 || !bytes.Equal(s.At(rank), item(rank)) || shelf.Reads > 2*fewPieces {
		t.Errorf("rank %d after %d reads, among items that all start alike", rank, shelf.Reads)
	}
}
