package checkin

import (
	"errors"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/stored"
	"github.com/bitroll/bitroll/internal/wire"
)

// view is a Board as the store sees it: a [piece.Value], and the jobs that may spill.
type view Board

func init() {
	stored.Board = func(b any) piece.Value { return (*view)(b.(*Board)) }
}

var errBadPacking = errors.New("checkin: damaged packed board")

// Board returns the board behind the view.
func (v *view) Board() *Board { return (*Board)(v) }

// Apply is [Board.Apply].
func (v *view) Apply(c Change, spill piece.Scratch) (changed int) { return v.Board().apply(c, spill) }

// Count implements [piece.Value].
func (v *view) Count() uint64 { return uint64(v.present) }

// Copy implements [piece.Value].
func (v *view) Copy() piece.Value { return (*view)(v.Board().Clone()) }

// Footprint implements [piece.Value].
func (v *view) Footprint() int { return v.Board().Footprint() }

// Held implements [piece.Value].
func (v *view) Held() int {
	return v.Board().ownSize() + v.index.buckets.Held() + v.pages.Held() + v.rolls.held
}

// appendRules writes what a manifest and a packed board start with: as varints, the
// seed, the users ever and the users now; then the settings and the holidays.
func (v *view) appendRules(dst []byte) []byte {
	return v.holidays.encode(v.settings.encode(wire.AppendNumbers(dst, v.seed, uint64(v.joined), uint64(v.present))))
}

func (v *view) readRules(r *wire.Reader) {
	*v = view{seed: r.Uvarint(), joined: int(r.Number(maxJoined))}
	v.present, v.settings, v.holidays = int(r.Number(uint64(v.joined))), readSettings(r), readHistory(r, kind(Work))
}

// Freeze implements [piece.Value]. After the rules come the index, the pages, the
// number of rolls, and for each roll its day and its two bitmaps.
func (v *view) Freeze(m *piece.Manifest) {
	m.Fields = v.appendRules(m.Fields)
	v.index.buckets.Freeze(m)
	v.pages.Freeze(m)
	m.Fields, v.rolls.held = wire.AppendNumbers(m.Fields, uint64(len(v.rolls.days))), 0
	for i := range v.rolls.days {
		r := &v.rolls.days[i]
		m.Fields = wire.AppendNumbers(m.Fields, uint64(r.day))
		for _, users := range r.values() {
			users.Freeze(m)
		}
		v.rolls.held += r.held()
	}
}

// Thaw implements [piece.Value].
func (v *view) Thaw(r *piece.ManifestReader) {
	v.readRules(&r.Reader)
	v.index.buckets.Thaw(r)
	if v.pages.Thaw(r); v.pages.Len() != (v.joined+pageUsers-1)/pageUsers {
		r.Fail()
	}
	v.rolls.days = make([]roll, min(r.Count(), int(MaxDay)+1))
	for i := range v.rolls.days {
		next := &v.rolls.days[i]
		if next.day = readDay(&r.Reader); i > 0 && next.day <= v.rolls.days[i-1].day {
			r.Fail()
		}
		for _, users := range next.values() {
			users.Thaw(r)
			users.(narrower).Narrow()
		}
		v.rolls.held += next.held()
	}
}

// Pack implements [piece.Value]. After the rules comes each user's name and history.
// The index and the rolls must be built from those, which is too slow for every command.
func (v *view) Pack(dst []byte, into piece.Place) (packed []byte, ok bool) {
	buckets := v.index.buckets.Lone()
	if into == piece.InMemory || v.joined > pageUsers || buckets == nil {
		return nil, false
	}
	packed = v.appendRules(dst)
	if v.joined > 0 {
		p := v.pages.Lone().Cell.Packable(into)
		if p == nil || p.Size() > 4*piece.MaxPacked {
			return nil, false
		}
		for slot := range v.joined {
			packed = p.history(slot).encode(wire.AppendBytes(packed, p.name(slot)))
		}
	}
	return packed, len(packed)-len(dst) <= piece.MaxPacked && buckets.Cell.Packable(into) != nil
}

// Unpack implements [piece.Value].
func (v *view) Unpack(packed []byte) error {
	r, p := wire.NewReader(packed), new(page)
	if v.readRules(&r); v.joined > pageUsers {
		return errBadPacking
	}
	v.index = newIndex()
	for slot := range v.joined {
		name, h := r.Take(r.Number(MaxName)), readHistory(&r, kindExcused)
		if len(name) == 0 {
			continue
		}
		p.occupy(slot, name)
		v.index.add(v.Board().hash(name), uint32(slot))
		for _, w := range h {
			p.mark(slot, w)
		}
		v.Board().enrol(uint32(slot), h)
	}
	if v.joined > 0 {
		v.pages.Replace(0, 0, newPageEntry(0, p))
	}
	if r.End() != nil {
		return errBadPacking
	}
	return nil
}
