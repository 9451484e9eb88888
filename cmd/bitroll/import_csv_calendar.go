package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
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
	c.zone, _ = time.LoadLocation(fmt.Sprint(settings.Val()["tz"])) // A file of plain dates needs none.
	var instants, want []string
	if c.zone == time.Local { // The server meant its own machine's, which has no name.
		instants, want = c.sampleDayStarts()
	}
	days, err := askDays(ctx, client, board, append(instants, "today"))
	if err != nil {
		return c, err
	}
	if c.today = days[len(want)]; !slices.Equal(days[:len(want)], want) {
		c.zone = nil
	}
	return c, nil
}

// sampleDayStarts returns instants around the start of one day a week for ten years, and their days.
func (c boardCalendar) sampleDayStarts() (instants, days []string) {
	year, month, today := time.Now().Date()
	for week := 1; week <= 520; week++ {
		start := time.Date(year, month, today-7*week, 0, int(c.dayStart.Minutes()), 0, 0, c.zone)
		_, offset := start.Zone()
		if _, before := start.Add(-24 * time.Hour).Zone(); before != offset {
			continue // After a clock change, the wall clock alone does not tell the day.
		}
		for _, at := range []time.Time{start.Add(-time.Second), start} {
			instants = append(instants, at.Format(time.RFC3339))
			days = append(days, at.UTC().Add(time.Duration(offset)*time.Second-c.dayStart).Format(time.DateOnly))
		}
	}
	return instants, days
}

// askDays has the server read dates that are not in the future.
func askDays(ctx context.Context, client *redis.Client, board string, dates []string) (days []string, err error) {
	pipe := client.Pipeline()
	for _, date := range dates {
		pipe.Do(ctx, "CHECKIN.DAILY", board, date)
	}
	replies, err := pipe.Exec(ctx)
	if err != nil {
		return nil, err
	}
	for _, reply := range replies {
		rows, _ := reply.(*redis.Cmd).Slice()
		if len(rows) != 1 {
			return nil, fmt.Errorf("unexpected reply: %v", reply)
		}
		days = append(days, rows[0].([]any)[0].(string))
	}
	return days, nil
}
