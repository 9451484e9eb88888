package checkins

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/boardtype"
)

func (f *family) boardCommands() []engine.Command {
	return []engine.Command{{
		Name:   "CHECKIN.HOLIDAY",
		Syntax: "board period (REST|WORK|DEFAULT) [TZ zone]",
		Summary: "Makes at most 366 days rest days or working days, whatever the weekend, or leaves them to it " +
			"again. Returns the number of days whose override changed.",
		Arity: -4,
		Keys:  engine.WritesKey(1),
		Flags: engine.Write,
		Run:   f.holiday,
		Example: `
			> CHECKIN.HOLIDAY daily 2024-10-01..2024-10-03 REST
			(integer) 3
			> CHECKIN.CALENDAR daily 1234 2024-W40
			"0---000"`,
	}, {
		Name:   "CHECKIN.TRIM",
		Syntax: "board date [TZ zone]",
		Summary: "Erases every user's marks before a date, which must not be after today; the users, settings " +
			"and holidays stay. Returns the number of check-ins erased.",
		Arity: -3,
		Keys:  engine.WritesKey(1),
		Flags: engine.Write,
		Run:   f.trim,
		Example: exampleSign + `
			> CHECKIN.TRIM daily 2024-10-06
			(integer) 1`,
	}}
}

// parseBoardArgs checks that the key is followed by n arguments and at most a
// zone, and opens the board.
func (f *family) parseBoardArgs(c *engine.Call, args [][]byte, n int) (*checkin.Board, checkin.Clock, error) {
	extra, zone, err := f.cutZone(args[1+n:])
	if err != nil {
		return nil, checkin.Clock{}, err
	}
	if len(extra) > 0 {
		return nil, checkin.Clock{}, fmt.Errorf("syntax error at %q; only TZ and a zone may come there",
			engine.Excerpt(extra[0], engine.MaxExcerpt))
	}
	return f.openBoard(c, args[0], zone)
}

func (f *family) holiday(c *engine.Call, args [][]byte) error {
	_, clock, err := f.parseBoardArgs(c, args, 2)
	if err != nil {
		return err
	}
	period, err := clock.ParsePeriod(args[1])
	if err != nil {
		return err
	}
	override, err := parseOverride(args[2])
	if err != nil {
		return err
	}
	change, err := checkin.Holiday(period, override)
	if err != nil {
		return err
	}
	return replyChanged(c, args[0], change)
}

func parseOverride(arg []byte) (checkin.Override, error) {
	switch {
	case engine.Is(arg, "REST"):
		return checkin.Rest, nil
	case engine.Is(arg, "WORK"):
		return checkin.Work, nil
	case engine.Is(arg, "DEFAULT"):
		return checkin.NoOverride, nil
	}
	return 0, fmt.Errorf("unknown option %q; write REST, WORK or DEFAULT", engine.Excerpt(arg, engine.MaxExcerpt))
}

func (f *family) trim(c *engine.Call, args [][]byte) error {
	board, clock, err := f.parseBoardArgs(c, args, 1)
	if err != nil {
		return err
	}
	day, err := parsePastDay(clock, args[1])
	if err != nil {
		return err
	}
	change, err := checkin.Trim(day)
	if err != nil {
		return err
	}
	erased := board.CheckInsBefore(day)
	if _, _, err := changeBoard(c, args[0], change); err != nil {
		return err
	}
	c.Reply.Int(int64(erased))
	return nil
}

const (
	errMissingDayStart engine.Error = "ERR DAYSTART needs a time of day; write it like DAYSTART 04:00"
	errMissingLimits   engine.Error = "ERR MAKEUP needs a window and a quota; write it like MAKEUP 7 3"
	errMissingWeekend  engine.Error = "ERR WEEKEND needs days; write it like WEEKEND sat,sun or WEEKEND none"
)

