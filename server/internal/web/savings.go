package web

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/bitroll/bitroll/internal/phrase"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types/boardtype"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

// featured is how many strings, and how many boards, the overview names.
const featured = 8

// savings compares the strings' sizes here with their lengths, which is what
// Redis holds. Keys and their bookkeeping are left out on both sides.
type savings struct {
	Redis, Bitroll uint64
	TooLongBytes   uint64 // of the strings seen that Redis cannot hold, which are in neither sum
	Seen, Keys     uint64
	Partial        bool // not every key was seen
	Estimated      bool
	Strings        []entry
	Boards         []entry
}

// A sample is the start of a database. That is a fair one, as keys are in the
// order of a seeded hash.
type sample struct {
	seen       int
	shortBytes int     // short strings are as long here as in Redis
	values     []entry // the other strings, and boards
	whole      bool
}

func (v *view) savings(all databases) savings {
	defer func(db int) { v.db = db }(v.db)
	s := savings{Keys: all.keys(), Partial: len(all) > maxDatabases}
	sampled := all.largest()
	for i, db := range sampled {
		v.db = db.Number
		// What a small database leaves of its share goes to the larger ones.
		shares := len(sampled) - i
		found := v.sample(v.left.keys/shares, v.left.values/shares)
		v.left.keys, v.left.values = v.left.keys-found.seen, v.left.values-len(found.values)
		s.add(found, db.Keys)
	}
	s.Estimated = s.Estimated || s.Partial
	slices.SortFunc(s.Strings, byLength)
	slices.SortFunc(s.Boards, func(a, b entry) int { return cmp.Or(cmp.Compare(b.Count, a.Count), byLength(a, b)) })
	s.Strings, s.Boards = s.Strings[:min(featured, len(s.Strings))], s.Boards[:min(featured, len(s.Boards))]
	return s
}

func (v *view) sample(maxKeys, maxValues int) (s sample) {
	for cursor := uint64(0); ; {
		var large [][]byte
		cursor = v.step(cursor, func(key []byte, kind value.Kind, short int) {
			if s.seen++; short != storage.NotShort {
				s.shortBytes += short
			} else if kind == stringtype.Kind || kind == boardtype.Kind {
				large = append(large, bytes.Clone(key))
			}
		})
		for _, key := range large {
			s.values = append(s.values, v.entry(key))
		}
		if s.whole = cursor == 0; s.whole || s.seen >= maxKeys || len(s.values) >= maxValues || v.tired() {
			return s
		}
	}
}

func byLength(a, b entry) int {
	return cmp.Or(cmp.Compare(b.Length, a.Length), cmp.Compare(a.start, b.start))
}

// add scales a sample up to its database's keys. A string that dwarfs the shorter
// ones counts once: meeting one giant is no sign of a thousand more.
func (s *savings) add(found sample, keys uint64) {
	const giantShare = 10
	scale := 1.0
	if s.Seen += uint64(found.seen); !found.whole {
		s.Partial, scale = true, max(1, float64(keys)/float64(max(found.seen, 1)))
	}
	var compared []entry
	shorter := uint64(found.shortBytes)
	for _, e := range found.values {
		switch {
		case e.Kind == boardtype.Kind:
			s.Boards = append(s.Boards, e)
		case e.TooLong():
			s.Strings, s.TooLongBytes = append(s.Strings, e), s.TooLongBytes+e.Size()
		case e.IsString():
			s.Strings, compared, shorter = append(s.Strings, e), append(compared, e), shorter+e.Length
		}
	}
	slices.SortFunc(compared, byLength)
	redis := scale * float64(found.shortBytes)
	bitroll := redis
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
		return tile{Value: phrase.Size(s.Bitroll - s.Redis), Note: "more than Redis strings take"}
	case s.Bitroll == s.Redis:
		return tile{Value: phrase.Size(0), Note: "saved: short strings are kept as they are"}
	}
	ratio := fmt.Sprintf("%.2f", float64(s.Redis)/float64(max(s.Bitroll, 1)))
	if times := s.Redis / max(s.Bitroll, 1); times >= 10 {
		ratio = phrase.Count(times)
	}
	return tile{Value: phrase.Size(s.Redis - s.Bitroll), Note: "saved, " + ratio + " times smaller"}
}

// Bar returns the width of a size's bar in percent, wide enough to see.
func (s savings) Bar(bytes uint64) string {
	return fmt.Sprintf("%.1f%%", max(0.5, percent(bytes, max(s.Redis, s.Bitroll))))
}
