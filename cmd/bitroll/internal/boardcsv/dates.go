package boardcsv

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

// Dates turns a file's dates into a board's days.
type Dates struct {
	notation checkin.Notation
	clock    checkin.Clock
	today    checkin.Day
	zoneless bool
}

// SetOrder takes dmy, mdy or ymd.
func (d *Dates) SetOrder(order string) error {
	orders := map[string]checkin.Order{"dmy": checkin.DayFirst, "mdy": checkin.MonthFirst, "ymd": checkin.YearFirst}
	if d.notation.Order = orders[strings.ToLower(order)]; d.notation.Order == checkin.UnknownOrder {
		return errors.New("it takes dmy, mdy or ymd")
	}
	return nil
}

// SetZone names the zone of times that have no offset.
func (d *Dates) SetZone(name string) (err error) {
	if d.notation.Zone, err = time.LoadLocation(name); err != nil || name == "" {
		return errors.New("it takes an IANA name such as UTC or Asia/Shanghai")
	}
	return nil
}

// SetBoard gives the board's date, and how it tells the day of an instant. If
// zone is nil, instants are refused.
func (d *Dates) SetBoard(today string, zone *time.Location, dayStart time.Duration) (err error) {
	if d.zoneless = zone == nil; d.zoneless {
		zone = time.UTC
	}
	d.clock = checkin.Settings{DayStart: int(dayStart.Minutes())}.Clock(time.Now(), zone)
	d.today, err = d.clock.ParseDate([]byte(today))
	return err
}

func (d *Dates) parse(text string) (day checkin.Day, isInstant bool, err error) {
	day, isInstant, err = d.clock.ParseStamp([]byte(text), d.notation)
	switch {
	case errors.Is(err, checkin.ErrAmbiguous):
		err = fmt.Errorf("%w; give --date-order dmy if the day comes first, mdy if the month does, or ymd", err)
	case err != nil && strings.TrimSpace(text) == "":
		err = errors.New("it has no date; fill that in, or remove the row if it is a total or a note")
	case err != nil:
	case isInstant && d.zoneless:
		err = fmt.Errorf("the day of %s depends on the server's time zone, which this machine does not know; "+
			"name the board's zone first, as in CHECKIN.CONFIG board TZ Asia/Shanghai", quote(text))
	case day == d.today+1:
		err = fmt.Errorf("%s is in the future; the board's today is %s, so check its time zone: "+
			"CHECKIN.CONFIG board TZ Asia/Shanghai sets one", quote(text), d.today)
	case day > d.today:
		err = fmt.Errorf("%s is in the future; the board's today is %s", quote(text), d.today)
	}
	return day, isInstant, err
}

// dateWords spells days as the words of a command, each day only once.
type dateWords struct {
	spelled [checkin.MaxDay + 1]any
}

// Append appends a word for each day.
func (d *dateWords) Append(words []any, days []checkin.Day) []any {
	for _, day := range days {
		if d.spelled[day] == nil {
			d.spelled[day] = day.String()
		}
		words = append(words, d.spelled[day])
	}
	return words
}
