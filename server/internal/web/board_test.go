package web

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestBoardPage(t *testing.T) {
	f := newFixture(t)
	f.do("CHECKIN.CONFIG", "daily", "WEEKEND", "sun")
	f.do("CHECKIN.LOAD", "daily", "ann", "2023-05-01", "2024-10-15", "2024-10-16", "MADEUP", "2024-10-14")
	f.do("CHECKIN.LOAD", "daily", "bob", "2024-09-30", "2024-10-01", "2024-10-02", "2024-10-07", "2024-10-16")
	f.do("CHECKIN.LOAD", "daily", "cy", "2024-10-01")
	f.do("CHECKIN.EXCUSE", "daily", "ann", "2024-10-10")
	d := f.get("key?name=daily").shows(
		"Latest 2023 2024",
		"Users 3", "Signed today 2 0 new · Wed 16 Oct", "Active in 7 days 2 0 new", "Active in 30 days 3 2 new",
		"1 Nov 2023 to 16 Oct 2024", "Tue 1 Oct 2024: 2 signed, 1 new",
		"23 Sep 0 30 Sep 2 50% 50% 7 Oct 0",
		"Live streak ann 3 bob 1 Check-ins in 12 months bob 5 ann 3 cy 1",
		"User ann streak 3 · longest 3 · total 4",
		"Thu 10 Oct: excused Fri 11 Oct: missed Sat 12 Oct: missed Sun 13 Oct: rest Mon 14 Oct: made-up Tue 15 Oct: signed",
		"Thu 17 Oct: to-come",
	)
	if running := d.all(`class="running" title="([^"]*)"`); len(running) != 1 {
		t.Errorf("the weeks that are not over: %q", running)
	}
	if place := d.all(`(x="\d" y="\d")[^>]*><title>Wed 16 Oct`); len(place) != 1 || place[0] != `x="2" y="2"` {
		t.Errorf("today lies at %q", place)
	}
	f.get(d.links()[1]).shows("User bob streak 1 · longest 3 · total 5")
	f.get("key?name=daily&user=nobody").shows("User nobody has no check-ins")
	f.get("key?name=daily&year=2023").shows("1 Jan 2023 to 31 Dec 2023", "Check-ins in 2023 ann 1 User", "Mon 1 May: signed")
}

func TestBoardKeepsItsOwnDay(t *testing.T) {
	f := newFixture(t)
	f.do("CHECKIN.CONFIG", "daily", "TZ", "Asia/Shanghai")
	f.get("key?name=daily").shows("Signed today 0 0 new · Thu 17 Oct", "Nobody", "A user's year")
}

func TestBoardOpensOnItsLatestYear(t *testing.T) {
	f := newFixture(t)
	f.do("CHECKIN.SIGN", "daily", "ann", "1970-01-01")
	f.get("key?name=daily").shows("1 Jan 1970 to 31 Dec 1970", "User ann")
	for _, year := range []int{1969, 1970, 2099, 2100} {
		f.now = time.Date(year, time.January, 2, 0, 0, 0, 0, time.UTC)
		f.restart()
		f.get("key?name=daily").shows("Thu 1 Jan: signed")
	}
}

func TestLeaderboardLetsWritersIn(t *testing.T) {
	f := newFixture(t)
	const users = 2*usersPerStep + 100
	for user := range users {
		f.do("CHECKIN.SIGN", "daily", user)
	}
	f.do("CHECKIN.LOAD", "daily", users-1, "2024-10-14", "2024-10-15")
	f.do("CHECKIN.LOAD", "daily", usersPerStep, "2024-10-15")
	f.do("CHECKIN.LOAD", "daily", usersPerStep-1, "2024-10-15")
	leading := fmt.Sprintf("%d 3 %d 2 %d 2 0 1 1 1", users-1, usersPerStep-1, usersPerStep)
	f.get("key?name=daily").shows("Live streak "+leading, "12 months "+leading).lacks("only the first")

	// A write that had to wait for the page would never end here.
	steps := func(key string) (n int) {
		w := f.getInterrupted("key?name="+key, func() { n++; f.do("CHECKIN.SIGN", key, fmt.Sprint("late", n)) })
		if w.Code != http.StatusOK || key == "daily" && !strings.Contains(document{t, w.Body.String()}.text(), leading) {
			t.Errorf("status %d, or other leaders", w.Code)
		}
		return n
	}
	if large, small := steps("daily"), steps("small"); large < small+2 {
		t.Errorf("writers got in %d times on the large board, and %d on a small one", large, small)
	}

	f.budget.patience = 0
	f.get("key?name=daily").shows("only the first 4,096 users", "Live streak 4095 2 0 1")
}
