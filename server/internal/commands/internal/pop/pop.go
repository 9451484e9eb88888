// Package pop reads the arguments that the commands which pop from lists, sets and
// sorted sets have in common.
package pop

import (
	"math"
	"time"

	"github.com/bitroll/bitroll/server/internal/double"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage/value"
)

const (
	errCount     engine.Error = "ERR value is out of range, must be positive"
	errKeyCount  engine.Error = "ERR numkeys should be greater than 0"
	errMostCount engine.Error = "ERR count should be greater than 0"
	errTimeout   engine.Error = "ERR timeout is not a float or out of range"
)

// ParseCount reads how many elements to pop.
func ParseCount(arg []byte) (int, error) {
	if n, ok := resp.ParseInt(arg); ok && n >= 0 {
		return int(min(n, math.MaxInt)), nil
	}
	return 0, errCount
}

// ParseEnd reports whether arg is the keyword of the last end, rather than of the first.
func ParseEnd(arg []byte, first, last string) (isLast bool, err error) {
	if isLast = engine.Is(arg, last); !isLast && !engine.Is(arg, first) {
		return false, engine.ErrSyntax
	}
	return isLast, nil
}

// Ranks returns the range of up to count elements at one end.
func Ranks(length, count int, last bool) (from, to int) {
	if count = min(count, length); last {
		return length - count, length
	}
	return 0, count
}

// ParseTimeout reads seconds, of which 0 means for ever.
func ParseTimeout(arg []byte) (time.Duration, error) {
	seconds, ok := double.Parse(arg)
	switch millis := math.Ceil(seconds * 1000); {
	case !ok:
		return 0, errTimeout
	case millis >= math.MaxInt64:
		return 0, engine.ErrTimeoutRange
	default:
		return engine.Timeout(int64(max(millis, -1)))
	}
}

// Await is [engine.Call.Await] for keys that are followed by a timeout.
func Await(c *engine.Call, keys [][]byte, timeout []byte, kind value.Kind) (*value.Key, error) {
	duration, err := ParseTimeout(timeout)
	if err != nil {
		return nil, err
	}
	return c.Await(keys, kind, duration)
}

// Multi is the arguments of LMPOP, ZMPOP and their blocking forms.
type Multi struct {
	Key   *value.Key // the first that has a value, or nil
	Last  bool
	Count int
}

// FindMulti reads the arguments and finds the key. The blocking forms have a timeout first.
func FindMulti(c *engine.Call, args [][]byte, blocks bool, kind value.Kind, first, last string) (m Multi, err error) {
	var timeout []byte
	if blocks {
		timeout, args = args[0], args[1:]
	}
	n, ok := resp.ParseInt(args[0])
	if !ok || n < 1 {
		return m, errKeyCount
	} else if n >= int64(len(args)-1) {
		return m, engine.ErrSyntax
	}
	keys, rest := args[1:1+n], args[1+n:]
	if err := m.parse(rest, first, last); err != nil {
		return m, err
	}
	if blocks {
		m.Key, err = Await(c, keys, timeout, kind)
		return m, err
	}
	for _, name := range keys {
		if k := c.Tx.Key(name); k.Exists() {
			m.Key = k
			return m, k.Expect(kind)
		}
	}
	return m, nil
}

func (m *Multi) parse(args [][]byte, first, last string) (err error) {
	if m.Last, err = ParseEnd(args[0], first, last); err != nil {
		return err
	}
	if m.Count, args = 1, args[1:]; len(args) >= 2 && engine.Is(args[0], "COUNT") {
		if m.Count, _ = ParseCount(args[1]); m.Count == 0 {
			return errMostCount
		}
		args = args[2:]
	}
	if len(args) > 0 {
		return engine.ErrSyntax
	}
	return nil
}

// ReplyKey starts an array with the name of the key that a pop has found, and more
// replies. If there is none, it replies so and returns false.
func ReplyKey(c *engine.Call, k *value.Key, more int) (found bool) {
	if k == nil {
		c.Reply.NullArray()
		return false
	}
	c.Reply.Array(1 + more)
	c.Reply.Bulk(k.Name())
	return true
}
