package checkin

import (
	"errors"

	"github.com/bitroll/bitroll/internal/wire"
)

var errBadPayload = errors.New("checkin: damaged payload")

// Write returns all of the board in a form that depends on no seed: its settings and
// holidays, then each user's name and history. It fails if that passes limit.
func (v *view) Write(limit int) (payload []byte, ok bool) {
	payload = v.holidays.encode(v.settings.encode(nil))
	for e := range v.pages.All() {
		p := e.Cell.Get()
		for slot := range pageUsers {
			if name := p.name(slot); len(name) > 0 {
				payload = p.history(slot).encode(wire.AppendBytes(payload, name))
			}
		}
		if len(payload) > limit {
			return nil, false
		}
	}
	return payload, true
}

// Read fills a new board from what Write returned. It checks all of the payload first,
// but for a name that repeats, since building takes far longer.
func (v *view) Read(payload []byte) error {
	b, r := v.Board(), wire.NewReader(payload)
	b.settings, b.holidays = readSettings(&r), readHistory(&r, kind(Work))
	users := r
	for r.More() {
		if name, _ := r.Bytes(), readHistory(&r, kindExcused); CheckName(name) != nil {
			r.Fail()
		}
	}
	if r.Err() != nil || !b.settings.valid() {
		return errBadPayload
	}
	for users.More() {
		name, h := users.Bytes(), readHistory(&users, kindExcused)
		number, _, found := b.find(name)
		if found {
			return errBadPayload
		}
		b.join(name)
		b.addMarks(number, h)
		b.enrol(number, b.page(int(number/pageUsers)).history(int(number%pageUsers)))
	}
	return nil
}

// enrol enters a new user's signed days in the rolls.
func (b *Board) enrol(number uint32, h history) {
	for day := range h.signedIn(All().clipped()) {
		b.rolls.set(day, number, true)
	}
	b.rolls.moveNewcomer(number, never, h.firstSigned(MinDay))
}
