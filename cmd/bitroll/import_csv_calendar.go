package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/internal/zone"
)

// boardCalendar is how a board turns instants into days.
type boardCalendar struct {
	today    string
	zone     *time.Location // nil if this machine cannot tell which it is
	dayStart time.Duration
}

func localCalendar(zone *time.Location) boardCalendar {
	return boardCalendar{today: time.Now().In(zone).Format(time.DateOnly), zone: zone}
}

func askCalendar(ctx context.Context, client *redis.Client, board string) (c boardCalendar, err error) {
	settings := redis.NewMapStringInterfaceCmd(ctx, "CHECKIN.CONFIG", board)
	if err := client.Process(ctx, settings); err != nil {
		return c, err
	}
	start, err := time.Parse("15:04", fmt.Sprint(settings.Val()["daystart"]))
	if err != nil {
		return c, err
	}
	c.dayStart = start.Sub(start.Truncate(24 * time.Hour))
	name := fmt.Sprint(settings.Val()["tz"])
	c.zone = cmp.Or(zone.LoadRule(name), zone.Load(name)) // A file of plain dates needs none.
	rows, err := client.Do(ctx, "CHECKIN.DAILY", board, "today").Slice()
	if err != nil {
		return c, err
	} else if len(rows) != 1 {
		return c, fmt.Errorf("unexpected reply: %v", rows)
	}
	c.today = rows[0].([]any)[0].(string)
	return c, nil
}
