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

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/phrase"
)

func formats() template.FuncMap {
	return template.FuncMap{
		"count": countAny, "size": phrase.Size[uint64], "label": label, "spell": spell, "duration": duration, "date": date,
	}
}

// countAny serves templates, which cannot call a generic function.
func countAny(n any) (string, error) {
	value, err := strconv.ParseUint(fmt.Sprint(n), 10, 64)
	return phrase.Count(value), err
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
const maxLabel = checkin.MaxName

// labelled returns as much of a name as label needs.
func labelled(name []byte) string { return string(name[:min(len(name), maxLabel+1)]) }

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

// percent returns how much of whole part is, and 0 of nothing.
func percent[N phrase.Natural](part, whole N) float64 {
	return 100 * float64(part) / float64(max(whole, 1))
}

// duration writes seconds in their two largest units.
func duration(seconds uint64) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch {
	case seconds >= day:
		return fmt.Sprintf("%s d %d h", phrase.Count(seconds/day), seconds%day/hour)
	case seconds >= hour:
		return fmt.Sprintf("%d h %d min", seconds/hour, seconds%hour/minute)
	case seconds >= minute:
		return fmt.Sprintf("%d min %d s", seconds/minute, seconds%minute)
	}
	return fmt.Sprintf("%d s", seconds)
}

// date writes a day in a layout of package time.
func date(layout string, day checkin.Day) string {
	year, month, number := day.Date()
	return time.Date(year, month, number, 0, 0, 0, 0, time.UTC).Format(layout)
}

// A tile is one headline figure.
type tile struct{ Name, Value, Note string }
