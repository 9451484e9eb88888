package command

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Zones must work on a machine that has none installed.

	"github.com/bitroll/bitroll/bitmap/checkin"
)

const (
	sampleZone  = "Asia/Shanghai"
	maxZoneName = 64

	// irregularZoneWords are the words in IANA names that are not written Like This.
	irregularZoneWords = "ACT BajaNorte BajaSur CDT CET CHAT CST ComodRivadavia DeNoronha DumontDUrville " +
		"EDT EET EST EasterIsland GB GMT HST IN LHI MDT MET MST McMurdo NSW NZ PDT PRC PST ROC ROK " +
		"SU UCT US UTC WET au es of"
)

// A zoneCache loads each time zone once. It keeps only real zones, each under
// one spelling, so the zone database bounds its size.
type zoneCache struct {
	mu    sync.RWMutex
	zones map[string]*time.Location // by name in lower case
}

// find returns the zone with an IANA name, which may be in any letter case and
// have spaces for underscores.
func (z *zoneCache) find(name []byte) (*time.Location, error) {
	var buffer [maxZoneName]byte
	folded := foldZoneName(buffer[:0], name)
	z.mu.RLock()
	zone := z.zones[string(folded)]
	z.mu.RUnlock()
	if zone != nil {
		return zone, nil
	}
	key := string(folded)
	if zone = loadZone(key); zone == nil {
		return nil, fmt.Errorf("unknown time zone %q; write an IANA name like %s, America/New_York or UTC",
			string(name[:min(len(name), maxZoneName)]), sampleZone)
	}
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.zones == nil {
		z.zones = make(map[string]*time.Location)
	}
	z.zones[key] = zone
	return zone, nil
}

// ofBoard returns a board's own zone, or standard if it has none.
func (z *zoneCache) ofBoard(settings checkin.Settings, standard *time.Location) (*time.Location, error) {
	if settings.Zone == "" {
		return standard, nil
	}
	var name [maxZoneName]byte
	return z.find(append(name[:0], settings.Zone...))
}

// Today returns the day that it is for a board with these settings.
func (e *Engine) Today(settings checkin.Settings) (checkin.Day, error) {
	zone, err := e.zones.ofBoard(settings, e.zone)
	if err != nil {
		return 0, err
	}
	return settings.Clock(e.options.Now(), zone).Today(), nil
}

// foldZoneName appends name in lower case, or nothing if it is too long.
func foldZoneName(dst, name []byte) []byte {
	if name = bytes.TrimSpace(name); len(name) > maxZoneName {
		return dst
	}
	for _, b := range name {
		switch {
		case 'A' <= b && b <= 'Z':
			b += 'a' - 'A'
		case b == ' ':
			b = '_'
		}
		dst = append(dst, b)
	}
	return dst
}

var (
	zoneShape = regexp.MustCompile(`^[a-z][a-z0-9_+-]*(/[a-z0-9_+-]+)*$`)
	zoneWord  = regexp.MustCompile(`[a-z]+`)
)

// loadZone returns nil unless there is a zone with this lower-case name.
func loadZone(name string) *time.Location {
	// LoadLocation also takes "", "Local" and endless spellings of a path.
	if name == "local" || !zoneShape.MatchString(name) {
		return nil
	}
	zone, err := time.LoadLocation(zoneWord.ReplaceAllStringFunc(name, capitalizeZoneWord))
	if err != nil {
		return nil
	}
	return zone
}

func capitalizeZoneWord(word string) string {
	for irregular := range strings.FieldsSeq(irregularZoneWords) {
		if strings.EqualFold(word, irregular) {
			return irregular
		}
	}
	return strings.ToUpper(word[:1]) + word[1:]
}
