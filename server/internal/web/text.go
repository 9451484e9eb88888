package web

import (
	"encoding/hex"
	"fmt"
	"html/template"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

func formats() template.FuncMap {
	return template.FuncMap{"count": count, "size": size, "label": label, "spell": spell, "duration": duration}
}

// spell writes any bytes as text that survives a page, a link and a form. What
// is invisible or not UTF-8 becomes \xNN, as does the backslash of a real "\x".
func spell(name string) string {
	var text strings.Builder
	for len(name) > 0 {
		r, n := utf8.DecodeRuneInString(name)
		if unicode.IsPrint(r) && r != utf8.RuneError && !strings.HasPrefix(name, `\x`) {
			text.WriteRune(r)
		} else {
			for _, b := range []byte(name[:n]) {
				fmt.Fprintf(&text, `\x%02x`, b)
			}
		}
		name = name[n:]
	}
	return text.String()
}

var spelledByte = regexp.MustCompile(`\\x[[:xdigit:]]{2}`)

// unspell is the inverse of spell.
func unspell(text string) string {
	return spelledByte.ReplaceAllStringFunc(text, func(spelled string) string {
		b, _ := hex.DecodeString(spelled[2:])
		return string(b)
	})
}

// maxLabel is how many bytes of a name are shown. No user's is longer.
const maxLabel = 256

func label(name string) string {
	if len(name) <= maxLabel {
		return spell(name)
	}
	return spell(wholeRunes(name[:maxLabel])) + "…"
}

// wholeRunes drops a character that was cut short from the end of text.
func wholeRunes(text string) string {
	for i := max(0, len(text)-utf8.UTFMax+1); i < len(text); i++ {
		if !utf8.FullRuneInString(text[i:]) {
			return text[:i]
		}
	}
	return text
}

// count writes a number with commas.
func count(n uint64) string {
	digits := strconv.FormatUint(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func plural(n uint64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

func size(bytes uint64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	amount, units := float64(bytes)/1024, "KMGTPE"
	for amount >= 1024 {
		amount, units = amount/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %ciB", amount, units[0])
}

// percent returns how much of whole part is, and 0 of nothing.
func percent(part, whole uint64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

// duration writes seconds in their two largest units.
func duration(seconds uint64) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch {
	case seconds >= day:
		return fmt.Sprintf("%s d %d h", count(seconds/day), seconds%day/hour)
	case seconds >= hour:
		return fmt.Sprintf("%d h %d min", seconds/hour, seconds%hour/minute)
	case seconds >= minute:
		return fmt.Sprintf("%d min %d s", seconds/minute, seconds%minute)
	}
	return fmt.Sprintf("%d s", seconds)
}

// date reads a date of a reply.
func date(r reply) time.Time {
	day, _ := time.Parse(time.DateOnly, r.String()) // after a failure there is none
	return day
}

func period(first, last time.Time) string {
	return first.Format(time.DateOnly) + ".." + last.Format(time.DateOnly)
}

// A tile is one headline figure.
type tile struct{ Name, Value, Note string }
