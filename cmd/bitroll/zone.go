package main

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// localZone describes time.Local for the log, such as "Asia/Tokyo (+09:00)".
func localZone() (string, error) {
	name, now := time.Local.String(), time.Now()
	// Go takes a TZ that it cannot read for UTC, which would move check-ins to
	// the wrong day.
	tz := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if name == "UTC" && tz != "" && tz != "UTC" && tz != "UTC0" {
		return "", usageError(fmt.Sprintf("TZ=%q is not a known time zone; try a name such as TZ=Asia/Tokyo", tz))
	}
	if name == "Local" {
		target, _ := os.Readlink("/etc/localtime") // not a link: no name is known
		var named bool
		if _, name, named = strings.Cut(target, "zoneinfo/"); !named {
			name, _ = now.Zone()
		}
	}
	return name + now.Format(" (-07:00)"), nil
}
