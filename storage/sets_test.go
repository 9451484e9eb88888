package storage

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/storage/types/settype"
)

// setModel is what each key's set should hold.
type setModel map[string]map[string]bool

func (m setModel) change(f *fixture, key string, members [][]byte, add bool) {
	before := len(m[key])
	for _, member := range members {
		if delete(m[key], string(member)); add {
			m[key][string(member)] = true
		}
	}
	f.write(func(tx *Tx) error {
		apply, want := settype.Remove, before-len(m[key])
		if add {
			apply, want = settype.Add, -want
		}
		got, err := apply(tx.Key([]byte(key)), members)
		if got != want {
			f.t.Errorf("%d members of %s changed, want %d", got, key, want)
		}
		return err
	}, key)
}

func (m setModel) combine(f *fixture, op set.Op, dest, a, b string) {
	result := maps.Clone(m[a])
	if op == set.Union {
		maps.Copy(result, m[b])
	} else {
		maps.DeleteFunc(result, func(member string, _ bool) bool { return m[b][member] == (op == set.Difference) })
	}
	m[dest] = result
	f.write(func(tx *Tx) error {
		return ignore(settype.Combine(op, tx.Key([]byte(dest)), tx.Keys([][]byte{[]byte(a), []byte(b)})))
	}, dest, a, b)
}

func (m setModel) check(f *fixture) {
	for key, want := range m {
		f.write(func(tx *Tx) error {
			s, err := settype.Get(tx.Key([]byte(key)))
			got := map[string]bool{}
			s.Each(func(member []byte) { got[string(member)] = true })
			if !maps.Equal(got, want) || s.Len() != len(want) || (tx.Key([]byte(key)).Kind() == settype.Kind) != (len(want) > 0) {
				return fmt.Errorf("%s is a %v with %d members, want %d", key, tx.Key([]byte(key)).Kind(), len(got), len(want))
			}
			return err
		}, key)
	}
}

func TestSetsMatchModel(t *testing.T) {
	for _, budget := range []int64{128 << 10, 1 << 30} {
		r := rand.New(rand.NewPCG(1, uint64(budget)))
		f := newFixture(t, Options{Sync: SyncEverySecond, MaxMemory: budget})
		m := setModel{"": {}, "a": {}, "b": {}, "c": {}}
		keys := slices.Sorted(maps.Keys(m))
		key := func() string { return keys[r.IntN(len(keys))] }
		for range 300 {
			switch n := r.IntN(30); {
			case n < 20:
				members := make([][]byte, 1+r.IntN(1<<r.IntN(12)))
				for i := range members {
					id := r.IntN(2000)
					members[i] = fmt.Append(nil, id, strings.Repeat("\x00", id%50))
				}
				m.change(f, key(), members, n < 12)
			case n < 26:
				m.combine(f, set.Op(n%3), key(), key(), key())
			case n == 26:
				if from, to := key(), key(); len(m[from]) > 0 {
					m[to] = maps.Clone(m[from])
					f.write(func(tx *Tx) error { tx.Key([]byte(from)).Copy(tx.KeyIn(0, []byte(to))); return nil }, from, to)
				}
			default:
				[]func(){f.restart, f.crash, func() { f.must(f.Checkpoint()) }}[n%3]()
				m.check(f)
			}
		}
		m.check(f)
	}
}
