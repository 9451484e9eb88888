package checkin

// maxPageMarks ends a page of records early, as one user may have 47,482 marks.
const maxPageMarks = 1 << 16

// Record is all that a board knows of one user. Each list of days ascends.
type Record struct {
	User                    string
	Signed, MadeUp, Excused []Day
}

// Records returns up to count users in joining order, whatever their marks, and
// the cursor of the next page. Cursors work as in [Board.Scan].
func (b *Board) Records(cursor uint64, count int) (records []Record, next uint64) {
	if b == nil {
		return nil, 0
	}
	var days []Day // One array serves many lists.
	for number := cursor; number < uint64(b.joined); number++ {
		if len(records) >= max(count, 1) || len(days) >= maxPageMarks || number-cursor >= minScan {
			return records, number
		}
		p, slot := b.page(int(number/pageUsers)), int(number%pageUsers)
		if len(p.name(slot)) == 0 {
			continue
		}
		list := func(k kind) []Day {
			start := len(days)
			days = p.history(slot).appendDays(days, k)
			return days[start:len(days):len(days)]
		}
		records = append(records, Record{string(p.name(slot)), list(kindSigned), list(kindMadeUp), list(kindExcused)})
	}
	return records, 0
}

func (h history) appendDays(dst []Day, k kind) []Day {
	for _, w := range h {
		if w.kind() == k {
			for day := range w.each {
				dst = append(dst, day)
			}
		}
	}
	return dst
}
