package checkin

import (
	"bytes"
	"fmt"
	"strconv"
	"time"
)

const (
	sampleDate    = "2024-10-05"
	sampleInstant = "2024-10-05T08:30:00+08:00"

	dateHint   = "a date; write it like " + sampleDate + ", today or yesterday"
	periodHint = "a date or period; write it like " + sampleDate + ", 2024-10, 2024-W41, 2024, " +
		"2024-10-01..2024-10-07, today, week, month, year or all"

	// maxSpelling bounds a date, and how much of a bad one an error repeats.
	maxSpelling = 64
)

// ParseDate reads one day: 2024-10-05, 2024-10-5, 2024/10/05, 2024.10.05,
// 20241005, 2024年10月5日, today, yesterday, or an RFC 3339 instant, which is the
// date that the clock's zone had then. Letter case and surrounding spaces do
// not matter. An error names the cause and shows a right spelling.
func (c Clock) ParseDate(text []byte) (Day, error) {
	p, err := c.parseRange(text, dateHint)
	if err != nil {
		return 0, err
	}
	if p.First != p.Last {
		return 0, fmt.Errorf("%s is more than one day; write a date like %s", quote(text), p.First)
	}
	return p.First, nil
}

// ParsePeriod reads a date as [Clock.ParseDate] does, a month (2024-10,
// 2024/10, 2024:10, 202410, 2024年10月), a year (2024), an ISO week (2024-W41),
// the current week, month or year by that word, all, or a range A..B from the
// first day of A to the last day of B.
func (c Clock) ParsePeriod(text []byte) (Period, error) {
	return c.parseRange(text, periodHint)
}

func (c Clock) parseRange(text []byte, hint string) (Period, error) {
	from, to, isRange := bytes.Cut(text, []byte(".."))
	if !isRange {
		return c.parseTerm(text, hint)
	}
	from, to = bytes.TrimSpace(from), bytes.TrimSpace(to)
	if len(from) == 0 || len(to) == 0 {
		return Period{}, fmt.Errorf("range %s needs both ends; write it like 2024-10-01..today", quote(text))
	}
	start, err := c.parseTerm(from, hint)
	if err != nil {
		return Period{}, err
	}
	end, err := c.parseTerm(to, hint)
	if err != nil {
		return Period{}, err
	}
	if end.Last < start.First {
		return Period{}, fmt.Errorf("range %s is reversed; write the earlier end first, like %s",
			quote(text), Period{First: end.First, Last: start.Last})
	}
	return Period{First: start.First, Last: end.Last}, nil
}

// parseTerm reads any period but a range.
func (c Clock) parseTerm(text []byte, hint string) (Period, error) {
	text = bytes.TrimSpace(text)
	var (
		p     Period
		known bool
		err   error
	)
	switch {
	case len(text) == 0 || len(text) > maxSpelling:
	case !isDigit(text[0]):
		p, known = c.named(text)
	case hasTimeOfDay(text):
		p, err = c.parseInstant(text)
		known = true
	default:
		p, known, err = parseNumeric(text)
	}
	switch p = p.clipped(); {
	case err != nil:
		return Period{}, err
	case !known:
		return Period{}, fmt.Errorf("%s is not %s", quote(text), hint)
	case p.empty():
		return Period{}, outOfRange(quote(text))
	}
	return p, nil
}

func (c Clock) named(text []byte) (p Period, known bool) {
	is := func(word string) bool { return bytes.EqualFold(text, []byte(word)) }
	switch {
	case is("today"):
		return c.today.Period(), true
	case is("yesterday"):
		return (c.today - 1).Period(), true
	case is("week"):
		return c.today.Week(), true
	case is("month"):
		return c.today.Month(), true
	case is("year"):
		return c.today.Year(), true
	case is("all"):
		return All(), true
	}
	return Period{}, false
}

func hasTimeOfDay(text []byte) bool {
	const at = len(sampleDate)
	return len(text) > at+1 && text[4] == '-' && (text[at] == 'T' || text[at] == 't' || text[at] == ' ')
}

func (c Clock) parseInstant(text []byte) (Period, error) {
	// RFC 3339 allows a small t and z, a space for the T, and a leap second.
	// Package time takes none of them.
	var buffer [maxSpelling]byte
	strict := append(buffer[:0], text...)
	strict[len(sampleDate)] = 'T'
	if last := len(strict) - 1; strict[last] == 'z' {
		strict[last] = 'Z'
	}
	if seconds := strict[min(len(strict), len("2024-10-05T08:30")):]; bytes.HasPrefix(seconds, []byte(":60")) {
		copy(seconds, ":59")
	}
	var instant time.Time
	if instant.UnmarshalText(strict) != nil {
		return Period{}, fmt.Errorf("%s is not an instant, which takes a real date, a time with seconds, "+
			"and Z or an offset; write it like %s", quote(text), sampleInstant)
	}
	return c.dayOf(instant).Period(), nil
}

func quote(text []byte) string {
	if len(text) > maxSpelling {
		return strconv.Quote(string(text[:maxSpelling])) + "..."
	}
	return strconv.Quote(string(text))
}
