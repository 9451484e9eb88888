// Package ttl converts between a key's deadline and the four ways in which
// commands give it: in seconds or milliseconds, from now or from 1970.
package ttl

import (
	"fmt"
	"math"

	"github.com/bitroll/bitroll/server/internal/engine"
)

// Units of time, in the milliseconds that deadlines count.
const (
	Millisecond = 1
	Second      = 1000
)

// A Scale says how to read a client's number as a deadline.
type Scale struct {
	Unit   int64
	Origin int64 // in Unix milliseconds: now for a time to live, 0 for a timestamp
}

// UnixMilli converts amount, unless the result overflows.
func (s Scale) UnixMilli(amount int64) (deadline int64, ok bool) {
	if amount > (math.MaxInt64-s.Origin)/s.Unit || amount < math.MinInt64/s.Unit {
		return 0, false
	}
	return s.Origin + amount*s.Unit, true
}

// Amount is the inverse of UnixMilli, to the nearest unit.
func (s Scale) Amount(deadline int64) int64 {
	span := deadline - s.Origin
	return span/s.Unit + (span%s.Unit+s.Unit/2)/s.Unit
}

func InvalidExpireTime(name string) error {
	return fmt.Errorf("invalid expire time in '%s' command", name)
}

// ExpireAt sets a key's deadline, or deletes the key if that has come.
func ExpireAt(c *engine.Call, key []byte, deadline int64) {
	if deadline <= c.Tx.Now().UnixMilli() {
		c.Tx.Key(key).Delete()
	} else {
		c.Tx.Key(key).SetDeadline(deadline)
	}
}
