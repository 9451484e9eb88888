package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestBoardKeepsTheZoneOfItsFirstServer(t *testing.T) {
	binary, dir := build(t), filepath.Join(t.TempDir(), "data")
	expectImport(t, 0, "1 new check-in", "user_id,date\n7,2024-10-01\n", "--dir", dir)
	for i, zone := range []string{"Pacific/Pago_Pago", "Pacific/Kiritimati"} {
		t.Setenv("TZ", zone)
		p := launch(t, binary, "--dir", dir)
		reply, err := p.client.Do(t.Context(), "CHECKIN.SIGN", "daily", 8, "2024-10-05T10:30:00Z").Result()
		succeed(t, err)
		if got := reply.(map[any]any); fmt.Sprint(got["date"], " ", got["new"]) != fmt.Sprint("2024-10-04 ", 1-i) {
			t.Errorf("served from %s: %v", zone, got)
		}
		p.kill()
	}
}

func TestBoardKeepsAZoneThatHasNoName(t *testing.T) {
	pagoPago, err := os.ReadFile("/usr/share/zoneinfo/Pacific/Pago_Pago")
	if err != nil {
		t.Skip("needs the machine's zone files:", err)
	}
	binary := build(t)
	for want, file := range map[string][]byte{
		"Pacific/Pago_Pago": pagoPago,
		// The file's last line is its present rule. No place has this one.
		"<-11>11<-1045>10:45,M3.2.0/2,M11.1.0/2": bytes.Replace(pagoPago, []byte("\nSST11\n"), []byte("\nSST11SDT10:45,M3.2.0,M11.1.0\n"), 1),
	} {
		dir, copied := t.TempDir(), filepath.Join(t.TempDir(), "localtime")
		succeed(t, os.WriteFile(copied, file, 0o600))
		for i, zone := range []string{copied, "Pacific/Kiritimati"} {
			t.Setenv("TZ", zone)
			p := launch(t, binary, "--dir", dir)
			reply, err := p.client.Do(t.Context(), "CHECKIN.SIGN", "daily", 8, "2024-10-05T10:30:00Z").Result()
			succeed(t, err)
			settings, err := p.client.Do(t.Context(), "CHECKIN.CONFIG", "daily").Result()
			succeed(t, err)
			signed := reply.(map[any]any)
			if got := fmt.Sprintln(settings.(map[any]any)["tz"], signed["date"], signed["new"]); got != fmt.Sprintln(want, "2024-10-04", 1-i) {
				t.Errorf("served from %s: %s", zone, got)
			}
			p.kill()
		}
	}
}
