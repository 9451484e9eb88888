package zones

import (
	"archive/zip"
	"go/build"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryZoneIsFoundInAnyCase(t *testing.T) {
	database, err := zip.OpenReader(filepath.Join(build.Default.GOROOT, "lib", "time", "zoneinfo.zip"))
	if err != nil {
		t.Skip("this Go installation has no list of zones:", err)
	}
	defer database.Close()
	var cache Cache
	for _, file := range database.File {
		name := file.Name
		for _, typed := range []string{strings.ToUpper(name), name, " " + strings.ReplaceAll(name, "_", " ")} {
			if zone, err := cache.Find([]byte(typed)); err != nil || zone.String() != name {
				t.Errorf("find(%q) = %v, %v; want %s", typed, zone, err, name)
			}
		}
	}
	if len(cache.zones) != len(database.File) {
		t.Errorf("%d entries for %d zones", len(cache.zones), len(database.File))
	}
}

func TestUnknownZonesAreRefusedAndNotKept(t *testing.T) {
	var cache Cache
	for _, name := range []string{
		"", "Local", "Asia", "Mars/Olympus", "+08:00", "UTC+8", "Asia//Tokyo", "Asia/./Tokyo", "/UTC", "UTC\x00",
		"UTC" + strings.Repeat("x", 1000),
	} {
		if zone, err := cache.Find([]byte(name)); err == nil || len(cache.zones) > 0 {
			t.Errorf("find(%q) = %v, with %d zones kept", name, zone, len(cache.zones))
		}
	}
}
