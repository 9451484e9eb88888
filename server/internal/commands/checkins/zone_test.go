package checkins_test

import (
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/internal/zone"
	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

// serveFrom goes on with a server in another zone.
func serveFrom(h *commandtest.Harness, name string) {
	h.Configure(engine.Options{Zone: zone.Load(name)})
}

func expectZone(h *commandtest.Harness, board, want string) {
	h.T.Helper()
	if got := h.Do("CHECKIN.CONFIG " + board); !strings.Contains(got, `2) "`+want+`"`) {
		h.T.Errorf("want the zone %s in\n%s", want, got)
	}
}

// newOpenBoard returns a board with no zone, as a tool or version 0.1.0 leaves it.
func newOpenBoard(t *testing.T) *commandtest.Harness {
	h := commandtest.New(t)
	h.Configure(engine.Options{Zone: time.UTC, LeaveZonesOpen: true})
	given(h, "CHECKIN.CONFIG b TZ default MAKEUP 7 3", "CHECKIN.LOAD b 1 2024-10-01 today", "CHECKIN.SIGN b 2")
	return h
}

func TestCheckinPaysOnceAcrossAChangeOfTheServersZone(t *testing.T) {
	h := commandtest.New(t)
	h.SetClockTo("2024-10-06T17:02:00Z")
	h.Expect("CHECKIN.SIGN b u", signed(1, "2024-10-06", 1, 1, 1))
	h.Crash()
	serveFrom(h, "Asia/Shanghai")
	h.Expect("CHECKIN.SIGN b u", signed(0, "2024-10-06", 1, 1, 0))
	h.Expect("CHECKIN.SIGN other u", signed(1, "2024-10-07", 1, 1, 1))
	given(h, "CHECKIN.CONFIG b DAYSTART 04:00", "COPY b copy")
	expectZone(h, "copy", "UTC")

	given(h, "CHECKIN.CONFIG b TZ default")
	h.Restart()
	expectZone(h, "b", "Asia/Shanghai")
}

func TestCheckinEveryChangeGivesAnOpenBoardTheServersZone(t *testing.T) {
	for _, write := range append(checkinWrites(), [2]string{"CONFIG b TZ default", "b"}, [2]string{"SIGN b 3 TZ Asia/Tokyo", "b"}) {
		t.Run(write[0], func(t *testing.T) {
			t.Parallel()
			h := newOpenBoard(t)
			serveFrom(h, "Europe/Berlin")
			given(h, "CHECKIN."+write[0])
			h.Crash()
			expectZone(h, "b", map[string]string{"b": "Europe/Berlin", "segment": "UTC"}[write[1]])
			if got := h.Do("CHECKIN.CONFIG b"); !strings.Contains(got, "6) (integer) 7") {
				t.Errorf("the window is lost:\n%s", got)
			}
		})
	}
}

func TestCheckinWithoutChangeLeavesABoardOpen(t *testing.T) {
	h := newOpenBoard(t)
	serveFrom(h, "Europe/Berlin")
	expectUntouched(h, "b", func() {
		for _, line := range append(checkinReads(), "SIGN b 1", "FORGET b 9", "CONFIG b MAKEUP 7 3") {
			given(h, "CHECKIN."+line)
		}
		expectError(h, "CHECKIN.SIGN b 1 2062-01-01", "future")
	})
	serveFrom(h, "Asia/Tokyo")
	expectZone(h, "b", "Asia/Tokyo")
}

func TestCheckinTakesNoZoneUnderAWrongName(t *testing.T) {
	h := commandtest.New(t)
	h.Configure(engine.Options{Zone: time.FixedZone("CET", 13*3600)})
	for isNew := 1; isNew >= 0; isNew-- {
		h.Expect("CHECKIN.SIGN b u", signed(isNew, "2024-10-07", 1, 1, isNew))
	}
	serveFrom(h, "Asia/Tokyo")
	expectZone(h, "b", "<+13>-13")
	h.Expect("CHECKIN.SIGN b u", signed(0, "2024-10-07", 1, 1, 0))
}
