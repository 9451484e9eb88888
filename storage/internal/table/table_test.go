package table

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestAgreesWithMap(t *testing.T) {
	type contents struct {
		hash     uint64
		flags    Flags
		deadline int64
		value    []byte
	}
	var table Table
	want := map[string]contents{}
	rng := rand.New(rand.NewPCG(1, 2))
	for round := range 40 {
		for range 500 {
			n := rng.IntN(2000)
			key := strings.Repeat("k", n%3*70) + strconv.Itoa(n)
			// Keys share hashes in pairs.
			c := contents{uint64(n/2) * 0x9e3779b97f4a7c15, Flags(rng.IntN(64)), rng.Int64N(2) << 40, bytes.Repeat([]byte{byte(n)}, rng.IntN(18)*rng.IntN(32))}
			r := table.Put(c.hash, []byte(key), c.deadline, c.value)
			if r.Flags() != want[key].flags {
				t.Fatalf("Put changed the flags of %s", key)
			}
			r.SetFlags(c.flags)
			want[key] = c
		}
		if round%4 == 3 {
			table.Retain(func(r Record) bool {
				keep := rng.IntN(round/4+1) > 0
				if !keep {
					delete(want, string(r.Key()))
				}
				return keep
			})
		}
		seen := 0
		for r := range table.All() {
			seen++
			c := want[string(r.Key())]
			deadline, value := table.Get(c.hash, r.Key()).Contents()
			if r.Flags() != c.flags || deadline != c.deadline || !bytes.Equal(value, c.value) {
				t.Fatalf("round %d: %s differs", round, r.Key())
			}
		}
		if seen != len(want) || table.Len() != len(want) || table.Get(0, []byte("absent")) != nil {
			t.Fatalf("round %d: saw %d of %d, Len %d", round, seen, len(want), table.Len())
		}
	}
}
