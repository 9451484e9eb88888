package boardcsv

import (
	"hash/maphash"
	"slices"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

// A mark is a day, which needs 16 bits, above one bit that says it is made up.
type mark uint32

func (m mark) day() checkin.Day { return checkin.Day(m >> 1) }
func (m mark) madeUp() bool     { return m&1 != 0 }

// The limits of a batch, which bound an import's memory.
const (
	batchRows      = 1 << 22
	batchUsers     = 1 << 20
	batchNameBytes = 32 << 20
)

// batch groups rows by user, in the order in which the users first appear. It has
// no map of strings, as the collector would spend a quarter of an import on that.
type batch struct {
	maxRows int
	rows    []numberedMark
	names   []byte
	starts  []uint32 // of each user's name, and of the next to come
	slots   []uint32 // an open-addressed index of user numbers plus one, at most half full
	seed    maphash.Seed
}

func newBatch(maxRows int) batch {
	return batch{maxRows: maxRows, starts: []uint32{0}, slots: make([]uint32, 2*min(maxRows, batchUsers)), seed: maphash.MakeSeed()}
}

func (b *batch) users() int              { return len(b.starts) - 1 }
func (b *batch) name(user uint32) []byte { return b.names[b.starts[user]:b.starts[user+1]] }

func (b *batch) isFull() bool {
	return len(b.rows) >= b.maxRows || b.users() >= batchUsers || len(b.names) >= batchNameBytes
}

type numberedMark struct {
	user uint32
	mark mark
}

func (b *batch) add(row Row) {
	m := mark(row.Day) << 1
	if row.MadeUp {
		m |= 1
	}
	b.rows = append(b.rows, numberedMark{b.number(row.User), m})
}

func (b *batch) number(name string) uint32 {
	for i := maphash.String(b.seed, name); ; i++ {
		slot := &b.slots[i%uint64(len(b.slots))]
		if *slot == 0 {
			b.names = append(b.names, name...)
			b.starts = append(b.starts, uint32(len(b.names)))
			*slot = uint32(b.users())
		}
		if user := *slot - 1; string(b.name(user)) == name {
			return user
		}
	}
}

// drain empties the batch. It gives each user's days once and ascending, and a day
// that came both ways as signed.
func (b *batch) drain(visit func(History) error) error {
	ends := make([]uint32, b.users()+1)
	for _, row := range b.rows {
		ends[row.user+1]++
	}
	for user := range b.users() {
		ends[user+1] += ends[user]
	}
	marks := make([]mark, len(b.rows))
	for _, row := range b.rows {
		marks[ends[row.user]] = row.mark
		ends[row.user]++
	}
	var h History
	start := uint32(0)
	for user := range uint32(b.users()) {
		h.fill(string(b.name(user)), marks[start:ends[user]])
		if err := visit(h); err != nil {
			return err
		}
		start = ends[user]
	}
	clear(b.slots)
	b.names, b.starts, b.rows = b.names[:0], b.starts[:1], b.rows[:0]
	return nil
}

func (h *History) fill(user string, marks []mark) {
	h.User, h.Signed, h.MadeUp = user, h.Signed[:0], h.MadeUp[:0]
	slices.Sort(marks)
	for i, m := range marks {
		switch {
		case i > 0 && marks[i-1].day() == m.day():
		case m.madeUp():
			h.MadeUp = append(h.MadeUp, m.day())
		default:
			h.Signed = append(h.Signed, m.day())
		}
	}
}
