package boardcsv

import (
	"slices"
	"strings"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

// A mark is a day, which needs 16 bits, above one bit that says it is made up.
type mark uint32

func (m mark) day() checkin.Day { return checkin.Day(m >> 1) }
func (m mark) madeUp() bool     { return m&1 != 0 }

// batch groups rows by user, in the order in which the users first appear.
type batch struct {
	numbers   map[string]uint32
	names     []string
	nameBytes int
	rows      []numberedMark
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
	// In a file by user it is the last row's again; in one by date, often the next after that.
	if len(b.rows) > 0 {
		last := int(b.rows[len(b.rows)-1].user)
		if i := slices.Index(b.names[last:min(last+2, len(b.names))], name); i >= 0 {
			return uint32(last + i)
		}
	}
	number, known := b.numbers[name]
	if !known {
		number, name = uint32(len(b.names)), strings.Clone(name) // Let go of the rest of its row.
		b.numbers[name], b.names, b.nameBytes = number, append(b.names, name), b.nameBytes+len(name)
	}
	return number
}

// drain empties the batch. It gives each user's days once and ascending, and a day
// that came both ways as signed.
func (b *batch) drain(visit func(History) error) error {
	ends := make([]uint32, len(b.names)+1)
	for _, row := range b.rows {
		ends[row.user+1]++
	}
	for user := range b.names {
		ends[user+1] += ends[user]
	}
	marks := make([]mark, len(b.rows))
	for _, row := range b.rows {
		marks[ends[row.user]] = row.mark
		ends[row.user]++
	}
	var h History
	start := uint32(0)
	for user, name := range b.names {
		h.fill(name, marks[start:ends[user]])
		if err := visit(h); err != nil {
			return err
		}
		start = ends[user]
	}
	clear(b.numbers)
	b.names, b.nameBytes, b.rows = b.names[:0], 0, b.rows[:0]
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
