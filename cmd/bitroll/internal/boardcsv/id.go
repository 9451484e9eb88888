package boardcsv

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	// exactDigits is how many digits of a number a spreadsheet keeps.
	exactDigits = 15

	roundedHint  = "export the table again with the ids as text"
	verbatimHint = "give --verbatim if the ids are really so"
)

var (
	errMissing = errors.New("is empty or stands for a missing value")
	errNotText = errors.New("is not UTF-8; save the file as CSV in UTF-8, or " + verbatimHint)
	errControl = errors.New("holds a line break or another control character; look for a stray quote, or " + verbatimHint)
	errRounded = errors.New("was rounded by a spreadsheet; " + roundedHint + ", or " + verbatimHint)
	errDotted  = errors.New("may be text or a number with separators; save the ids without separators, or " + verbatimHint)

	// A hexadecimal id such as 12e45678 has neither a sign nor a point.
	exponent   = regexp.MustCompile(`^\d+([.,]\d+[eE][-+]?|[eE]\+)\d+$`)
	grouped    = regexp.MustCompile(`^([1-9]\d{0,2}(?:[,'’\pZ]\d{3})+)(?:[.,]00?)?$`)
	dotted     = regexp.MustCompile(`^([1-9]\d{0,2}(?:\.\d{3})+)(?:,00?)?$`)
	textInCell = regexp.MustCompile(`^="([^"]*)"$`)
)

// parseID undoes what a spreadsheet or a data frame does to an id, or refuses
// one that it has damaged. Where the decimal mark is a comma, points group digits.
func parseID(text string, decimalComma bool) (string, error) {
	switch text = strings.TrimSpace(text); {
	case isNumber(text):
		return text, nil
	case isMissing(text):
		return "", errMissing
	case strings.ContainsRune(text, utf8.RuneError): // It matches invalid bytes too.
		return "", errNotText
	case strings.ContainsFunc(text, func(r rune) bool { return r < ' ' }):
		return "", errControl
	case text[0] == '=':
		return textInCell.ReplaceAllString(text, "$1"), nil
	case len(text) > 1 && text[0] == '-' && isDigit(rune(text[1])):
		unsigned, err := parseID(text[1:], decimalComma)
		return "-" + unsigned, err
	case !isDigit(rune(text[0])) || strings.ContainsAny(text, "abcdfABCDF"):
		return text, nil
	}
	return parseFormatted(text, decimalComma)
}

func parseFormatted(text string, decimalComma bool) (string, error) {
	if match := dotted.FindStringSubmatch(text); match != nil {
		_, notAddress := netip.ParseAddr(text)
		switch isAddress := notAddress == nil; {
		case decimalComma && !isAddress:
			return digitsOf(match[1]), nil
		case !decimalComma && isAddress:
			return text, nil
		}
		return "", errDotted
	}
	if match := grouped.FindStringSubmatch(text); match != nil {
		return digitsOf(match[1]), nil
	}
	point := strings.IndexAny(text, ".,")
	switch {
	case exponent.MatchString(text):
		return "", errRounded
	case point < 0 || !isNumber(text[:point]) || !isNumber(text[point+1:]) || strings.Trim(text[point+1:], "0") != "":
		return text, nil
	case point > exactDigits: // It has been a floating-point number.
		return "", errRounded
	}
	return text[:point], nil
}

func isMissing(text string) bool {
	switch text {
	case "", "NULL", "null", `\N`, "NaN", "NA", "<NA>", "N/A", "n/a", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#DIV/0!", "#NULL!":
		return true
	}
	return strings.Trim(text, "#") == "" // a column too narrow for its numbers
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isNumber(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isDigit(r) })
}

func digitsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !isDigit(r) }), "")
}

// rounding looks for ids whose digits past the 15th a spreadsheet has made zeros.
// One in ten true ids of 16 digits also ends in a zero, so it goes by the share of such ids.
type rounding struct {
	long, veryLong suspects // of 16 digits or more, and 18 or more
}

type suspects struct {
	rows, zeroed int64
	first        string
	line         int
}

func (r *rounding) note(id string, line func() int) {
	if id = strings.TrimPrefix(id, "-"); len(id) <= exactDigits || id[0] == '0' || !isNumber(id) {
		return
	}
	r.long.note(id, line)
	if len(id) >= exactDigits+3 {
		r.veryLong.note(id, line)
	}
}

func (s *suspects) note(id string, line func() int) {
	if s.rows++; len(strings.TrimRight(id, "0")) > exactDigits {
		return
	}
	if s.zeroed++; s.zeroed == 1 {
		s.first, s.line = id, line()
	}
}

func (r *rounding) verdict() error {
	s := r.veryLong
	if 10*s.zeroed <= s.rows {
		if s = r.long; s.zeroed == 0 || s.zeroed < s.rows {
			return nil
		}
	}
	return fmt.Errorf("line %d: id %s has only zeros after %d digits, as in %d of the %d rows with such long ids, so it %w",
		s.line, quote(s.first), exactDigits, s.zeroed, s.rows, errRounded)
}
