package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestDemoServesAYearAndCleansUp(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, out := io.Pipe()
	go func() { out.CloseWithError(run(ctx, out)) }()

	lines := bufio.NewScanner(printed)
	var page []byte
	for lines.Scan() {
		if address, found := strings.CutPrefix(lines.Text(), "Dashboard: "); found {
			response, err := http.Get(address + "key?name=rewards")
			if err != nil {
				t.Fatal(err)
			}
			page, _ = io.ReadAll(response.Body)
			response.Body.Close()
			if folders, _ := os.ReadDir(temporary); len(folders) != 1 {
				t.Errorf("the temporary folder holds %v", folders)
			}
			stop()
		}
	}
	if text := string(page); lines.Err() != nil || !strings.Contains(text, "Daily active users") || strings.Contains(text, ": 0 signed") {
		t.Errorf("%v, or a day without check-ins in\n%.2000s", lines.Err(), page)
	}
	if left, err := os.ReadDir(temporary); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", left, err)
	}
}
