// Package draw picks the random elements of HRANDFIELD and ZRANDMEMBER.
package draw

import (
	"math"
	"math/rand/v2"

	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/server/internal/engine"
)

const (
	errRange   engine.Error = "ERR value is out of range"
	errRepeats engine.Error = "ERR this negative count would reply with more than 512 MB; ask for fewer elements"

	maxRepeats = 512 << 20 / len("$0\r\n\r\n")
)

// A Request is the arguments after the key.
type Request struct {
	count    int64 // negative if elements may repeat
	single   bool
	detailed bool
}

// Parse reads an optional count, and after it the keyword that asks for details.
func Parse(args [][]byte, keyword string) (r Request, err error) {
	if len(args) == 0 {
		return Request{count: 1, single: true}, nil
	}
	r.count, err = engine.ParseSymmetric(args[0])
	switch r.detailed = len(args) > 1; {
	case err != nil:
		return r, err
	case len(args) > 2 || r.detailed && !engine.Is(args[1], keyword):
		return r, engine.ErrSyntax
	case r.detailed && max(r.count, -r.count) > math.MaxInt64/2:
		return r, errRange
	}
	return r, nil
}

// Reply picks among length elements. write replies with the one of a rank, and also
// with its detail if asked.
func (r Request) Reply(c *engine.Call, length int, write func(rank int, detailed bool)) error {
	n := int(min(r.count, int64(length)))
	switch {
	case length == 0 && r.single:
		c.Reply.Null()
		return nil
	case length == 0:
		n = 0
	case r.count < -int64(maxRepeats):
		return errRepeats
	case r.count < 0:
		n = int(-r.count)
	}
	if !r.single {
		c.Reply.Elements(n, r.detailed)
	}
	visit := func(rank int) {
		c.Reply.Element(r.detailed)
		write(rank, r.detailed)
	}
	if r.count >= 0 {
		set.DrawRanks(length, n, visit)
	}
	for i := 0; r.count < 0 && i < n && !c.Reply.Full(); i++ {
		visit(rand.IntN(length))
	}
	return nil
}
