package checkin

import (
	"errors"
	"math/bits"
)

var errViewsDiffer = errors.New("checkin: the views of a board disagree")

// Verify implements [piece.Value]. It compares the three views by sums, so it
// needs only one piece in memory at a time.
func (b *Board) Verify() error {
	if b == nil {
		return nil
	}
	indexed, err := b.sumIndex()
	if err != nil {
		return err
	}
	named := b.sumPages()
	for i := range b.rolls.days {
		r := &b.rolls.days[i]
		if err := errors.Join(r.signed.Verify(), r.newcomers.Verify()); err != nil {
			return err
		}
		indexed.signed += r.signed.Count()
		indexed.newcomers += r.newcomers.Count()
	}
	if named != indexed || named.users != b.present {
		return errViewsDiffer
	}
	return nil
}

type viewSums struct {
	users             int
	entries           entry
	signed, newcomers uint64
}

func (b *Board) sumIndex() (sums viewSums, err error) {
	for i, cell := range b.index {
		for _, e := range cell.Get().entries {
			if home, _ := b.index.locate(e.hash()); home != i || int(e.number()) >= b.joined {
				return sums, errBadIndex
			}
			sums.users, sums.entries = sums.users+1, sums.entries+e
		}
	}
	return sums, nil
}

func (b *Board) sumPages() (sums viewSums) {
	for i, cell := range b.pages {
		p := cell.Get()
		for slot := range pageUsers {
			if len(p.name(slot)) == 0 {
				continue
			}
			sums.users++
			sums.entries += newEntry(b.hash(p.name(slot)), uint32(i*pageUsers+slot))
			var signed uint64
			for _, w := range p.history(slot) {
				if w.kind() == kindSigned {
					signed += uint64(bits.OnesCount64(w.days()))
				}
			}
			sums.signed, sums.newcomers = sums.signed+signed, sums.newcomers+min(signed, 1)
		}
	}
	return sums
}
