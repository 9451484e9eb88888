package checkin

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

var errBadChange = errors.New("checkin: damaged change")

// action is what a Change does. The numbers are part of its encoding.
type action uint8

const (
	actionSign   action = 1
	actionUnsign action = 2
)

// Change is one write to a board, with no clock or time zone left to consult.
// It refers to the name that it was made with, and does not copy it. The zero
// value changes nothing.
type Change struct {
	action action
	period Period
	user   []byte
}

// Sign returns the change that checks a user in on a day. Applying it gives 1,
// or 0 if the user had checked in on that day already.
func Sign(user []byte, day Day) (Change, error) {
	return newChange(actionSign, user, day.Period())
}

// Unsign returns the change that clears a user's marks in a period. Applying it
// gives the number of days cleared.
func Unsign(user []byte, p Period) (Change, error) {
	return newChange(actionUnsign, user, p)
}

func newChange(a action, user []byte, p Period) (Change, error) {
	if err := CheckName(user); err != nil {
		return Change{}, err
	}
	if p.empty() {
		return Change{}, fmt.Errorf("range %s is reversed", p)
	}
	held := Period{First: p.First, Last: p.Last}.clipped()
	if held.empty() {
		return Change{}, outOfRange(p.String())
	}
	return Change{action: a, period: held, user: user}, nil
}

// Encode appends the change to dst.
func (c Change) Encode(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(c.action))
	dst = binary.AppendUvarint(dst, uint64(c.period.First))
	dst = binary.AppendUvarint(dst, uint64(c.period.Last-c.period.First))
	return appendSized(dst, c.user)
}

// DecodeChange is the inverse of [Change.Encode]. The change refers to data.
func DecodeChange(data []byte) (Change, error) {
	r := reader{rest: data}
	a, first := action(r.number(math.MaxUint8)), r.day()
	last, user := first+r.day(), r.sized()
	known := a == actionSign && first == last || a == actionUnsign
	if !r.finished() || !known || last > MaxDay {
		return Change{}, errBadChange
	}
	return newChange(a, user, Period{First: first, Last: last})
}
