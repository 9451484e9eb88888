package checkin

import (
	"errors"
	"math"
	"math/bits"
)

var errTablesDiffer = errors.New("checkin: the tables of a board disagree")

// Verify implements [piece.Value]. It compares the three tables by sums, so it
// needs only one piece in memory at a time.
func (v *view) Verify() error {
	b := v.Board()
	indexed, err := b.sumIndex()
	if err != nil {
		return err
	}
	named, err := b.sumPages()
	if err != nil {
		return err
	}
	for i := range b.rolls.days {
		r := &b.rolls.days[i]
		for _, users := range r.values() {
			if err := users.Verify(); err != nil {
				return err
			}
		}
		indexed.signed += r.signed.Count()
		indexed.newcomers += r.newcomers.Count()
	}
	if named != indexed || named.users != b.present {
		return errTablesDiffer
	}
	return nil
}

type tableSums struct {
	users             int
	entries           entry
	signed, newcomers uint64
}

func (b *Board) sumIndex() (sums tableSums, err error) {
	var end uint64
	err = b.index.buckets.Verify(func(within *bucketEntry) error {
		if width := within.Last - within.First + 1; within.First != end || bits.OnesCount64(width) != 1 || end%width != 0 {
			return errBadIndex
		}
		end = within.Last + 1
		for _, e := range within.Cell.Get().entries {
			if hash := uint64(e.hash()); hash < within.First || hash > within.Last || int(e.number()) >= b.joined {
				return errBadIndex
			}
			sums.users, sums.entries = sums.users+1, sums.entries+e
		}
		return nil
	})
	if err == nil && end != math.MaxUint32+1 {
		err = errBadIndex
	}
	return sums, err
}

func (b *Board) sumPages() (sums tableSums, err error) {
	var number uint64
	err = b.pages.Verify(func(e *pageEntry) error {
		p := e.Cell.Get()
		if e.First != number || e.Last != number || !p.valid() {
			return errBadPage
		}
		for slot := range pageUsers {
			if name := p.name(slot); len(name) > 0 {
				sums.add(newEntry(b.hash(name), uint32(number*pageUsers)+uint32(slot)), p.history(slot))
			}
		}
		number++
		return nil
	})
	return sums, err
}

func (s *tableSums) add(user entry, h history) {
	var signed uint64
	for _, w := range h {
		if w.kind() == kindSigned {
			signed += uint64(bits.OnesCount64(w.days()))
		}
	}
	s.users, s.entries, s.signed, s.newcomers = s.users+1, s.entries+user, s.signed+signed, s.newcomers+min(signed, 1)
}
