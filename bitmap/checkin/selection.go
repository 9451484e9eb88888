package checkin

import (
	"encoding/binary"
	"errors"

	"github.com/bitroll/bitroll/internal/wire"
)

var errBadSelection = errors.New("checkin: damaged selection")

// match is what a Selection asks of a user. The numbers are part of its encoding.
type match uint8

const (
	matchNobody match = iota
	matchAny
	matchEvery
	matchNew
)

// Selection describes users by the days on which they signed; made-up and
// excused days do not count. It has no clock or time zone left to consult. The
// zero value selects nobody.
type Selection struct {
	match          match
	period, except Period
}

// SignedAny selects the users who signed on any day of a period.
func SignedAny(p Period) Selection { return newSelection(matchAny, p) }

// SignedEvery selects the users who signed on every working day of a period up
// to today: nobody, if it has no such day.
func SignedEvery(p Period, today Day) Selection {
	p.Last = min(p.Last, today)
	return newSelection(matchEvery, p)
}

// SignedFirst selects the users whose earliest signed day is in a period.
func SignedFirst(p Period) Selection { return newSelection(matchNew, p) }

func newSelection(m match, p Period) Selection {
	return Selection{match: m, period: p.normalized(), except: noDays()}
}

// Except returns the selection less the users who signed in a period, which
// replaces that of an earlier Except.
func (s Selection) Except(p Period) Selection {
	s.except = p.normalized()
	return s
}

func noDays() Period { return Period{First: MinDay + 1, Last: MinDay} }

// normalized returns the same days as p, with both ends in range even if there are none.
func (p Period) normalized() Period {
	if p = p.clipped(); p.empty() {
		return noDays()
	}
	return Period{First: p.First, Last: p.Last}
}

// Encode appends the selection to dst.
func (s Selection) Encode(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(s.match))
	for _, day := range [...]Day{s.period.First, s.period.Last, s.except.First, s.except.Last} {
		dst = binary.AppendUvarint(dst, uint64(day))
	}
	return dst
}

// DecodeSelection is the inverse of [Selection.Encode].
func DecodeSelection(data []byte) (Selection, error) {
	r := wire.NewReader(data)
	s := Selection{
		match:  match(r.Number(uint64(matchNew))),
		period: Period{First: readDay(&r), Last: readDay(&r)},
		except: Period{First: readDay(&r), Last: readDay(&r)},
	}
	if r.End() != nil {
		return Selection{}, errBadSelection
	}
	return s, nil
}