func (f *family) settingCommands() []engine.Command {
	return []engine.Command{{
		Name:   "CHECKIN.CONFIG",
		Syntax: "board [TZ zone] [DAYSTART hh:mm] [MAKEUP window quota] [WEEKEND days]",
		Summary: "Changes the settings that are given, all or none, and returns every setting and the number " +
			"of users. The defaults are the server's zone at the board's first change, 00:00, 30 31 and none. " +
			"TZ default takes the server's present zone.",
		Arity: -2,
		Keys:  engine.WritesKey(1),
		Flags: engine.Write,
		Run:   f.configure,
		Example: `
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

func (f *family) configure(c *engine.Call, args [][]byte) error {
	board, err := boardtype.Get(c.Tx.Key(args[0]))
	if err != nil {
		return err
	}
	settings, users := board.Settings(), board.UserCount()
	defaultZone := c.Zone().ForBoards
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
	if _, _, err := changeBoard(c, args[0], change); err != nil {
		return err
	}
	c.Reply.Map(6)
	c.TextField("tz", cmp.Or(settings.Zone, c.Zone().Name))
	c.TextField("daystart", fmt.Sprintf("%02d:%02d", settings.DayStart/60, settings.DayStart%60))
	c.IntField("window", settings.Window)
	c.IntField("quota", settings.Quota)
	c.TextField("weekend", formatWeekend(settings.Weekend))
	c.IntField("users", users)
	return nil
}

// parseSetting reads the first option into s, and returns the others.
func (f *family) parseSetting(s *checkin.Settings, args [][]byte, defaultZone string) (rest [][]byte, err error) {
	switch option, values := args[0], args[1:]; {
	case engine.Is(option, "TZ"):
		if len(values) == 0 {
			return nil, errMissingZone
		}
		s.Zone, err = f.parseBoardZone(values[0], defaultZone)
		return values[1:], err
	case engine.Is(option, "DAYSTART"):
		if len(values) == 0 {
			return nil, errMissingDayStart
		}
		s.DayStart, err = parseDayStart(values[0])
		return values[1:], err
	case engine.Is(option, "MAKEUP"):
		if len(values) < 2 {
			return nil, errMissingLimits
		}
		if s.Window, err = parseMakeUpLimit("window", values[0]); err != nil {
			return nil, err
		}
		s.Quota, err = parseMakeUpLimit("quota", values[1])
		return values[2:], err
	case engine.Is(option, "WEEKEND"):
		if len(values) == 0 {
			return nil, errMissingWeekend
		}
		s.Weekend, err = parseWeekend(values[0])
		return values[1:], err
	default:
		return nil, fmt.Errorf("unknown option %q; write TZ, DAYSTART, MAKEUP or WEEKEND", engine.Excerpt(option, engine.MaxExcerpt))
	}
}

func (f *family) parseBoardZone(text []byte, defaultZone string) (name string, err error) {
	if engine.Is(bytes.TrimSpace(text), "DEFAULT") {
		return defaultZone, nil
	}
	zone, err := f.zones.Find(text)
	if err != nil {
		return "", err
	}
	return zone.String(), nil
}

func parseDayStart(text []byte) (minutes int, err error) {
	at, err := time.Parse("15:04", string(bytes.TrimSpace(text)))
	if err != nil {
		return 0, fmt.Errorf("DAYSTART %q is not a time from 00:00 to 23:59; write it like 04:00", engine.Excerpt(text, engine.MaxExcerpt))
	}
	return at.Hour()*60 + at.Minute(), nil
}

func parseMakeUpLimit(name string, text []byte) (int, error) {
	n, err := engine.ParseInt(bytes.TrimSpace(text))
	if err != nil || n < 0 || n > checkin.MaxMakeUpLimit {
		return 0, fmt.Errorf("MAKEUP %s %q is not a number of days from 0 to %d; write it like MAKEUP 7 3",
			name, engine.Excerpt(text, engine.MaxExcerpt), checkin.MaxMakeUpLimit)
	}
	return int(n), nil
}

func parseWeekend(text []byte) (weekend checkin.Weekdays, err error) {
	if engine.Is(bytes.TrimSpace(text), "NONE") {
		return 0, nil
	}
	for name := range bytes.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;，、 \t\r\n", r) }) {
		day, known := parseWeekday(name)
		if !known {
			return 0, fmt.Errorf("WEEKEND %q is not a day of the week; write it like sat,sun or none", engine.Excerpt(name, engine.MaxExcerpt))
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
