package checkin

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/bitroll/bitroll/internal/wire"
)

const (
	minutesPerDay = 24 * 60
	maxZoneName   = 255

	// MaxMakeUpLimit is the largest window, and the largest quota.
	MaxMakeUpLimit = math.MaxInt32
)

// Settings are the rules of a board. The board itself heeds only Weekend: the
// others tell its caller which changes to make.
type Settings struct {
	Zone     string // an IANA name or a POSIX TZ rule, or empty for the caller's own zone
	DayStart int    // minutes after midnight at which the date changes
	Window   int    // how many days back a make-up may reach
	Quota    int    // how many days of one month a user may make up
	Weekend  Weekdays
}

func defaultSettings() Settings { return Settings{Window: 30, Quota: 31} }

// Settings returns the board's settings.
func (b *Board) Settings() Settings {
	if b == nil {
		return defaultSettings()
	}
	return b.settings
}

// Clock returns the clock that shows now in zone, and whose days begin at DayStart.
func (s Settings) Clock(now time.Time, zone *time.Location) Clock {
	c := Clock{zone: zone, dayStart: int32(s.DayStart) * 60}
	c.today = c.dayOf(now)
	return c
}

func (s Settings) valid() bool {
	return len(s.Zone) <= maxZoneName && 0 <= s.DayStart && s.DayStart < minutesPerDay &&
		0 <= s.Window && s.Window <= MaxMakeUpLimit && 0 <= s.Quota && s.Quota <= MaxMakeUpLimit && s.Weekend <= wholeWeek
}

func (s Settings) encode(dst []byte) []byte {
	for _, n := range [...]int{s.DayStart, s.Window, s.Quota, int(s.Weekend)} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return wire.AppendBytes(dst, []byte(s.Zone))
}

func readSettings(r *wire.Reader) Settings {
	return Settings{
		DayStart: int(r.Number(minutesPerDay - 1)),
		Window:   int(r.Number(MaxMakeUpLimit)),
		Quota:    int(r.Number(MaxMakeUpLimit)),
		Weekend:  Weekdays(r.Number(uint64(wholeWeek))),
		Zone:     string(r.Take(r.Number(maxZoneName))),
	}
}

func (b *Board) configure(s Settings) (changed int) {
	if s == b.settings {
		return 0
	}
	b.settings = s
	return 1
}
