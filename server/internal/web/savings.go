package web

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	// sampleKeys is how many keys the overview looks at, in all databases together.
	sampleKeys = 10_000
	// featured is how many strings, and how many boards, it names.
	featured = 8
)

// savings compares the strings' sizes here with their lengths, which is what
// Redis holds. Keys and their bookkeeping are left out on both sides.
type savings struct {
	Redis, Bitroll uint64
	Seen, Keys     uint64
	Estimated      bool
	TooLong        uint64 // strings seen that Redis cannot hold, which are in neither sum
	TooLongBytes   uint64
	Strings        []entry
	Boards         []entry
}

func (v *view) savings(in info) savings {
	defer func(db int) { v.db = db }(v.db)
	s := savings{Keys: in.keys(), Estimated: len(in.databases) > maxDatabases}
	databases := in.largest()
	for i, db := range databases {
		v.db = db.Number
		sample, whole := v.sample(max(sampleKeys-int(s.Seen), 0) / (len(databases) - i))
		scale := 1.0
		if !whole {
			s.Estimated, scale = true, max(1, float64(db.Keys)/float64(max(len(sample), 1)))
		}
		s.add(sample, scale)
	}
	slices.SortFunc(s.Strings, byLength)
	slices.SortFunc(s.Boards, func(a, b entry) int { return cmp.Compare(b.Count, a.Count) })
	s.Strings, s.Boards = s.Strings[:min(featured, len(s.Strings))], s.Boards[:min(featured, len(s.Boards))]
	return s
}

// sample returns about n keys. SCAN goes by a seeded hash, so its first keys are
// a fair sample.
func (v *view) sample(n int) (sample []entry, whole bool) {
	const step = 16 // few, as even a tired view takes one step, and keys may be long
	for cursor := uint64(0); ; {
		var names []string
		cursor, names = v.scan("SCAN", cursor, "COUNT", step)
		for _, name := range names {
			sample = append(sample, v.entry(name))
		}
		if cursor == 0 || len(sample) > n || v.tired() {
			return sample, cursor == 0
		}
	}
}

func byLength(a, b entry) int {
	return cmp.Or(cmp.Compare(b.Length, a.Length), cmp.Compare(a.Label, b.Label))
}

// add counts each key of a sample scale times. A string that dwarfs the shorter
// ones counts once: meeting one giant is no sign of a thousand more.
func (s *savings) add(sample []entry, scale float64) {
	const giantShare = 10
	s.Seen += uint64(len(sample))
	var compared []entry
	var shorter uint64
	for _, e := range sample {
		switch {
		case e.IsBoard():
			s.Boards = append(s.Boards, e)
		case e.TooLong():
			s.TooLong, s.TooLongBytes = s.TooLong+1, s.TooLongBytes+e.Size()
			s.Strings = append(s.Strings, e)
		case e.IsString():
			compared, shorter = append(compared, e), shorter+e.Length
		}
	}
	slices.SortFunc(compared, byLength)
	s.Strings = append(s.Strings, compared[:min(featured, len(compared))]...)
	var redis, bitroll float64
	for _, e := range compared {
		weight := scale
		if e.Length > shorter/giantShare {
			weight, shorter = 1, shorter-e.Length
		}
		redis, bitroll = redis+weight*float64(e.Length), bitroll+weight*float64(e.Bytes)
		s.Estimated = s.Estimated || e.Estimated
	}
	s.Redis, s.Bitroll = s.Redis+uint64(redis), s.Bitroll+uint64(bitroll)
}

// Headline admits it when dense bitmaps make Bitroll the larger.
func (s savings) Headline() tile {
	switch {
	case s.Bitroll > s.Redis:
		return tile{Value: size(s.Bitroll - s.Redis), Note: "more than Redis strings take"}
	case s.Bitroll == s.Redis:
		return tile{Value: size(0), Note: "saved: these strings do not compress"}
	}
	return tile{Value: size(s.Redis - s.Bitroll), Note: fmt.Sprintf("saved, %.1f times smaller", float64(s.Redis)/float64(max(s.Bitroll, 1)))}
}

// Bar returns the width of a size's bar in percent, wide enough to see.
func (s savings) Bar(bytes uint64) string {
	return fmt.Sprintf("%.1f%%", max(0.5, percent(bytes, max(s.Redis, s.Bitroll))))
}
