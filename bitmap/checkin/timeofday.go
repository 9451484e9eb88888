package checkin

import "bytes"

// timeOfDay is the end of a stamp. Days begin on a whole minute, so it keeps no seconds.
type timeOfDay struct {
	minutes   int // after midnight
	offset    int // in minutes east of UTC
	hasOffset bool
}

// cutTimeOfDay splits a stamp before an hour and its colon.
func cutTimeOfDay(text []byte) (date, clock []byte) {
	for colon, c := range text {
		if c != ':' {
			continue
		}
		hour := colon
		for hour > 0 && isDigit(text[hour-1]) {
			hour--
		}
		if hour > 0 && hour < colon && (text[hour-1] == ' ' || text[hour-1]|0x20 == 't') {
			return bytes.TrimRight(text[:hour-1], ", "), text[hour:]
		}
	}
	return text, nil
}

// parseTimeOfDay reads h:mm[:ss[.fraction]] [AM|PM] [Z|UTC|GMT] [±hh[[:]mm] [name]].
func parseTimeOfDay(text []byte) (at timeOfDay, ok bool) {
	s := scanner{text}
	hour, hourDigits := s.number()
	s.take(":")
	minute, minuteDigits := s.number()
	if s.take(":") {
		if second, digits := s.number(); digits != 2 || second > 60 {
			return at, false
		}
		if s.take(".") || s.take(",") {
			s.number()
		}
	}
	if s.take("AM") {
		hour %= 12
	} else if s.take("PM") {
		hour = hour%12 + 12
	}
	if hourDigits > 2 || hour > 23 || minuteDigits != 2 || minute > 59 {
		return at, false
	}
	at.minutes, at.hasOffset = hour*60+minute, s.take("Z") || s.take("UTC") || s.take("GMT")
	if len(s.rest) == 0 {
		return at, true
	}
	at.offset, at.hasOffset = s.offset()
	return at, at.hasOffset
}

type scanner struct{ rest []byte }

// take passes spaces and then word, in any letter case, if they come next.
func (s *scanner) take(word string) bool {
	rest := bytes.TrimSpace(s.rest)
	found := len(rest) >= len(word) && bytes.EqualFold(rest[:len(word)], []byte(word))
	if found {
		s.rest = rest[len(word):]
	}
	return found
}

func (s *scanner) number() (value, digits int) {
	f, _ := cutField(s.rest)
	s.rest = s.rest[f.digits:]
	return f.value, f.digits
}

// offset reads all that is left. The zone's name may follow after a space.
func (s *scanner) offset() (minutes int, ok bool) {
	sign := 1
	if s.take("-") {
		sign = -1
	} else if !s.take("+") {
		return 0, false
	}
	hours, digits := s.number()
	switch {
	case digits == 4:
		hours, minutes = hours/100, hours%100
	case digits != 1 && digits != 2:
		return 0, false
	case s.take(":"):
		if minutes, digits = s.number(); digits != 2 {
			return 0, false
		}
	}
	return sign * (hours*60 + minutes), hours < 24 && minutes < 60 && (len(s.rest) == 0 || s.rest[0] == ' ')
}
