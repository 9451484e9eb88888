// Package zone finds time zones by their IANA names, and the names of zones.
package zone

import (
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

// Name returns a name under which [Load] finds a zone that keeps the same time,
// or "" if none is known.
func Name(zone *time.Location) string {
	if zone.String() == "Local" {
		return firstAlike(zone, machineNames(localtime, "/etc/timezone"))
	}
	return firstAlike(zone, namesInPath(zone.String())) // TZ may be the path of a file.
}

// firstAlike checks each name, because any may lie: a program can call a fixed
// offset CET, and /etc/timezone can be out of date.
func firstAlike(zone *time.Location, names []string) string {
	for _, name := range names {
		if named := Load(name); named != nil && alike(zone, named) {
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

// alike reports whether two zones agree from ten years ago to two years ahead.
func alike(a, b *time.Location) bool {
	now := time.Now()
	for at, since := now.AddDate(2, 0, 0), now.AddDate(-10, 0, 0); at.After(since); {
		_, offsetA := at.In(a).Zone()
		_, offsetB := at.In(b).Zone()
		if offsetA != offsetB {
			return false
		}
		startA, _ := at.In(a).ZoneBounds()
		startB, _ := at.In(b).ZoneBounds()
		at = time.Unix(max(startA.Unix(), startB.Unix())-1, 0)
	}
	return true
}
