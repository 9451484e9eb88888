package zone

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// calendarCycle is the number of years after which dates fall on the same weekdays again.
const calendarCycle = 28

// ruleShape matches the POSIX TZ rules that ruleOf writes. No IANA name starts with "<".
var ruleShape = regexp.MustCompile(`^<[-+]\d+>[-\d:]+(<[-+]\d+>[-\d:]+(,M\d+\.\d\.\d/[-\d:]+){2})?$`)

// rules holds each rule that a board has used. Clients cannot give one, so there are few.
var rules struct {
	sync.RWMutex
	loaded map[string]*time.Location
}

// LoadRule returns the zone of a rule that [Identify] wrote, or nil for any other text.
func LoadRule(text string) *time.Location {
	if !strings.HasPrefix(text, "<") {
		return nil
	}
	rules.RLock()
	zone := rules.loaded[text]
	rules.RUnlock()
	if zone != nil {
		return zone
	}
	if zone = parseRule(text); zone != nil {
		rules.Lock()
		defer rules.Unlock()
		if rules.loaded == nil {
			rules.loaded = make(map[string]*time.Location)
		}
		rules.loaded[text] = zone
	}
	return zone
}

// parseRule wraps a rule in an otherwise empty TZif file, the only place where Go reads one.
func parseRule(text string) *time.Location {
	if !ruleShape.MatchString(text) {
		return nil
	}
	const headerBytes, typeBytes = 44, 6
	header := append([]byte("TZif2"), make([]byte, headerBytes-len("TZif2"))...)
	file := slices.Concat(header, header, make([]byte, typeBytes+1), []byte("\n"+text+"\n"))
	// The second header ends with its counts: one type of local time, and one byte for its empty name.
	file[2*headerBytes-5], file[2*headerBytes-1] = 1, 1
	zone, err := time.LoadLocationFromTZData(text, file)
	if err != nil {
		return nil
	}
	if abbreviation, _ := time.Now().In(zone).Zone(); abbreviation == "" {
		return nil // Go could not read the rule, and fell back on the unnamed type.
	}
	return zone
}

// ruleOf returns the POSIX TZ rule that a zone follows from now on, such as
// "<+01>-1<+02>-2,M3.5.0/2,M10.5.0/3". If its clock changes follow none, the rule
// is the present offset.
func ruleOf(zone *time.Location, now time.Time) string {
	changes := lastChanges(zone, now, now.AddDate(2, 0, 0))
	if len(changes) == 2 {
		forward, back := changes[0], changes[1]
		if offsetAt(forward) < offsetAt(back) {
			forward, back = back, forward
		}
		offsets := spellOffset(offsetAt(back)) + spellOffset(offsetAt(forward))
		for _, start := range spellChange(forward) {
			for _, end := range spellChange(back) {
				text := offsets + start + end
				if rule := parseRule(text); rule != nil && alike(zone, rule, now, now.AddDate(calendarCycle, 0, 0)) {
					return text
				}
			}
		}
	}
	return spellOffset(offsetAt(now.In(zone)))
}

// lastChanges returns the last two moments of a period at which a zone's offset changes, or fewer.
func lastChanges(zone *time.Location, since, until time.Time) (changes []time.Time) {
	for at, _ := until.In(zone).ZoneBounds(); at.After(since) && len(changes) < 2; {
		before := at.Add(-time.Second)
		if offsetAt(before) != offsetAt(at) {
			changes = append(changes, at)
		}
		at, _ = before.ZoneBounds()
	}
	return changes
}

// spellChange returns the yearly dates that one clock change may be a case of, the
// plainest first. Some zones count from another weekday, such as the Friday before
// the last Sunday, which POSIX writes as a time outside that day.
func spellChange(at time.Time) (spellings []string) {
	const day = 24 * 60 * 60
	wall := at.In(time.FixedZone("", offsetAt(at.Add(-time.Second))))
	hour, minute, second := wall.Clock()
	for _, shift := range []int{0, -1, 1, -2, 2, -3, 3} {
		date := wall.AddDate(0, 0, shift)
		clock := spellSeconds(hour*3600 + minute*60 + second - shift*day)
		for _, week := range []int{5, (date.Day() + 6) / 7} { // 5 is the last
			spellings = append(spellings, fmt.Sprintf(",M%d.%d.%d/%s", date.Month(), week, date.Weekday(), clock))
		}
	}
	return spellings
}

// spellOffset writes a name and an offset, whose sign POSIX reverses.
func spellOffset(offset int) string {
	name := time.Time{}.In(time.FixedZone("", offset)).Format("-0700")
	return "<" + strings.TrimSuffix(name, "00") + ">" + spellSeconds(-offset)
}

func spellSeconds(n int) string {
	if n < 0 {
		return "-" + spellSeconds(-n)
	}
	text := fmt.Sprintf("%d:%02d:%02d", n/3600, n/60%60, n%60)
	return strings.TrimSuffix(strings.TrimSuffix(text, ":00"), ":00")
}
