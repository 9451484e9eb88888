package web

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/storage/types/stringtype"
)

func (f *fixture) savings() savings {
	return f.newView(f.request("")).savings(databasesOf(f.store.Stats()))
}

func TestOverview(t *testing.T) {
	f := newFixture(t)
	f.get("").shows("Keys 0", "No keys yet")
	f.do("SET", "short", "four")
	f.get("").shows("0 B saved")
	f.do("SETBIT", "sparse", 100<<23-1, 1)
	f.do("SETBIT", "far", 1<<62, 1)
	f.do("SELECT", 2)
	f.do("CHECKIN.SIGN", "daily", 7)
	f.get("").shows("Keys 4 in 2 databases", "every key counted", "100.0 MiB saved", "too long for Redis", "daily 1", "far string 1 set bit").
		lacks("estimate")
}

func TestSavingsAdmitALoss(t *testing.T) {
	f := newFixture(t)
	noise := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	f.do("SET", "noise", string(noise))
	f.get("").shows("more than Redis strings take").lacks("saved")
}

func TestSavingsFindTheFewLargeValues(t *testing.T) {
	f := newFixture(t)
	for _, name := range numbered("month:", 5000) {
		f.do("SET", name, "four")
	}
	f.do("SETBIT", "online", 8_000_000-1, 1)
	f.do("CHECKIN.SIGN", "daily", 7)
	for _, place := range []string{"memory", "disk"} {
		used := f.store.Stats().UsedMemory
		s := f.savings()
		if s.Redis != 1_020_000 || s.Bitroll < 20_000 || s.Bitroll > 21_000 || s.Estimated || len(s.Boards) != 1 || len(s.Strings) != 1 {
			t.Errorf("from %s: %+v", place, s)
		}
		if grown := f.store.Stats().UsedMemory - used; grown > 0 {
			t.Errorf("from %s, %d bytes came into the cache", place, grown)
		}
		f.restart()
	}
}

func TestSavingsAreEstimatedPastTheBudget(t *testing.T) {
	f := newFixture(t)
	for _, name := range numbered("bits:", 3000) {
		f.do("SETBIT", name, 8000-1, 1)
	}
	exact, plenty := f.savings(), f.budget
	for _, limit := range []func(){func() { f.budget.keys = 500 }, func() { f.budget.values = 500 }, func() { f.budget.patience = 0 }} {
		f.budget = plenty
		limit()
		near := func(got, want uint64) bool { return got > want*99/100 && got < want*101/100 }
		if s := f.savings(); s.Seen > 1000 || !near(s.Redis, exact.Redis) || !near(s.Bitroll, exact.Bitroll) {
			t.Errorf("%+v: %d keys give %d and %d, want %d and %d", f.budget, s.Seen, s.Redis, s.Bitroll, exact.Redis, exact.Bitroll)
		}
		f.get("").shows("estimate", "of 3,000 keys", "Longest strings in the sample")
	}
}

func TestOneGiantIsNotScaledUp(t *testing.T) {
	found := sample{seen: 100, shortBytes: 400, values: make([]entry, 1)}
	found.values[0].Kind, found.values[0].Length = stringtype.Kind, 1_000_000
	var s savings
	if s.add(found, 1000); s.Redis != 1_004_000 {
		t.Errorf("Redis = %d", s.Redis)
	}
}

func TestLargeSavedValueIsWeighedByASample(t *testing.T) {
	f := newFixture(t)
	f.do("SET", "dense", strings.Repeat("U", 8<<20))
	exact := f.savings()
	f.restart()
	if s := f.savings(); exact.Estimated || !s.Estimated || s.Bitroll < exact.Bitroll*99/100 || s.Bitroll > exact.Bitroll*101/100 {
		t.Errorf("%d bytes in memory are estimated as %d", exact.Bitroll, s.Bitroll)
	}
	if reads := f.store.Stats().CacheMisses; reads > 300 {
		t.Errorf("%d of 1024 pieces were read", reads)
	}
	f.get("").shows("estimate", "≈ 8.")
}
