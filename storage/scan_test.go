package storage

import (
	"fmt"
	"slices"
	"testing"

	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

func (f *fixture) scan(cursor uint64, count int) (keys []string, next uint64) {
	f.t.Helper()
	f.must(f.tx.Run(0, func() (err error) {
		next, err = f.tx.Scan(cursor, count, func(key []byte, _ value.Kind) { keys = append(keys, string(key)) })
		return err
	}))
	return keys, next
}

// crowd adds enough keys that a step takes only a part of a shard.
func (f *fixture) crowd() (keys []string) {
	for i := range 20 * shardCount {
		keys = append(keys, fmt.Sprint("key:", i))
	}
	f.write(func(tx *Tx) error {
		for _, key := range keys {
			stringtype.Put(tx.Key([]byte(key)), nil, 0)
		}
		return nil
	}, keys...)
	return keys
}

func TestKeysOfOneCursorComeInOneStep(t *testing.T) {
	// Under this seed, the twins' hashes differ only in the bits that a cursor lacks.
	const seed = 1
	twins := []string{"1usi2zsp25k", "ynxft2xuhx"}
	for name, saved := range map[string][]string{"in memory": nil, "first on disk": twins[:1], "second on disk": twins[1:], "on disk": twins} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, Options{})
			f.seed = seed
			a, b := []byte(twins[0]), []byte(twins[1])
			if f.hash(a) == f.hash(b) || f.tx.CursorAt(a) != f.tx.CursorAt(b) {
				t.Fatalf("the hashes are %x and %x", f.hash(a), f.hash(b))
			}
			want := append(f.crowd(), twins...)
			for _, key := range saved {
				f.put(key, "v", 0)
			}
			f.must(f.Checkpoint())
			for _, key := range twins {
				if !slices.Contains(saved, key) {
					f.put(key, "v", 0)
				}
			}

			if step, _ := f.scan(f.tx.CursorAt(a), 1); !slices.Contains(step, twins[0]) || !slices.Contains(step, twins[1]) {
				t.Fatalf("the twins' step has %q", step)
			}
			met, cursor := f.scan(0, 1)
			for cursor != 0 && len(met) <= len(want) {
				if cursor >= 1<<53 {
					t.Fatalf("a double cannot hold the cursor %d", cursor)
				}
				var step []string
				step, cursor = f.scan(cursor, 1)
				met = append(met, step...)
			}
			if slices.Sort(want); !slices.Equal(slices.Sorted(slices.Values(met)), want) {
				t.Errorf("the walk met %d keys, not each of %d once", len(met), len(want))
			}
		})
	}
}

func TestScanGoesOnFromAWholeHash(t *testing.T) {
	const middle = 1<<63 + 12345
	f := newFixture(t, Options{})
	want := slices.DeleteFunc(f.crowd(), func(key string) bool { return f.hash([]byte(key)) < middle })
	slices.Sort(want)
	met, next := f.scan(middle, 1<<30)
	if slices.Sort(met); !slices.Equal(met, want) || next != 0 {
		t.Errorf("met %d keys and stopped at %d, want %d and 0", len(met), next, len(want))
	}
}

func TestShareBeforeACursor(t *testing.T) {
	for cursor, want := range map[uint64]float64{0: 0, 1 << 51: 0.25, 3 << 51: 0.75, 1 << 63: 0.5} {
		if got := ShareBefore(cursor); got != want {
			t.Errorf("cursor %d: got %v, want %v", cursor, got, want)
		}
	}
}
