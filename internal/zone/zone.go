// Package zone turns a time zone into a text that means the same on any machine,
// and back. The text is an IANA name or, failing that, a POSIX TZ rule. The package
// reads only the clock, TZ and the machine's zone files.
package zone

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Zones must work on a machine that has none installed.
)

const localtime = "/etc/localtime"

// irregularWords are the words in IANA names that are not written Like This.
const irregularWords = "ACT BajaNorte BajaSur CDT CET CHAT CST ComodRivadavia DeNoronha DumontDUrville " +
	"EDT EET EST EasterIsland GB GMT HST IN LHI MDT MET MST McMurdo NSW NZ PDT PRC PST ROC ROK " +
	"SU UCT US UTC WET au es of"

var (
	nameShape = regexp.MustCompile(`^[a-z][a-z0-9_+-]*(/[a-z0-9_+-]+)*$`)
	nameWord  = regexp.MustCompile(`[a-z]+`)
)

// Load returns the zone with an IANA name in any letter case, or nil if there is none.
func Load(name string) *time.Location {
	// LoadLocation also takes "", "Local" and endless spellings of a path.
	if name = strings.ToLower(name); name == "local" || !nameShape.MatchString(name) {
		return nil
	}
	zone, err := time.LoadLocation(nameWord.ReplaceAllStringFunc(name, capitalize))
	if err != nil {
		return nil
	}
	return zone
}

func capitalize(word string) string {
	for irregular := range strings.FieldsSeq(irregularWords) {
		if strings.EqualFold(word, irregular) {
			return irregular
		}
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

// Machine returns the zone that TZ names, or else the machine's own. If TZ
// names no zone, it returns time.Local and an error.
func Machine() (*time.Location, error) { return honourTZ(time.Local, os.Getenv("TZ")) }

func honourTZ(local *time.Location, setting string) (*time.Location, error) {
	// Go calls its zone "Local" if it ignored TZ, as it does on Windows, and "UTC" if it
	// could not read it. Any other zone follows TZ already, or is the program's own choice.
	overlooked := local.String() == "Local" || local.String() == "UTC" && local != time.UTC
	tz := strings.TrimPrefix(setting, ":")
	if !overlooked || tz == "" || tz == localtime {
		return local, nil
	}
	if tz == "UTC0" {
		return time.UTC, nil
	}
	if zone := Load(tz); zone != nil {
		return zone, nil
	}
	return local, fmt.Errorf("TZ=%q is not a known time zone; try a name such as TZ=Asia/Tokyo", tz)
}

//go:embed names.txt
var namesFile string

func distinctNames() []string {
	_, names, _ := strings.Cut(namesFile, "\n") // The first line is a comment.
	return strings.Fields(names)
}

// Identify returns a text for any zone, which either [Load] or [LoadRule] reads.
// A name is preferred, because it also covers earlier rules and later changes of law.
func Identify(zone *time.Location) string {
	if name := ownName(zone); name != "" {
		return name
	}
	now := time.Now()
	// A bare offset has no history, and is not the place that happens to share it.
	if lastChange, _ := now.In(zone).ZoneBounds(); !lastChange.IsZero() {
		for _, name := range distinctNames() {
			// Only the abbreviation tells a few places apart, such as Tokyo and Jayapura.
			named := Load(name)
			if named != nil && now.In(named).Format("MST") == now.In(zone).Format("MST") && alike(zone, named, time.Unix(0, 0), now.AddDate(2, 0, 0)) {
				return name
			}
		}
	}
	return ruleOf(zone, now)
}

// ownName returns a name under which [Load] finds a zone that keeps the same time,
// or "" if none is known.
func ownName(zone *time.Location) string {
	if zone.String() == "Local" {
		return firstAlike(zone, machineNames(localtime, "/etc/timezone"))
	}
	return firstAlike(zone, namesInPath(zone.String())) // TZ may be the path of a file.
}

// firstAlike checks each name, because any may lie: a program can call a fixed
// offset CET, and /etc/timezone can be out of date.
func firstAlike(zone *time.Location, names []string) string {
	now := time.Now()
	for _, name := range names {
		if named := Load(name); named != nil && alike(zone, named, now.AddDate(-10, 0, 0), now.AddDate(2, 0, 0)) {
			return named.String()
		}
	}
	return ""
}

// machineNames returns what the machine's zone may be called, the likeliest first.
func machineNames(link, nameFile string) []string {
	target, _ := os.Readlink(link)
	final, _ := filepath.EvalSymlinks(link)
	text, _ := os.ReadFile(nameFile)
	names := slices.Concat(namesInPath(target), namesInPath(final), []string{strings.TrimSpace(string(text)), "UTC"})
	// A host's zone that is mounted on a container's link overwrites the file of
	// Etc/UTC, which would then pass for it. Go reads UTC from no file.
	return slices.DeleteFunc(names, func(name string) bool { return name == "Etc/UTC" })
}

// namesInPath returns a path and each of its tails, the longest first.
func namesInPath(path string) (names []string) {
	for more := true; more; _, path, more = strings.Cut(path, "/") {
		names = append(names, path)
	}
	return names
}

func offsetAt(t time.Time) int {
	_, offset := t.Zone()
	return offset
}

// alike reports whether two zones have the same offset throughout a period.
func alike(a, b *time.Location, since, until time.Time) bool {
	for at := until; at.After(since); {
		if offsetAt(at.In(a)) != offsetAt(at.In(b)) {
			return false
		}
		startA, _ := at.In(a).ZoneBounds()
		startB, _ := at.In(b).ZoneBounds()
		at = time.Unix(max(startA.Unix(), startB.Unix())-1, 0)
	}
	return true
}
