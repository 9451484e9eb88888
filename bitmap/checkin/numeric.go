package checkin

import (
	"bytes"
	"fmt"
	"slices"
	"time"
)

// field is a number in a written date, and what follows it up to the next.
type field struct {
	value, digits int
	suffix        []byte
}

func (f field) endsIn(suffixes ...string) bool {
	return slices.Contains(suffixes, string(f.suffix))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func cutField(text []byte) (f field, rest []byte) {
	for ; f.digits < len(text) && isDigit(text[f.digits]); f.digits++ {
		f.value = f.value*10 + int(text[f.digits]-'0')
	}
	end := f.digits
	for end < len(text) && !isDigit(text[end]) {
		end++
	}
	f.suffix = bytes.TrimSpace(text[f.digits:end])
	return f, text[end:]
}

// parseNumeric reads a date, week, month or year that starts with a digit.
// known is false if text has the shape of none of them.
func parseNumeric(text []byte) (p Period, known bool, err error) {
	if year, month, day, ok := cutISODate(text); ok {
		p, err = calendarDay(text, year, month, day)
		return p, true, err
	}
	a, rest := cutField(text)
	b, rest := cutField(rest)
	c, rest := cutField(rest)
	switch {
	case len(rest) > 0:
		return p, false, nil
	case b.digits == 0:
		return parseCompact(text, a)
	case a.digits <= 2 && (c.digits > 0 || b.digits == 4):
		err = fmt.Errorf("%s is ambiguous; write the year first and in full, like %s", quote(text), sampleDate)
	case a.digits != 4 || b.digits > 2 || c.digits > 2:
		return p, false, nil
	case c.digits > 0 && separatesDate(a, b, c):
		p, err = calendarDay(text, a.value, b.value, c.value)
	case c.digits == 0 && separatesMonth(a, b):
		p, err = calendarMonth(text, a.value, b.value)
	case c.digits == 0 && a.endsIn("-W", "-w", "W", "w") && b.endsIn(""):
		p, err = isoWeek(text, a.value, b.value)
	default:
		return p, false, nil
	}
	return p, true, err
}

// cutISODate is the quick way for YYYY-MM-DD, which is what programs send.
func cutISODate(text []byte) (year, month, day int, ok bool) {
	if len(text) != len(sampleDate) || text[4] != '-' || text[7] != '-' {
		return 0, 0, 0, false
	}
	n := 0
	for _, at := range [...]int{0, 1, 2, 3, 5, 6, 8, 9} {
		if !isDigit(text[at]) {
			return 0, 0, 0, false
		}
		n = n*10 + int(text[at]-'0')
	}
	return n / 10000, n / 100 % 100, n % 100, true
}

func separatesDate(year, month, day field) bool {
	return year.endsIn("-", "/", ".", ":") && bytes.Equal(year.suffix, month.suffix) && day.endsIn("") ||
		year.endsIn("年") && month.endsIn("月") && day.endsIn("日", "号", "")
}

func separatesMonth(year, month field) bool {
	return year.endsIn("-", "/", ".", ":") && month.endsIn("") || year.endsIn("年") && month.endsIn("月")
}

// parseCompact reads YYYY, YYYYMM or YYYYMMDD.
func parseCompact(text []byte, f field) (p Period, known bool, err error) {
	switch {
	case f.digits == 4 && f.endsIn("", "年"):
		p = Date(f.value, time.January, 1).Year()
	case f.digits == 6 && f.endsIn(""):
		p, err = calendarMonth(text, f.value/100, f.value%100)
	case f.digits == 8 && f.endsIn(""):
		p, err = calendarDay(text, f.value/10000, f.value/100%100, f.value%100)
	default:
		return p, false, nil
	}
	return p, true, err
}

func calendarMonth(text []byte, year, month int) (Period, error) {
	if year < minYear || year > maxYear {
		return Period{}, outOfRange(quote(text))
	}
	if month < 1 || month > 12 {
		return Period{}, fmt.Errorf("%s is no date: there is no month %d; write year, month and day, like %s",
			quote(text), month, sampleDate)
	}
	return Period{First: Date(year, time.Month(month), 1), Last: Date(year, time.Month(month+1), 0)}, nil
}

func calendarDay(text []byte, year, month, day int) (Period, error) {
	if minYear <= year && year <= maxYear && 1 <= month && month <= 12 && 1 <= day && day <= 28 {
		return Date(year, time.Month(month), day).Period(), nil // Every month has it.
	}
	p, err := calendarMonth(text, year, month)
	if err != nil {
		return Period{}, err
	}
	d := p.First + Day(day-1)
	if d < p.First || d > p.Last {
		return Period{}, fmt.Errorf("%s is no date: that month runs from %s to %s", quote(text), p.First, p.Last)
	}
	return d.Period(), nil
}

func isoWeek(text []byte, year, week int) (Period, error) {
	if year < minYear || year > maxYear {
		return Period{}, outOfRange(quote(text))
	}
	// January 4 is always in a year's first week, and December 28 in its last.
	monday := Date(year, time.January, 4).Week().First
	weeks := int(Date(year, time.December, 28)-monday)/7 + 1
	if week < 1 || week > weeks {
		return Period{}, fmt.Errorf("%s is no week: that year runs from %d-W01 to %d-W%d", quote(text), year, year, weeks)
	}
	return (monday + Day(week-1)*7).Week(), nil
}
