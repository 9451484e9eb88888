package set

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/internal/piece/piecetest"
)

const testSeed = 7

type model map[string]bool

// named returns the nth test member. One in a thousand is larger than a piece.
func named(n int) []byte {
	if n%1000 == 999 {
		return fmt.Append(nil, n, strings.Repeat("x", 2*maxSize))
	}
	return fmt.Append(nil, n, strings.Repeat("\x00", n%7*n%7))
}

func filled(n int) *Set {
	s := New(testSeed)
	for i := range n {
		s.Add(named(i))
	}
	return s
}

func check(t *testing.T, s *Set, want model) {
	t.Helper()
	if err := s.Verify(); err != nil {
		t.Fatal(err)
	}
	got := model{}
	s.Each(func(member []byte) { got[string(member)] = s.Has(member) })
	if !maps.Equal(got, want) || s.Len() != len(want) {
		t.Fatalf("%d members listed and %d counted, want %d", len(got), s.Len(), len(want))
	}
	if s == nil {
		return
	}
	for e := range s.pieces.All() {
		if b := blockOf(e); b.size > maxSize+maxPatch && b.hash(0) != b.hash(len(b.slots)-1) {
			t.Fatalf("the entry %+v is too large", e)
		}
	}
}

func TestGrowsAndShrinksLikeModel(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	s, want, source := New(testSeed), model{}, new(piecetest.Shelf)
	for _, addPercent := range []int{90, 50, 10, 100, 1, 0} {
		snapshot, then := s.Clone(), maps.Clone(want)
		for range 30_000 {
			member, add := named(r.IntN(6000)), r.IntN(100) < addPercent
			had := want[string(member)]
			if add && s.Add(member) == had || !add && s.Remove(member) != had {
				t.Fatalf("wrong answer for %.20q", member)
			}
			if delete(want, string(member)); add {
				want[string(member)] = true
			}
		}
		check(t, s, want)
		check(t, snapshot, then)
		if s.pieces.Len() > 1+8*s.size/maxSize {
			t.Errorf("%d pieces for %d bytes", s.pieces.Len(), s.size)
		}
		if s.Len() > 0 {
			s = reopen(t, source, s)
		}
	}
}

// twins returns two members that have the same hash.
func twins() (a, b []byte) {
	s, seen := New(testSeed), map[uint32][]byte{}
	for n := 0; ; n++ {
		it := s.itemOf(fmt.Append(nil, "twin", n))
		if other := seen[it.hash]; other != nil {
			return other, it.member
		}
		seen[it.hash] = it.member
	}
}

func TestEqualHashesStayTogether(t *testing.T) {
	a, b := twins()
	left, right := New(testSeed), New(testSeed)
	left.Add(a)
	right.Add(b)
	check(t, Combine(Intersection, []*Set{left, right}, nil), model{})
	both := Combine(Union, []*Set{left, right}, nil)
	check(t, both, model{string(a): true, string(b): true})
	visited := 0
	if next := both.Scan(0, 1, func([]byte) { visited++ }); next != 0 || visited != 2 {
		t.Errorf("scan visited %d and stopped at %d", visited, next)
	}
	both.Remove(b)
	check(t, both, model{string(a): true})
}

func TestScanVisitsLastingMembersOnce(t *testing.T) {
	const lasting, passing = 2000, 20_000
	s, visits := filled(lasting), map[string]int{}
	for cursor, round := uint64(0), 0; cursor != 0 || round == 0; round++ {
		cursor = s.Scan(cursor, 1+round%200, func(member []byte) { visits[string(member)]++ })
		for n := range 1000 { // Pieces split for twenty rounds, then merge for twenty.
			if member := named(lasting + (round*1000+n)%passing); !s.Add(member) {
				s.Remove(member)
			}
		}
	}
	for n := range lasting {
		if got := visits[string(named(n))]; got != 1 {
			t.Fatalf("member %d was visited %d times", n, got)
		}
	}
}

func TestCombineMatchesModel(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		sets, inputs, holders := make([]*Set, 1+r.IntN(8)), 0, map[string]int{}
		for i := range sets {
			for range r.IntN(1 << r.IntN(14)) {
				if sets[i] == nil {
					sets[i] = New(testSeed)
				}
				member := named(r.IntN(3000))
				sets[i].Add(member)
				holders[string(member)] |= 1 << i
			}
			inputs |= 1 << i
		}
		want := map[Op]model{Intersection: {}, Union: {}, Difference: {}}
		for member, in := range holders {
			for op, keep := range []bool{Intersection: in == inputs, Union: true, Difference: in == 1} {
				if keep {
					want[Op(op)][member] = true
				}
			}
		}
		for op, members := range want {
			check(t, Combine(op, sets, nil), members)
			if EachCombined(op, sets, func(member []byte) { members[string(member)] = false }); slices.Contains(slices.Collect(maps.Values(members)), true) {
				t.Fatalf("operation %d left a member out", op)
			}
		}
		if got := CountCommon(sets, 10); got != min(len(want[Intersection]), 10) {
			t.Fatalf("counted %d of %d", got, len(want[Intersection]))
		}
	}
}

func TestSamplesAreDistinctAndUniform(t *testing.T) {
	const size, each = 2000, 200 // The bounds are over seven deviations away.
	s := filled(size)
	for _, count := range []int{1, 20, 1000} {
		drawn := map[*byte]int{}
		for range size * each / count {
			sample := map[*byte]bool{}
			for _, member := range s.Sample(nil, count) {
				sample[&member[0]] = true
				drawn[&member[0]]++
			}
			if len(sample) != count {
				t.Fatalf("%d different members, want %d", len(sample), count)
			}
		}
		s.Each(func(member []byte) {
			if n := drawn[&member[0]]; n < each/2 || n > each*8/5 {
				t.Fatalf("samples of %d drew %.20q %d times", count, member, n)
			}
		})
	}
}

func BenchmarkLarge(b *testing.B) {
	const size = 5_000_000
	s, member := New(testSeed), make([]byte, 0, 16)
	name := func(n int) []byte { return strconv.AppendInt(append(member, "user:"...), int64(n), 10) }
	for n := range size {
		s.Add(name(n))
	}
	for _, op := range []struct {
		name string
		run  func()
	}{
		{"Has", func() { s.Has(name(rand.IntN(size))) }},
		{"Random", func() { s.Random() }},
		{"RemoveAdd", func() { m := name(rand.IntN(size)); s.Remove(m); s.Add(m) }},
		{"Union", func() { Combine(Union, []*Set{s, s}, nil) }},
	} {
		b.Run(op.name, func(b *testing.B) {
			for b.Loop() {
				op.run()
			}
			b.ReportMetric(float64(s.Footprint())/size, "B/member")
		})
	}
}
