package keylock

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// conflict is the rule, said naively.
func conflict(a, b *Claim) bool {
	keepsOut := func(a, b *Claim) bool {
		for _, d := range a.Databases {
			for _, key := range b.Keys {
				if key.DB == d.DB && (d.Use == Flush || d.Use == Inspect && key.Write) {
					return true
				}
			}
			if d.Use == Flush && slices.ContainsFunc(b.Databases, func(other Database) bool { return other.DB == d.DB }) {
				return true
			}
		}
		for _, key := range a.Keys {
			if key.Write && slices.ContainsFunc(b.Keys, func(other Key) bool { return other.Hash == key.Hash && other.DB == key.DB }) {
				return true
			}
		}
		return false
	}
	return keepsOut(a, b) || keepsOut(b, a)
}

func randomClaim(r *rand.Rand) *Claim {
	c := &Claim{Granted: make(chan struct{}, 1)}
	for range r.IntN(4) { // Keys may repeat, as two can have one hash.
		key := Key{Hash: r.Uint64N(4), DB: r.IntN(3), Write: r.IntN(3) == 0}
		c.Keys, c.Writes = append(c.Keys, key), c.Writes || key.Write
	}
	if r.IntN(4) == 0 {
		d := Database{r.IntN(3), Use(r.IntN(3))}
		c.Databases, c.Writes = []Database{d}, c.Writes || d.Use == Flush
	}
	return c
}

func TestClaimWaitsExactlyForEarlierConflicts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var table Table
	var present, marked []*Claim // in order of arrival
	granted := map[*Claim]bool{}
	for step := range 50_000 {
		if len(present) < r.IntN(2+step/1000%12) {
			c := randomClaim(r)
			present, granted[c] = append(present, c), table.Enter(c)
		} else if len(present) > 0 {
			if c := present[r.IntN(len(present))]; granted[c] {
				table.Leave(c)
				gone := func(other *Claim) bool { return other == c }
				present, marked = slices.DeleteFunc(present, gone), slices.DeleteFunc(marked, gone)
			}
		}
		if len(marked) == 0 && r.IntN(10) == 0 {
			table.MarkWriters()
			marked = slices.DeleteFunc(slices.Clone(present), func(c *Claim) bool { return !c.Writes })
		}
		if table.Len() != len(present) || table.Marked() != len(marked) {
			t.Fatalf("step %d: %d claims and %d marked, want %d and %d", step, table.Len(), table.Marked(), len(present), len(marked))
		}
		if table.OnlyRead() && slices.ContainsFunc(present, func(c *Claim) bool { return c.Writes }) {
			t.Fatalf("step %d: a writer is overlooked", step)
		}
		for i, c := range present {
			granted[c] = granted[c] || len(c.Granted) > 0
			if waits := slices.ContainsFunc(present[:i], func(older *Claim) bool { return conflict(c, older) }); granted[c] == waits {
				t.Fatalf("step %d: claim %d of %d, on %v and %v: granted %t", step, i, len(present), c.Keys, c.Databases, granted[c])
			}
		}
	}
}

// queueBehindWriter returns a writer, then readers with one more writer in their middle.
func queueBehindWriter(waiters int) []*Claim {
	claims := make([]*Claim, 1+waiters)
	for i := range claims {
		writes := i == 0 || i == waiters/2
		claims[i] = &Claim{Keys: []Key{{Write: writes}}, Writes: writes, Granted: make(chan struct{}, 1)}
	}
	return claims
}

func drain(tb testing.TB, claims []*Claim) {
	var table Table
	for i, c := range claims {
		if granted := table.Enter(c); granted != (i == 0) {
			tb.Fatalf("claim %d: granted %t", i, granted)
		}
	}
	table.Leave(claims[0])
	for _, c := range claims[1:] {
		<-c.Granted
		table.Leave(c)
	}
	if table.Len() != 0 || len(table.locks) != 0 {
		tb.Errorf("%d claims and %d locks are left", table.Len(), len(table.locks))
	}
}

// This would not end if a waiter cost time for each of the others.
func TestLongQueueDrains(t *testing.T) { drain(t, queueBehindWriter(300_000)) }

func BenchmarkDrain(b *testing.B) {
	for _, waiters := range []int{500, 5000, 50_000} {
		b.Run(fmt.Sprint(waiters), func(b *testing.B) {
			for claims := queueBehindWriter(waiters); b.Loop(); {
				drain(b, claims)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*waiters), "ns/waiter")
		})
	}
}
