package zone

import (
	"testing"
	"time"
)

func TestRules(t *testing.T) {
	// Every one of these zones had its present rule by then.
	now := time.Date(2025, 1, 15, 0, 0, 0, 0, time.UTC)
	for zone, want := range map[*time.Location]string{
		time.FixedZone("", 0):          "<+00>0",
		time.FixedZone("CET", 13*3600): "<+13>-13",
		time.FixedZone("", -3723):      "<-0102>1:02:03",
		Load("Asia/Kathmandu"):         "<+0545>-5:45",
		Load("Europe/Dublin"):          "<+00>0<+01>-1,M3.5.0/1,M10.5.0/2",
		Load("America/New_York"):       "<-05>5<-04>4,M3.2.0/2,M11.1.0/2",
		Load("Australia/Lord_Howe"):    "<+1030>-10:30<+11>-11,M10.1.0/2,M4.1.0/2",
		Load("America/Nuuk"):           "<-02>2<-01>1,M3.5.0/-1,M10.5.0/0",
		Load("Asia/Jerusalem"):         "<+02>-2<+03>-3,M3.4.4/26,M10.5.0/2",
		Load("Africa/Cairo"):           "<+02>-2<+03>-3,M4.5.5/0,M10.5.4/24",
	} {
		got := ruleOf(zone, now)
		if got != want {
			t.Errorf("%s: got %s, want %s", zone, got, want)
			continue
		}
		rule := LoadRule(got)
		for at := now; at.Year() < 2030; at = at.Add(30 * time.Minute) {
			if offsetAt(at.In(rule)) != offsetAt(at.In(zone)) {
				t.Fatalf("%s is wrong at %v", got, at)
			}
		}
	}
}

func TestClockChangesWithoutARuleLeaveThePresentOffset(t *testing.T) {
	// Morocco's clocks follow Ramadan.
	if got := ruleOf(Load("Africa/Casablanca"), time.Date(2022, 1, 15, 0, 0, 0, 0, time.UTC)); got != "<+01>-1" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyRulesAreLoadedAsRules(t *testing.T) {
	for _, text := range []string{"", "UTC", "UTC+8", "<", "<+01>", "<+01>-1\n", "<+01>-999", "<+01>-1<+02>-2", "<+01>-1<+02>-2,M13.5.0/2,M10.5.0/3"} {
		if zone := LoadRule(text); zone != nil {
			t.Errorf("LoadRule(%q) = %v", text, zone)
		}
	}
}
