package checkin

import (
	"strings"
	"testing"
)

func FuzzParsePeriod(f *testing.F) {
	for _, text := range []string{
		"2024-10-05", "20241005", "2024年10月5日", "2024-W41", "2024/10..today", "2024-10-05T23:59:60+08:00", "all", "05/10/2024",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		clock := testClock()
		period, err := clock.ParsePeriod(text)
		day, dayErr := clock.ParseDate(text)
		if oneDay := err == nil && period.First == period.Last; oneDay != (dayErr == nil) || oneDay && day != period.First {
			t.Fatalf("as a period %s, %v; as a date %s, %v", period, err, day, dayErr)
		}
		if err != nil {
			if len(err.Error()) > 500 || strings.ContainsAny(err.Error(), "\r\n") {
				t.Fatalf("the error is %q", err)
			}
			return
		}
		again, err := clock.ParsePeriod([]byte(period.String()))
		if err != nil || again.First != period.First || again.Last != period.Last || period.First < MinDay || period.Last > MaxDay {
			t.Fatalf("%s reads back as %s, %v", period, again, err)
		}
	})
}
