package command

import (
	"archive/zip"
	"go/build"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/internal/zone"
)

func TestEveryZoneIsFoundInAnyCase(t *testing.T) {
	database, err := zip.OpenReader(filepath.Join(build.Default.GOROOT, "lib", "time", "zoneinfo.zip"))
	if err != nil {
		t.Skip("this Go installation has no list of zones:", err)
	}
	defer database.Close()
	var cache zoneCache
	for _, file := range database.File {
		name := file.Name
		for _, typed := range []string{strings.ToUpper(name), name, " " + strings.ReplaceAll(name, "_", " ")} {
			if zone, err := cache.find([]byte(typed)); err != nil || zone.String() != name {
				t.Errorf("find(%q) = %v, %v; want %s", typed, zone, err, name)
			}
		}
	}
	if len(cache.zones) != len(database.File) {
		t.Errorf("%d entries for %d zones", len(cache.zones), len(database.File))
	}
}

func TestUnknownZonesAreRefusedAndNotKept(t *testing.T) {
	var cache zoneCache
	for _, name := range []string{
		"", "Local", "Asia", "Mars/Olympus", "+08:00", "UTC+8", "Asia//Tokyo", "Asia/./Tokyo", "/UTC", "UTC\x00",
		"UTC" + strings.Repeat("x", 1000),
	} {
		if zone, err := cache.find([]byte(name)); err == nil || len(cache.zones) > 0 {
			t.Errorf("find(%q) = %v, with %d zones kept", name, zone, len(cache.zones))
		}
	}
}

// serveFrom goes on with a server in another zone.
func (h *harness) serveFrom(name string) { h.configure(Options{Zone: zone.Load(name)}) }

func (h *harness) expectZone(board, want string) {
	h.t.Helper()
	if got := h.do("CHECKIN.CONFIG " + board); !strings.Contains(got, `2) "`+want+`"`) {
		h.t.Errorf("want the zone %s in\n%s", want, got)
	}
}

// newOpenBoard returns a board with no zone, as a tool or version 0.1.0 leaves it.
func newOpenBoard(t *testing.T) *harness {
	h := newHarness(t)
	h.configure(Options{Zone: time.UTC, LeaveZonesOpen: true})
	h.given("CHECKIN.CONFIG b TZ default MAKEUP 7 3", "CHECKIN.LOAD b 1 2024-10-01 today", "CHECKIN.SIGN b 2")
	return h
}

func TestCheckinPaysOnceAcrossAChangeOfTheServersZone(t *testing.T) {
	h := newHarness(t)
	h.setClockTo("2024-10-06T17:02:00Z")
	h.expect("CHECKIN.SIGN b u", signed(1, "2024-10-06", 1, 1, 1))
	h.crash()
	h.serveFrom("Asia/Shanghai")
	h.expect("CHECKIN.SIGN b u", signed(0, "2024-10-06", 1, 1, 0))
	h.expect("CHECKIN.SIGN other u", signed(1, "2024-10-07", 1, 1, 1))
	h.given("CHECKIN.CONFIG b DAYSTART 04:00", "COPY b copy")
	h.expectZone("copy", "UTC")

	h.given("CHECKIN.CONFIG b TZ default")
	h.restart()
	h.expectZone("b", "Asia/Shanghai")
}

func TestCheckinEveryChangeGivesAnOpenBoardTheServersZone(t *testing.T) {
	for _, write := range append(checkinWrites(), [2]string{"CONFIG b TZ default", "b"}, [2]string{"SIGN b 3 TZ Asia/Tokyo", "b"}) {
		t.Run(write[0], func(t *testing.T) {
			t.Parallel()
			h := newOpenBoard(t)
			h.serveFrom("Europe/Berlin")
			h.given("CHECKIN." + write[0])
			h.crash()
			h.expectZone("b", map[string]string{"b": "Europe/Berlin", "segment": "UTC"}[write[1]])
			if got := h.do("CHECKIN.CONFIG b"); !strings.Contains(got, "6) (integer) 7") {
				t.Errorf("the window is lost:\n%s", got)
			}
		})
	}
}

func TestCheckinWithoutChangeLeavesABoardOpen(t *testing.T) {
	h := newOpenBoard(t)
	h.serveFrom("Europe/Berlin")
	h.expectUntouched("b", func() {
		for _, line := range append(checkinReads(), "SIGN b 1", "FORGET b 9", "CONFIG b MAKEUP 7 3") {
			h.given("CHECKIN." + line)
		}
		h.expectError("CHECKIN.SIGN b 1 2062-01-01", "future")
	})
	h.serveFrom("Asia/Tokyo")
	h.expectZone("b", "Asia/Tokyo")
}

func TestCheckinTakesNoZoneUnderAWrongName(t *testing.T) {
	h := newHarness(t)
	h.configure(Options{Zone: time.FixedZone("CET", 13*3600)})
	for isNew := 1; isNew >= 0; isNew-- {
		h.expect("CHECKIN.SIGN b u", signed(isNew, "2024-10-07", 1, 1, isNew))
	}
	h.serveFrom("Asia/Tokyo")
	h.expectZone("b", "<+13>-13")
	h.expect("CHECKIN.SIGN b u", signed(0, "2024-10-07", 1, 1, 0))
}
