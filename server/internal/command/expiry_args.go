package command

import (
	"fmt"
	"math"
	"strings"
)

const (
	errExpireNX   replyError = "ERR NX and XX, GT or LT options at the same time are not compatible"
	errExpireGTLT replyError = "ERR GT and LT options at the same time are not compatible"
)

// Units of time, in the milliseconds that deadlines count.
const (
	millisecond = 1
	second      = 1000
)

// A timeScale says how to read a client's number as a deadline.
type timeScale struct {
	unit   int64
	origin int64 // in Unix milliseconds: now for a time to live, 0 for a timestamp
}

// unixMilli converts amount, unless the result overflows.
func (s timeScale) unixMilli(amount int64) (deadline int64, ok bool) {
	if amount > (math.MaxInt64-s.origin)/s.unit || amount < math.MinInt64/s.unit {
		return 0, false
	}
	return s.origin + amount*s.unit, true
}

// amount is the inverse of unixMilli, to the nearest unit.
func (s timeScale) amount(deadline int64) int64 {
	span := deadline - s.origin
	return span/s.unit + (span%s.unit+s.unit/2)/s.unit
}

func invalidExpireTime(name string) error {
	return fmt.Errorf("invalid expire time in '%s' command", name)
}

// An expiryCondition holds the options of the EXPIRE family.
type expiryCondition struct{ nx, xx, gt, lt bool }

func parseExpiryCondition(args [][]byte) (when expiryCondition, err error) {
	for _, arg := range args {
		switch {
		case is(arg, "NX"):
			when.nx = true
		case is(arg, "XX"):
			when.xx = true
		case is(arg, "GT"):
			when.gt = true
		case is(arg, "LT"):
			when.lt = true
		default:
			return when, replyError(strings.TrimRight("ERR Unsupported option "+string(excerpt(arg, len(arg))), "\r\n"))
		}
	}
	switch {
	case when.nx && (when.xx || when.gt || when.lt):
		return when, errExpireNX
	case when.gt && when.lt:
		return when, errExpireGTLT
	}
	return when, nil
}

// allows reports whether the deadline may change. No deadline, 0, is later than any other.
func (when expiryCondition) allows(current, proposed int64) bool {
	if current == 0 {
		return !when.xx && !when.gt
	}
	return !when.nx && (!when.gt || proposed > current) && (!when.lt || proposed < current)
}
