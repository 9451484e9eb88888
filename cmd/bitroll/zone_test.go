package main

import (
	"fmt"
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
