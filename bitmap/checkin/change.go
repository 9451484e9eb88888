package checkin

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/bitroll/bitroll/internal/wire"
)

// maxSpan is the most days that one change may excuse or override.
const maxSpan = 366

var (
	errBadChange   = errors.New("checkin: damaged change")
	errBadSettings = errors.New("checkin: a setting is out of range")
	errBadOverride = errors.New("checkin: unknown override")
)

// action is what a Change does. The numbers are part of its encoding.
type action uint8

const (
	actionSign      action = 1
	actionUnsign    action = 2
	actionMakeUp    action = 3
	actionExcuse    action = 4
	actionForget    action = 5
	actionSignDays  action = 6
	actionConfigure action = 7
	actionHoliday   action = 8
	actionTrim      action = 9
)

// Change is one write to a board, with no clock, time zone or quota left to
// consult. It refers to the name that it was made with, and does not copy it.
// The zero value changes nothing.
type Change struct {
	action   action
	override Override
	period   Period
	user     []byte
	days     history
	settings *Settings
}

// Sign returns the change that checks a user in on a day. Applying it gives 1,
// or 0 if the user had checked in on that day already.
func Sign(user []byte, day Day) (Change, error) {
	return userChange(actionSign, user, day.Period())
}

// SignDays returns the change that does what [Sign] does for each of the days,
// which may be in any order. Applying it gives the number that were new.
func SignDays(user []byte, days []Day) (Change, error) {
	c, err := userChange(actionSignDays, user, All())
	if err != nil {
		return Change{}, err
	}
	if !slices.IsSorted(days) {
		days = slices.Sorted(slices.Values(days))
	}
	c.days = make(history, 0, 8)
	for _, day := range days {
		if !day.inRange() {
			return Change{}, outOfRange(day.String())
		}
		if len(c.days) == 0 || c.days[len(c.days)-1].block() != day.block() {
			c.days = append(c.days, emptyWord(day.block(), kindSigned))
		}
		c.days[len(c.days)-1] |= word(day.bit())
	}
	return c, nil
}

// MakeUp returns the change that marks a day as made up. Applying it gives 1,
// or 0 if the user had checked in on that day already.
func MakeUp(user []byte, day Day) (Change, error) {
	return userChange(actionMakeUp, user, day.Period())
}

// Excuse returns the change that excuses a user's unmarked days in a period of
// at most 366 days. Applying it gives their number.
func Excuse(user []byte, p Period) (Change, error) {
	if err := checkSpan(p); err != nil {
		return Change{}, err
	}
	return userChange(actionExcuse, user, p)
}

// Unsign returns the change that clears a user's marks in a period. Applying it
// gives the number of days cleared.
func Unsign(user []byte, p Period) (Change, error) {
	return userChange(actionUnsign, user, p)
}

// Forget returns the change that erases a user, name and all. Applying it gives
// 1, or 0 if there is no such user.
func Forget(user []byte) (Change, error) {
	return userChange(actionForget, user, All())
}

// Configure returns the change that replaces a board's settings. Applying it
// gives 1, or 0 if they are the same.
func Configure(s Settings) (Change, error) {
	if !s.valid() {
		return Change{}, errBadSettings
	}
	return Change{action: actionConfigure, settings: &s}, nil
}

// Holiday returns the change that overrides the weekend in a period of at most
// 366 days. Applying it gives the number of days whose override changed.
func Holiday(p Period, o Override) (Change, error) {
	if o > NoOverride {
		return Change{}, errBadOverride
	}
	if err := checkSpan(p); err != nil {
		return Change{}, err
	}
	return Change{action: actionHoliday, override: o}.over(p)
}

// Trim returns the change that clears every user's marks before a day. Applying
// it gives the number of marks cleared, excused days included.
func Trim(day Day) (Change, error) {
	return Change{action: actionTrim}.over(day.Period())
}

func checkSpan(p Period) error {
	if held := p.clipped(); !held.empty() && held.Last-held.First >= maxSpan {
		return fmt.Errorf("period %s has %d days; at most %d fit in one call", held, held.Last-held.First+1, maxSpan)
	}
	return nil
}

func userChange(a action, user []byte, p Period) (Change, error) {
	if err := CheckName(user); err != nil {
		return Change{}, err
	}
	return Change{action: a, user: user}.over(p)
}

// over returns c with the part of a period that a board can hold.
func (c Change) over(p Period) (Change, error) {
	if p.empty() {
		return Change{}, fmt.Errorf("range %s is reversed", p)
	}
	if c.period = (Period{First: p.First, Last: p.Last}).clipped(); c.period.empty() {
		return Change{}, outOfRange(p.String())
	}
	return c, nil
}

// Encode appends the change to dst.
func (c Change) Encode(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(c.action))
	dst = binary.AppendUvarint(dst, uint64(c.period.First))
	dst = binary.AppendUvarint(dst, uint64(c.period.Last-c.period.First))
	dst = wire.AppendBytes(dst, c.user)
	switch c.action {
	case actionSignDays:
		return c.days.encode(dst)
	case actionConfigure:
		return c.settings.encode(dst)
	case actionHoliday:
		return binary.AppendUvarint(dst, uint64(c.override))
	default:
		return dst
	}
}

// DecodeChange is the inverse of [Change.Encode]. The change refers to data.
func DecodeChange(data []byte) (c Change, err error) {
	r := wire.NewReader(data)
	a, first := action(r.Number(math.MaxUint8)), readDay(&r)
	p, user := Period{First: first, Last: first + readDay(&r)}, r.Bytes()
	switch a {
	case actionSign, actionMakeUp:
		c, err = userChange(a, user, first.Period())
	case actionUnsign:
		c, err = Unsign(user, p)
	case actionExcuse:
		c, err = Excuse(user, p)
	case actionForget:
		c, err = Forget(user)
	case actionSignDays:
		c, err = SignDays(user, nil)
		c.days = readHistory(&r, kindSigned)
	case actionConfigure:
		c, err = Configure(readSettings(&r))
	case actionHoliday:
		c, err = Holiday(p, Override(r.Number(math.MaxUint8)))
	case actionTrim:
		c, err = Trim(first)
	default:
		err = errBadChange
	}
	if err != nil || r.End() != nil || c.period != p || len(c.user) != len(user) {
		return Change{}, errBadChange
	}
	return c, nil
}
