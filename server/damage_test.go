package server

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

func fetch(t *testing.T, url string) (status int, body string) {
	t.Helper()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

// folderWithDamage has a key "k" with one flipped bit, and a sound one in database 1.
func folderWithDamage(t *testing.T, value string) (dir string) {
	dir = t.TempDir()
	s := open(t, Options{Dir: dir})
	s.DoAll([]any{"SET", "k", value}, []any{"SELECT", 1}, []any{"SET", "sound", "v"})
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "bitroll.db")
	file, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, bytes.ReplaceAll(file, []byte("telltale"), []byte("tellTale")), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestDamageIsLoggedCountedAndReported(t *testing.T) {
	for name, c := range map[string]struct {
		value   string
		command []any
		logged  string
	}{
		"record": {"telltale", []any{"GET", "k"}, "db=0 key=k"},
		"piece":  {"telltale" + noise(1, 50_000), []any{"GET", "k"}, "db=0 key=k"},
		"scan":   {"telltale", []any{"KEYS", "*"}, "bitroll.db"},
		"backup": {"telltale", []any{"SNAPSHOT", "TAKE"}, "bitroll.db"},
	} {
		t.Run(name, func(t *testing.T) {
			var log sharedLog
			s, l := open(t, Options{Dir: folderWithDamage(t, c.value), Log: log.logger()}), conntest.Listen(t)
			go func() { _ = s.ServeDashboard(l) }()
			site := "http://" + l.Addr().String()
			if status, _ := fetch(t, site+"/healthz"); status != http.StatusOK {
				t.Errorf("status %d before any read", status)
			}
			for range 3 {
				if err := s.Do(c.command...).Err(); err == nil || !strings.Contains(err.Error(), "damaged") {
					t.Fatalf("got %v", err)
				}
			}
			if text := log.String(); strings.Count(text, "level=ERROR") != 1 || !strings.Contains(text, c.logged) {
				t.Errorf("the log says %q", text)
			}
			if status, body := fetch(t, site+"/healthz"); status != http.StatusServiceUnavailable || body != "damaged\n" {
				t.Errorf("status %d: %q", status, body)
			}
			if _, body := fetch(t, site+"/metrics"); !strings.Contains(body, "bitroll_damaged_reads_total 3\n") {
				t.Errorf("the metrics lack the damage:\n%s", body)
			}
			if value, err := s.DoAll([]any{"SELECT", 1}, []any{"GET", "sound"})[1].Text(); value != "v" {
				t.Errorf("a sound key gives %q, %v", value, err)
			}
			if _, body := fetch(t, site+"/"); !strings.Contains(body, "damaged") || strings.Contains(body, "serving") {
				t.Errorf("the overview hides the damage:\n%s", body)
			}
		})
	}
}
