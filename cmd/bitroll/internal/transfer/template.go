package transfer

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

// Template tells the user and the month from the name of a monthly key. It reads
// inwards from both ends and leaves the middle to the user, who therefore needs
// no separator and may contain one.
type Template struct {
	before []part // what comes before the user, from the left
	after  []part // what comes after the user, from the right
	glob   string
}

// part is literal text, or else a number.
type part struct {
	text         string
	isYear       bool
	fewest, most int // digits
}

var (
	placeholder = regexp.MustCompile(`(?i)\{(user|yyyy|mm|m)\}`)
	globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`)
)

// ParseTemplate reads a pattern such as "sign:{user}:{yyyy}{MM}". {M} is a month
// without its leading zero. Other braces, such as a hash tag's, are literal.
func ParseTemplate(pattern string) (Template, error) {
	var t Template
	var users, years, months int
	names, parts := placeholder.FindAllString(pattern, -1), &t.before
	for i, text := range placeholder.Split(pattern, -1) {
		if t.glob += globEscaper.Replace(text); text != "" {
			*parts = append(*parts, part{text: text})
		}
		if i == len(names) {
			break
		}
		if i == 0 || text != "" {
			t.glob += "*"
		}
		switch strings.ToLower(names[i]) {
		case "{user}":
			users, parts = users+1, &t.after
		case "{yyyy}":
			years, *parts = years+1, append(*parts, part{isYear: true, fewest: 4, most: 4})
		case "{mm}":
			months, *parts = months+1, append(*parts, part{fewest: 2, most: 2})
		case "{m}":
			months, *parts = months+1, append(*parts, part{fewest: 1, most: 2})
		}
	}
	slices.Reverse(t.after)
	switch {
	case users != 1 || years != 1 || months != 1:
		return t, errors.New("needs {user}, {yyyy} and {MM}, once each")
	case ambiguous(t.before) || ambiguous(t.after):
		return t, errors.New("is ambiguous: {M} may be one digit or two, so it needs a separator on the side of {user}")
	}
	return t, nil
}

func ambiguous(parts []part) bool {
	i := slices.IndexFunc(parts, func(p part) bool { return p.fewest < p.most })
	return i >= 0 && (i+1 == len(parts) || strings.Trim(parts[i+1].text, "0123456789") == "")
}

// monthKey is what a key's name says.
type monthKey struct {
	user        string // the part that is still unread, until the end
	year, month int
}

func (k monthKey) firstDay() checkin.Day { return checkin.Date(k.year, time.Month(k.month), 1) }

func (t Template) match(key string) (k monthKey, ok bool) {
	k.user = key
	ok = k.read(t.before, false) && k.read(t.after, true) &&
		k.user != "" && len(k.user) <= checkin.MaxName && 1 <= k.month && k.month <= 12 && 1970 <= k.year && k.year <= 2099
	return k, ok
}

func (k *monthKey) read(parts []part, fromRight bool) bool {
	for _, p := range parts {
		var ok bool
		switch {
		case p.text != "" && fromRight:
			k.user, ok = strings.CutSuffix(k.user, p.text)
		case p.text != "":
			k.user, ok = strings.CutPrefix(k.user, p.text)
		case p.isYear:
			k.year, ok = k.readNumber(p, fromRight)
		default:
			k.month, ok = k.readNumber(p, fromRight)
		}
		if !ok {
			return false
		}
	}
	return true
}

func (k *monthKey) readNumber(p part, fromRight bool) (n int, ok bool) {
	for width := min(p.most, len(k.user)); width >= p.fewest; width-- {
		digits, rest := k.user[:width], k.user[width:]
		if fromRight {
			rest, digits = k.user[:len(k.user)-width], k.user[len(k.user)-width:]
		}
		if n, err := strconv.ParseUint(digits, 10, 16); err == nil {
			k.user = rest
			return int(n), true
		}
	}
	return 0, false
}
