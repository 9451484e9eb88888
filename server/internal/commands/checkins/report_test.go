package checkins_test

import (
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
)

func TestCheckinStoreSurvivesACrash(t *testing.T) {
	h := commandtest.New(t)
	h.Do("CHECKIN.SIGN daily 5 yesterday")
	h.Do("CHECKIN.SIGN daily 9000000000 yesterday")
	h.Restart()
	h.Do("CHECKIN.SIGN daily 5")
	h.Do("CHECKIN.SIGN remind 1")
	h.Do("PEXPIRE remind 5")
	h.Do("SET emptied x")
	h.Advance(time.Second)
	h.Play(`
		> CHECKIN.STORE remind daily yesterday EXCEPT today
		(integer) 1
		> CHECKIN.STORE emptied daily 2023
		(integer) 0
		> MULTI
		OK
		> CHECKIN.UNSIGN daily 9000000000 all
		QUEUED
		> CHECKIN.STORE perfect daily yesterday..month ALL
		QUEUED
		> BITCOUNT perfect
		QUEUED
		> DEL daily
		QUEUED
		> EXEC
		1) (integer) 1
		2) (integer) 1
		3) (integer) 1
		4) (integer) 1`)
	h.Advance(72 * time.Hour)
	for _, interrupt := range []func(){func() {}, h.Crash, h.Restart} {
		interrupt()
		h.Play(`
			> BITPOS remind 1
			(integer) 9000000000
			> BITCOUNT remind
			(integer) 1
			> TTL remind
			(integer) -1
			> GET perfect
			"\x04"
			> EXISTS emptied daily
			(integer) 0`)
	}
}

func TestCheckinReportErrorsNameTheCauseAndChangeNothing(t *testing.T) {
	h := commandtest.New(t)
	h.Do("CHECKIN.SIGN daily 5")
	h.Do("CHECKIN.SIGN daily 007")
	h.Do("SET kept x")
	for line, cause := range map[string]string{
		"STORE kept daily today":                                        `"007"`,
		"STORE kept daily 2024-13":                                      `"2024-13"`,
		"STORE daily daily 2023":                                        "holds a check-in board",
		"STORE daily missing today":                                     "holds a check-in board",
		"STORE daily kept today":                                        "WRONGTYPE",
		"ACTIVE daily today SOME":                                       `"SOME"`,
		"ACTIVE daily today COUNT 5":                                    `"COUNT"`,
		"ACTIVE daily today EXCEPT":                                     "EXCEPT needs a period",
		"ACTIVE daily today TZ Mars":                                    `"Mars"`,
		"USERS daily x today":                                           "invalid cursor",
		"USERS daily 0 today COUNT 0":                                   "COUNT needs",
		"DAILY daily TZ UTC":                                            "needs a period",
		"RETENTION daily week BY YEAR OFFSETS 1":                        `"YEAR"`,
		"RETENTION daily week NEW OFFSETS":                              "OFFSETS needs",
		"RETENTION daily week OFFSETS 1 -1":                             `"-1"`,
		"TOP daily BEST 3":                                              `"BEST"`,
		"TOP daily STREAK 3 week":                                       `"week"`,
		"TOP daily TOTAL -3":                                            `"-3"`,
		"RETENTION daily 1970..2099 OFFSETS" + strings.Repeat(" 1", 22): "limit of 1000000",
	} {
		if got := h.Do("CHECKIN." + line); !strings.HasPrefix(got, "(error)") || !strings.Contains(got, cause) {
			t.Errorf("%s: got %.200s, want an error with %s", line, got, cause)
		}
	}
	h.Crash()
	h.Expect("GET kept", `"x"`)
	h.Expect("CHECKIN.ACTIVE daily all", commandtest.Integer(2))
}

func TestCheckinReportsAtTheEdges(t *testing.T) {
	h := commandtest.New(t)
	h.Do("CHECKIN.SIGN daily 5")
	h.Do("CHECKIN.MAKEUP daily 5 2024-09-20")
	h.Play(`
		> CHECKIN.RETENTION daily all BY WEEK OFFSETS 0 9223372036854775807 TZ UTC
		1) 1) "2024-09-30"
		   2) (integer) 1
		   3) (integer) 1
		   4) (nil)
		> CHECKIN.RETENTION missing today ANY OFFSETS 0
		1) 1) "2024-10-06"
		   2) (integer) 0
		   3) (integer) 0
		> CHECKIN.DAILY daily all
		1) 1) "2024-10-06"
		   2) (integer) 1
		   3) (integer) 1
		> CHECKIN.DAILY missing all
		(empty array)
		> CHECKIN.TOP missing STREAK 5
		(empty array)
		> CHECKIN.ACTIVE daily today TZ Pacific/Kiritimati
		(integer) 0`)
}
