package zset

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/piece/piecetest"
)

type model map[string]float64

func (m model) ordered() []string {
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int { return cmp.Or(cmp.Compare(m[a], m[b]), cmp.Compare(a, b)) })
}

func (m model) check(t *testing.T, z *Set) {
	t.Helper()
	if err := z.Verify(); err != nil || z.Len() != len(m) {
		t.Fatalf("%d members, want %d; %v", z.Len(), len(m), err)
	}
	ordered := m.ordered()
	for rank, name := range ordered {
		member, score := z.At(rank)
		if found, _ := z.Score(member); string(member) != name || score != m[name] || found != score || z.Rank(member, score) != rank {
			t.Fatalf("rank %d has %q at %v and %v, want %q at %v", rank, member, score, found, name, m[name])
		}
		if rank > 0 && m[ordered[rank-1]] < score && (z.CountBelow(score, false) != rank || z.CountBelow(m[ordered[rank-1]], true) != rank) {
			t.Fatalf("the scores below %v are not %d", score, rank)
		}
	}
}

func TestSetMatchesAMap(t *testing.T) {
	for _, members := range []int{12, 100, 6000} {
		random, shelf, z, want := rand.New(rand.NewPCG(1, 2)), &piecetest.Shelf{Full: members > 100}, New(7), model{}
		for round := range 8 {
			clone, then := z.Copy().(*Set), maps.Clone(want)
			for range members {
				name := fmt.Sprint(random.IntN(members))
				score := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), float64(random.IntN(9) - 4), random.NormFloat64(), 1 << 60}[random.IntN(7)]
				if random.IntN(4) == 0 {
					z.Remove([]byte(name), nil, func() { delete(want, name) })
				} else {
					z.Put([]byte(name), score, nil, func() { want[name] = score })
				}
			}
			from := len(want) / 4
			to := from + 1 + round%2*len(want)/3
			for _, name := range want.ordered()[from:to] {
				delete(want, name)
			}
			z.RemoveRange(from, to, shelf, func() {})
			want.check(t, z)
			then.check(t, clone)

			reopened := New(8)
			if packed, ok := z.Pack(nil, piece.InMemory); !ok {
				shelf.Reopen(t, z, reopened)
			} else if err := reopened.Unpack(packed); err != nil {
				t.Fatal(err)
			}
			z = reopened
		}
	}
}
