package checkin

import (
	"archive/zip"
	"go/build"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"
)

// eachZone visits the zones that ship with Go.
func eachZone(t *testing.T, visit func(*time.Location)) {
	database, err := zip.OpenReader(filepath.Join(build.Default.GOROOT, "lib", "time", "zoneinfo.zip"))
	if err != nil {
		t.Skip("this Go installation has no list of zones:", err)
	}
	defer database.Close()
	for _, file := range database.File {
		data, err := fs.ReadFile(database, file.Name)
		if err != nil {
			t.Fatal(err)
		}
		zone, err := time.LoadLocationFromTZData(file.Name, data)
		if err != nil {
			t.Fatal(err)
		}
		visit(zone)
	}
}

// clockChanges returns, to within an hour, when a zone's offset changed from 1973 to 2040.
func clockChanges(zone *time.Location) (changes []time.Time) {
	const week = 7 * 24 * time.Hour
	offset := func(at time.Time) int { _, offset := at.Zone(); return offset }
	for at := time.Date(1973, 1, 1, 0, 0, 0, 0, time.UTC).In(zone); at.Year() < 2040; at = at.Add(week) {
		if before := offset(at); offset(at.Add(week)) != before {
			change := at
			for offset(change) == before {
				change = change.Add(time.Hour)
			}
			changes = append(changes, change)
		}
	}
	return changes
}

func TestTodayIsTheLatestDayThatTheWallClockHasShown(t *testing.T) {
	random, held := rand.New(rand.NewPCG(12, 2)), 0
	eachZone(t, func(zone *time.Location) {
		for _, change := range clockChanges(zone) {
			// Midnight, or a time in or near the hours that are repeated or skipped.
			near := change.Add(time.Duration(random.IntN(17)-8) * 15 * time.Minute)
			settings := Settings{DayStart: min(random.IntN(4), 1) * (near.Hour()*60 + near.Minute())}
			latest := MinDay
			for at := change.Add(-3 * time.Hour); at.Before(change.Add(4 * time.Hour)); at = at.Add(15 * time.Minute) {
				for _, now := range []time.Time{at.Add(-time.Second), at} {
					shown := Date(now.Date())
					if now.Hour()*60+now.Minute() < settings.DayStart {
						shown--
					}
					if latest = max(latest, shown); shown < latest {
						held++
					}
					if got := settings.Clock(now, zone).Today(); got != latest {
						t.Fatalf("%s, days from minute %d: today at %s is %s, want %s", zone, settings.DayStart, now, got, latest)
					}
				}
			}
		}
	})
	if held < 1000 {
		t.Errorf("only %d instants had a wall clock behind today", held)
	}
}
