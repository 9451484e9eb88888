package hash

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/piece/piecetest"
)

func check(t *testing.T, h *Hash, want map[string]string) (order []string) {
	t.Helper()
	got := map[string]string{}
	h.Each(func(field, value []byte) {
		found, _ := h.Get(field)
		if at, _ := h.At(len(order)); string(found) != string(value) || string(at) != string(field) {
			t.Fatalf("%q has %.20q and %.20q, and its place has %q", field, value, found, at)
		}
		got[string(field)], order = string(value), append(order, string(field))
	})
	if err := h.Verify(); err != nil || h.Len() != len(want) || !maps.Equal(got, want) {
		t.Fatalf("%d fields differ from the %d wanted; %v", h.Len(), len(want), err)
	}
	return order
}

func TestHashMatchesAMap(t *testing.T) {
	for _, fields := range []int{10, 60, MaxSmall, 5000} {
		random, shelf, h := rand.New(rand.NewPCG(1, 2)), &piecetest.Shelf{Full: fields > MaxSmall}, New(7)
		want, arrivals := map[string]string{}, []string{}
		for range 8 {
			clone, then := h.Copy().(*Hash), maps.Clone(want)
			for range fields {
				if packed, ok := h.Pack(nil, piece.InMemory); ok { // as between two commands
					_ = h.Unpack(packed)
				}
				field, value := fmt.Sprint(random.IntN(fields)), fmt.Sprint(random.IntN(1000))
				if fields > MaxSmall && random.IntN(200) == 0 {
					value = strings.Repeat("v", random.IntN(20_000))
				}
				if _, found := want[field]; random.IntN(4) == 0 {
					h.Delete([]byte(field), shelf)
					delete(want, field)
					arrivals = slices.DeleteFunc(arrivals, func(other string) bool { return other == field })
				} else if h.Put([]byte(field), []byte(value), shelf); !found {
					want[field], arrivals = value, append(arrivals, field)
				} else {
					want[field] = value
				}
			}
			if order := check(t, h, want); fields <= MaxSmall && !slices.Equal(order, arrivals) {
				t.Fatalf("the fields are in the order %v, want %v", order, arrivals)
			}
			check(t, clone, then)

			reopened := New(8)
			if packed, ok := h.Pack(nil, piece.InMemory); !ok {
				shelf.Reopen(t, h, reopened)
			} else if err := reopened.Unpack(packed); err != nil {
				t.Fatal(err)
			}
			h = reopened
		}
	}
}
