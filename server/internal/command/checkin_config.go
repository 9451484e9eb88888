package command

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

const (
	errMissingDayStart replyError = "ERR DAYSTART needs a time of day; write it like DAYSTART 04:00"
	errMissingLimits   replyError = "ERR MAKEUP needs a window and a quota; write it like MAKEUP 7 3"
	errMissingWeekend  replyError = "ERR WEEKEND needs days; write it like WEEKEND sat,sun or WEEKEND none"
)

func (f *checkins) settingCommands() []command {
	return []command{{
		name:   "CHECKIN.CONFIG",
		syntax: "board [TZ zone] [DAYSTART hh:mm] [MAKEUP window quota] [WEEKEND days]",
		summary: "Changes the settings that are given, all or none, and returns every setting and the number " +
			"of users. The defaults are the server's zone at the board's first change, 00:00, 30 31 and none. " +
			"TZ default takes the server's present zone.",
		arity: -2,
		keys:  writesKey(1),
		flags: write,
		run:   f.configure,
		example: `
			> CHECKIN.CONFIG daily TZ Asia/Shanghai DAYSTART 04:00 MAKEUP 7 3 WEEKEND sat,sun
			 1) "tz"
			 2) "Asia/Shanghai"
			 3) "daystart"
			 4) "04:00"
			 5) "window"
			 6) (integer) 7
			 7) "quota"
			 8) (integer) 3
			 9) "weekend"
			10) "sat,sun"
			11) "users"
			12) (integer) 0`,
	}}
}

func (f *checkins) configure(c *call, args [][]byte) error {
	board, err := c.tx.Board(args[0])
	if err != nil {
		return err
	}
	settings, users := board.Settings(), board.UserCount()
	defaultZone := c.engine.zone.forBoards
	if board == nil {
		defaultZone = "" // TZ default alone creates no board, and any change gives it the zone.
	}
	for options := args[1:]; len(options) > 0; {
		if options, err = f.parseSetting(&settings, options, defaultZone); err != nil {
			return err
		}
	}
	change, err := checkin.Configure(settings)
	if err != nil {
		return err
	}
	if _, _, err := c.changeBoard(args[0], change); err != nil {
		return err
	}
	c.reply.Map(6)
	c.textField("tz", cmp.Or(settings.Zone, c.engine.zone.name))
	c.textField("daystart", fmt.Sprintf("%02d:%02d", settings.DayStart/60, settings.DayStart%60))
	c.intField("window", settings.Window)
	c.intField("quota", settings.Quota)
	c.textField("weekend", formatWeekend(settings.Weekend))
	c.intField("users", users)
	return nil
}

// parseSetting reads the first option into s, and returns the others.
func (f *checkins) parseSetting(s *checkin.Settings, args [][]byte, defaultZone string) (rest [][]byte, err error) {
	switch option, values := args[0], args[1:]; {
	case is(option, "TZ"):
		if len(values) == 0 {
			return nil, errMissingZone
		}
		s.Zone, err = f.parseBoardZone(values[0], defaultZone)
		return values[1:], err
	case is(option, "DAYSTART"):
		if len(values) == 0 {
			return nil, errMissingDayStart
		}
		s.DayStart, err = parseDayStart(values[0])
		return values[1:], err
	case is(option, "MAKEUP"):
		if len(values) < 2 {
			return nil, errMissingLimits
		}
		if s.Window, err = parseMakeUpLimit("window", values[0]); err != nil {
			return nil, err
		}
		s.Quota, err = parseMakeUpLimit("quota", values[1])
		return values[2:], err
	case is(option, "WEEKEND"):
		if len(values) == 0 {
			return nil, errMissingWeekend
		}
		s.Weekend, err = parseWeekend(values[0])
		return values[1:], err
	default:
		return nil, fmt.Errorf("unknown option %q; write TZ, DAYSTART, MAKEUP or WEEKEND", excerpt(option, maxExcerpt))
	}
}

func (f *checkins) parseBoardZone(text []byte, defaultZone string) (name string, err error) {
	if is(bytes.TrimSpace(text), "DEFAULT") {
		return defaultZone, nil
	}
	zone, err := f.zones.find(text)
	if err != nil {
		return "", err
	}
	return zone.String(), nil
}

func parseDayStart(text []byte) (minutes int, err error) {
	at, err := time.Parse("15:04", string(bytes.TrimSpace(text)))
	if err != nil {
		return 0, fmt.Errorf("DAYSTART %q is not a time from 00:00 to 23:59; write it like 04:00", excerpt(text, maxExcerpt))
	}
	return at.Hour()*60 + at.Minute(), nil
}

func parseMakeUpLimit(name string, text []byte) (int, error) {
	n, err := parseInt(bytes.TrimSpace(text))
	if err != nil || n < 0 || n > checkin.MaxMakeUpLimit {
		return 0, fmt.Errorf("MAKEUP %s %q is not a number of days from 0 to %d; write it like MAKEUP 7 3",
			name, excerpt(text, maxExcerpt), checkin.MaxMakeUpLimit)
	}
	return int(n), nil
}

func parseWeekend(text []byte) (weekend checkin.Weekdays, err error) {
	if is(bytes.TrimSpace(text), "NONE") {
		return 0, nil
	}
	for name := range bytes.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;，、 \t\r\n", r) }) {
		day, known := parseWeekday(name)
		if !known {
			return 0, fmt.Errorf("WEEKEND %q is not a day of the week; write it like sat,sun or none", excerpt(name, maxExcerpt))
		}
		weekend = weekend.With(day)
	}
	if weekend == 0 {
		return 0, errMissingWeekend
	}
	return weekend, nil
}

// parseWeekday reads an English name, or at least its first three letters.
func parseWeekday(text []byte) (day time.Weekday, known bool) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if name := day.String(); 3 <= len(text) && len(text) <= len(name) && strings.EqualFold(string(text), name[:len(text)]) {
			return day, true
		}
	}
	return 0, false
}

func formatWeekend(weekend checkin.Weekdays) string {
	var names []string
	for i := range time.Weekday(7) {
		if day := (time.Monday + i) % 7; weekend.Has(day) {
			names = append(names, strings.ToLower(day.String()[:3]))
		}
	}
	return cmp.Or(strings.Join(names, ","), "none")
}
