package boardcsv

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/internal/zone"
)

// Calendar is how a board turns instants into days.
type Calendar struct {
	Today    string
	Zone     *time.Location // nil if this machine cannot tell which it is
	DayStart time.Duration
}

// LocalCalendar is that of a new board in a zone.
func LocalCalendar(zone *time.Location) Calendar {
	return Calendar{Today: time.Now().In(zone).Format(time.DateOnly), Zone: zone}
}

// AskCalendar asks a server for a board's calendar.
func AskCalendar(ctx context.Context, client *redis.Client, board string) (c Calendar, err error) {
	settings := redis.NewMapStringInterfaceCmd(ctx, "CHECKIN.CONFIG", board)
	if err := client.Process(ctx, settings); err != nil {
		return c, err
	}
	start, err := time.Parse("15:04", fmt.Sprint(settings.Val()["daystart"]))
	if err != nil {
		return c, err
	}
	c.DayStart = start.Sub(start.Truncate(24 * time.Hour))
	name := fmt.Sprint(settings.Val()["tz"])
	c.Zone = cmp.Or(zone.LoadRule(name), zone.Load(name)) // A file of plain dates needs none.
	rows, err := client.Do(ctx, "CHECKIN.DAILY", board, "today").Slice()
	if err != nil {
		return c, err
	} else if len(rows) != 1 {
		return c, fmt.Errorf("unexpected reply: %v", rows)
	}
	c.Today = rows[0].([]any)[0].(string)
	return c, nil
}
