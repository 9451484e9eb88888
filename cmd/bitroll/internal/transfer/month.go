package transfer

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/phrase"
)

// monthBytes hold any month, whichever bit its first day has.
const monthBytes = 4

// month is a key that fits the template.
type month struct {
	monthKey
	key    string
	bits   uint32 // Redis's bit 0 is the lowest
	long   bool   // it has more than monthBytes
	beyond int64  // set bits after those
	days   uint32 // the check-ins, day 1 lowest
}

func (m *month) String() string {
	text := fmt.Appendf(nil, "user %q, %d-%02d, days [", m.user, m.year, m.month)
	for days := m.days; days != 0; days &= days - 1 {
		text = append(strconv.AppendInt(text, int64(bits.TrailingZeros32(days)+1), 10), ' ')
	}
	return strings.TrimSuffix(string(text), " ") + "]"
}

// readMonths reads the keys that are monthly bitmaps, and reports the others.
func (f *folding) readMonths(ctx context.Context, s *side, keys []string) ([]*month, error) {
	named, fitting := make([]monthKey, 0, len(keys)), keys[:0]
	for _, key := range keys {
		if k, ok := f.Template.match(key); ok {
			named, fitting = append(named, k), append(fitting, key)
		} else {
			f.report.note(misfit, s, key, "")
		}
	}
	prefixes := askPrefixes(ctx, fitting, monthBytes+1)
	if err := s.send(ctx, prefixes...); err != nil {
		return nil, err
	}
	months := make([]*month, 0, len(fitting))
	for i, key := range fitting {
		text, err := prefixes[i].(*redis.StringCmd).Result()
		if err != nil {
			f.report.note(notString, s, key, "")
			continue
		}
		var word [monthBytes]byte
		copy(word[:], text)
		months = append(months, &month{monthKey: named[i], key: key, bits: bits.Reverse32(binary.BigEndian.Uint32(word[:])), long: len(text) > monthBytes})
	}
	long := filter(months, func(m *month) bool { return m.long })
	counts, err := ask(ctx, s, long, func(m *month) *redis.IntCmd { return redis.NewIntCmd(ctx, "bitcount", m.key, monthBytes, -1) })
	for i, m := range long {
		m.beyond = counts[i].Val()
	}
	return months, err
}

// days returns the check-ins of a month, day 1 lowest, and reports its other bits.
func (f *folding) days(s *side, m *month, today checkin.Day) uint32 {
	first := m.firstDay()
	length := time.Date(m.year, time.Month(m.month)+1, 0, 0, 0, 0, 0, time.UTC).Day()
	inMonth := uint32(1<<length-1) << f.DayOneBit
	past := uint32(1<<min(max(int(today-first)+1, 0), length)-1) << f.DayOneBit
	if outside := m.bits &^ inMonth; outside != 0 || m.beyond > 0 {
		f.report.note(outsideMonth, s, m.key, describeBits(outside, m.beyond))
	}
	if future := m.bits & inMonth &^ past; future != 0 {
		f.report.note(inFuture, s, m.key, describeBits(future, 0))
	}
	return m.bits & past >> f.DayOneBit
}

func describeBits(set uint32, beyond int64) string {
	var words []string
	for ; set != 0; set &= set - 1 {
		words = append(words, fmt.Sprint("bit ", bits.TrailingZeros32(set)))
	}
	if beyond > 0 {
		words = append(words, phrase.Plural(beyond, "bit")+" past bit 31")
	}
	return strings.Join(words, ", ")
}
