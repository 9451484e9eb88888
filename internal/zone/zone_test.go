package zone

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTZIsHonouredWhereGoIgnoresIt(t *testing.T) {
	ignored, unread := time.FixedZone("Local", 3600), time.FixedZone("UTC", 0)
	for _, c := range []struct {
		local    *time.Location
		tz, want string
		refused  bool
	}{
		{ignored, "Asia/Tokyo", "Asia/Tokyo", false},
		{ignored, ":Asia/Tokyo", "Asia/Tokyo", false},
		{ignored, "UTC0", "UTC", false},
		{ignored, "", "Local", false},
		{ignored, ":/etc/localtime", "Local", false},
		{ignored, "Asia/Tokio", "Local", true},
		{unread, "Asia/Tokio", "UTC", true},
		{unread, "UTC", "UTC", false},
		// A program has set time.Local itself.
		{time.UTC, "Asia/Tokyo", "UTC", false},
		{Load("Europe/Berlin"), "Asia/Tokyo", "Europe/Berlin", false},
	} {
		if got, err := honourTZ(c.local, c.tz); got.String() != c.want || (err != nil) != c.refused {
			t.Errorf("%s with TZ=%s: got %s, %v; want %s", c.local, c.tz, got, err, c.want)
		}
	}
}

func TestNameIsOnlyOneThatKeepsTheSameTime(t *testing.T) {
	for zone, want := range map[*time.Location]string{
		time.UTC:                               "UTC",
		Load("America/Argentina/Buenos_Aires"): "America/Argentina/Buenos_Aires",
		time.FixedZone("/usr/share/zoneinfo/posix/Asia/Tokyo", 9*3600): "Asia/Tokyo",
		time.FixedZone("CET", 3600):                                    "",
		time.FixedZone("UTC", 8*3600):                                  "",
		time.FixedZone("", 0):                                          "",
	} {
		if got := ownName(zone); got != want {
			t.Errorf("ownName(%q) = %q, want %q", zone, got, want)
		}
	}
}

func TestMachinesName(t *testing.T) {
	for _, c := range []struct{ about, zone, link, written, want string }{
		{"a link", "Asia/Tokyo", "../usr/share/zoneinfo/Asia/Tokyo", "Asia/Seoul", "Asia/Tokyo"},
		{"a link to a link", "Asia/Tokyo", "static", "", "Asia/Tokyo"},
		{"a copy", "Europe/Berlin", "", "Europe/Berlin\n", "Europe/Berlin"},
		{"a copy of UTC", "UTC", "", "", "UTC"},
		{"a link to UTC", "UTC", "/usr/share/zoneinfo/Etc/UTC", "", "UTC"},
		{"a copy with no name", "Europe/Berlin", "", "", ""},
		{"a name whose clocks change at another hour", "Asia/Beirut", "", "Europe/Helsinki", ""},
		{"a host's zone in a container", "Asia/Shanghai", "/usr/share/zoneinfo/Etc/UTC", "Etc/UTC", ""},
	} {
		t.Run(c.about, func(t *testing.T) {
			t.Chdir(t.TempDir())
			tokyo := filepath.Join("Asia", "Tokyo")
			if err := os.MkdirAll(tokyo, 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile("timezone", []byte(c.written), 0o600); err != nil {
				t.Fatal(err)
			}
			if c.link != "" && (os.Symlink(tokyo, "static") != nil || os.Symlink(c.link, "localtime") != nil) {
				t.Skip("needs symbolic links")
			}
			if got := firstAlike(Load(c.zone), machineNames("localtime", "timezone")); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// withoutName returns a zone as Go reads it from a copy of its file.
func withoutName(t *testing.T, name string) *time.Location {
	t.Helper()
	file, err := os.ReadFile(filepath.Join("/usr/share/zoneinfo", name))
	if err != nil {
		t.Skip("needs the machine's zone files:", err)
	}
	zone, err := time.LoadLocationFromTZData("Local", file)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestIdentifyFindsTheNameOfACopiedFile(t *testing.T) {
	for _, name := range []string{"Europe/Berlin", "Europe/Paris", "Asia/Shanghai", "Asia/Tokyo", "America/Sao_Paulo", "Africa/Casablanca"} {
		// The machine's own name comes first if it keeps the same time.
		if zone := withoutName(t, name); ownName(zone) == "" && Identify(zone) != name {
			t.Errorf("got %s, want %s", Identify(zone), name)
		}
	}
}

func TestIdentifyInventsNoName(t *testing.T) {
	const yearly = "<+01>-1<+02>-2,M3.5.0/2,M10.5.0/3" // Windows applies the present rule to all years.
	for zone, want := range map[*time.Location]string{
		time.UTC: "UTC", time.FixedZone("", 9*3600): "<+09>-9", time.FixedZone("CET", 3600): "<+01>-1", parseRule(yearly): yearly,
	} {
		if got := Identify(zone); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEveryListedNameLoads(t *testing.T) {
	for _, name := range distinctNames() {
		if Load(name) == nil {
			t.Errorf("%q is unknown", name)
		}
	}
}
