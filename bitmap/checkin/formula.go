package checkin

import "github.com/bitroll/bitroll/bitmap"

// formula is a selection as bitmap algebra over users' numbers: op over
// included, less all of excluded.
type formula struct {
	op                 bitmap.Op
	included, excluded []*bitmap.Bitmap
}

func (b *Board) formula(s Selection) formula {
	if b == nil {
		return formula{}
	}
	f := formula{op: bitmap.Or, excluded: b.signedDuring(s.except)}
	switch s.match {
	case matchNobody:
	case matchAny:
		f.included = b.signedDuring(s.period)
	case matchEvery:
		f.op, f.included = bitmap.And, b.signedOnWorkingDays(s.period)
	case matchNew:
		days := b.rolls.during(s.period)
		for i := range days {
			f.included = append(f.included, &days[i].newcomers)
		}
	}
	return f
}

// during returns the rolls of a period.
func (r *rolls) during(p Period) []roll {
	if p = p.clipped(); p.empty() {
		return nil
	}
	from, _ := r.search(p.First)
	to, _ := r.search(p.Last + 1)
	return r.days[from:to]
}

func (b *Board) signedDuring(p Period) []*bitmap.Bitmap {
	days := b.rolls.during(p)
	signed := make([]*bitmap.Bitmap, len(days))
	for i := range days {
		signed[i] = &days[i].signed
	}
	return signed
}

// signedOnWorkingDays returns nothing if any working day has no roll.
func (b *Board) signedOnWorkingDays(p Period) (signed []*bitmap.Bitmap) {
	for block := p.First.block(); block <= p.Last.block(); block++ {
		for days := p.within(block) &^ b.rest(block); days != 0; days &= days - 1 {
			i, found := b.rolls.search(earliest(block, days))
			if !found {
				return nil
			}
			signed = append(signed, &b.rolls.days[i].signed)
		}
	}
	return signed
}

func (f formula) count() int {
	if len(f.included) == 0 {
		return 0
	}
	op, inputs := f.lastStep()
	if len(inputs) == 1 {
		return int(inputs[0].Count())
	}
	return int(bitmap.CountCombined(op, inputs...))
}

// evaluate returns the numbers, which may be the board's own and must not be changed.
func (f formula) evaluate() *bitmap.Bitmap {
	if len(f.included) == 0 {
		return new(bitmap.Bitmap)
	}
	return combined(f.lastStep())
}

// lastStep does all but the final operation, so that a count need not build its result.
func (f formula) lastStep() (bitmap.Op, []*bitmap.Bitmap) {
	if len(f.excluded) == 0 {
		return f.op, f.included
	}
	return bitmap.Diff, append([]*bitmap.Bitmap{combined(f.op, f.included)}, f.excluded...)
}

func combined(op bitmap.Op, inputs []*bitmap.Bitmap) *bitmap.Bitmap {
	if len(inputs) == 1 {
		return inputs[0]
	}
	return new(bitmap.Combine(op, inputs...))
}

// window returns the formula for the numbers in size bytes from byte start,
// which it counts from 0.
func (f formula) window(start, size uint64) formula {
	scratch := make([]byte, 0, size)
	cut := func(whole []*bitmap.Bitmap) []*bitmap.Bitmap {
		parts, pointers := make([]bitmap.Bitmap, len(whole)), make([]*bitmap.Bitmap, len(whole))
		for i, b := range whole {
			if _, occupied := b.Find(true, start*8, (start+size)*8-1); occupied {
				parts[i].SetBytes(b.AppendRange(scratch, start, min(size, b.Len()-start)))
			}
			pointers[i] = &parts[i]
		}
		return pointers
	}
	return formula{op: f.op, included: cut(f.included), excluded: cut(f.excluded)}
}
