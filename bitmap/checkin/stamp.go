package checkin

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// ErrAmbiguous is the refusal of a date like 05/10/2024 that comes with no [Order].
var ErrAmbiguous = errors.New("is ambiguous")

// Order is the order of the numbers in a date that does not start with a whole year.
type Order uint8

// The orders.
const (
	UnknownOrder Order = iota
	DayFirst
	MonthFirst
	YearFirst
)

// Notation is what a table's stamps leave unsaid.
type Notation struct {
	Order Order
	Zone  *time.Location // of times without an offset; if nil, their date counts as written
}

// ParseStamp reads a day as databases and spreadsheets write it: a date in one of
// the numeric spellings of [Clock.ParseDate], with a month's English name, or with
// the year last, then perhaps a time of day and an offset; or a Unix time in seconds
// or milliseconds. isInstant says that the day depends on the clock's zone.
func (c Clock) ParseStamp(text []byte, n Notation) (day Day, isInstant bool, err error) {
	if text = bytes.TrimSpace(text); len(text) == 0 || len(text) > maxSpelling {
		return 0, false, notAStamp(text)
	}
	if instant, ok := unixTime(text); ok {
		return c.dayOfStamp(text, instant)
	}
	date, clock := cutTimeOfDay(text)
	if day, err = parseStampDate(date, n.Order); err != nil || len(clock) == 0 {
		return day, false, err
	}
	at, ok := parseTimeOfDay(clock)
	switch {
	case !ok:
		return 0, false, fmt.Errorf("%s has no time of day or offset that is known; write it like %s", quote(text), sampleInstant)
	case at.hasOffset:
		return c.dayOfStamp(text, time.Unix(int64(day)*secondsPerDay+int64(at.minutes-at.offset)*60, 0))
	case n.Zone != nil:
		year, month, day := day.Date()
		return c.dayOfStamp(text, time.Date(year, month, day, 0, at.minutes, 0, 0, n.Zone))
	}
	return day, false, nil
}

func (c Clock) dayOfStamp(text []byte, instant time.Time) (day Day, isInstant bool, err error) {
	if day = c.dayOf(instant); !day.inRange() {
		return 0, false, outOfRange(quote(text))
	}
	return day, true, nil
}

func notAStamp(text []byte) error {
	return fmt.Errorf("%s is not a date; write it like %s", quote(text), sampleDate)
}

// unixTime takes only the lengths that no compact date has.
func unixTime(text []byte) (instant time.Time, ok bool) {
	switch f, _ := cutField(text); {
	case f.digits != len(text):
	case f.digits == 10:
		return time.Unix(int64(f.value), 0), true
	case f.digits == 13:
		return time.UnixMilli(int64(f.value)), true
	}
	return instant, false
}

func parseStampDate(text []byte, order Order) (Day, error) {
	if first, _ := cutField(text); first.digits > 2 {
		if p, known, err := parseNumeric(text); err != nil || known && p.First == p.Last {
			return p.First, err
		}
		if first.digits == 5 && (len(text) == 5 || text[5] == '.' || text[5] == ',') {
			return 0, fmt.Errorf("%s looks like a spreadsheet's day number, which has two meanings; format it as a date", quote(text))
		}
	}
	var buffer [3]field
	numbers, month, ok := splitDate(buffer[:0], text)
	switch {
	case ok && month == 0 && len(numbers) == 3:
		return orderedDay(text, numbers[0], numbers[1], numbers[2], order)
	case ok && month != 0 && len(numbers) == 2:
		return dayOfMonth(text, numbers[0], numbers[1], month, order)
	}
	return 0, notAStamp(text)
}

// splitDate appends a date's numbers to dst, and returns the month that it names, if any.
func splitDate(dst []field, text []byte) (numbers []field, month int, ok bool) {
	for len(text) > 0 {
		var f field
		if f, text = cutField(text); f.digits > 0 {
			dst = append(dst, f)
		}
		for word := range bytes.FieldsFuncSeq(f.suffix, func(r rune) bool { return strings.ContainsRune(" ,./-", r) }) {
			if named := slices.IndexFunc(monthNames[:], abbreviatedBy(word)); named >= 0 && month == 0 {
				month = named + 1
			} else if !slices.ContainsFunc(idleWords[:], abbreviatedBy(word)) {
				return nil, 0, false
			}
		}
	}
	return dst, month, true
}

var (
	monthNames = [...]string{
		"January", "February", "March", "April", "May", "June",
		"July", "August", "September", "October", "November", "December",
	}
	// idleWords add nothing to a date.
	idleWords = [...]string{
		"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday", "st", "nd", "rd", "th", "at",
	}
)

// abbreviatedBy matches the names of which word is all, or three letters or more.
func abbreviatedBy(word []byte) func(name string) bool {
	return func(name string) bool {
		return min(3, len(name)) <= len(word) && len(word) <= len(name) && strings.EqualFold(string(word), name[:len(word)])
	}
}

func orderedDay(text []byte, a, b, c field, order Order) (Day, error) {
	if order == UnknownOrder && c.digits == 4 {
		if a.value > 12 || a.value == b.value {
			order = DayFirst
		} else if b.value > 12 {
			order = MonthFirst
		}
	}
	switch {
	case a.digits == 4 || order == YearFirst:
		return stampDay(text, a, b.value, c)
	case order == DayFirst:
		return stampDay(text, c, b.value, a)
	case order == MonthFirst:
		return stampDay(text, c, a.value, b)
	}
	return 0, fmt.Errorf("%s %w", quote(text), ErrAmbiguous)
}

func dayOfMonth(text []byte, a, b field, month int, order Order) (Day, error) {
	switch {
	case a.digits == 4 || b.digits != 4 && order == YearFirst:
		return stampDay(text, a, month, b)
	case b.digits == 4 || order != UnknownOrder:
		return stampDay(text, b, month, a)
	}
	return 0, fmt.Errorf("%s %w", quote(text), ErrAmbiguous)
}

func stampDay(text []byte, year field, month int, day field) (Day, error) {
	switch {
	case day.digits > 2 || year.digits != 2 && year.digits != 4:
		return 0, notAStamp(text)
	case year.digits == 2:
		year.value = minYear + (year.value+100-minYear%100)%100
	}
	p, err := calendarDay(text, year.value, month, day.value)
	return p.First, err
}
