package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/boardcsv"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/endpoint"
	"github.com/bitroll/bitroll/internal/phrase"
	"github.com/bitroll/bitroll/server"
)

func csvFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "checkins.csv")
	writeFile(t, path, []byte(content))
	return path
}

func expectImport(t *testing.T, status int, want, content string, args ...string) {
	t.Helper()
	var out strings.Builder
	args = append([]string{"import", csvFile(t, content), "--board", "daily"}, args...)
	if got := run(t.Context(), args, &out, &out); got != status || !strings.Contains(out.String(), want) {
		t.Fatalf("%q: status %d and %q; want %d and %q", args, got, &out, status, want)
	}
}

func expectCalendar(t *testing.T, live embedded, want string) {
	t.Helper()
	if got, err := live.client.Do(t.Context(), "CHECKIN.CALENDAR", "daily", 7, "2024-10-01..2024-10-04").Text(); err != nil || got != want {
		t.Errorf("calendar %q, %v; want %q", got, err, want)
	}
}

func TestCSVImportIntoARunningServer(t *testing.T) {
	const file = "user_id,date,is_backup\n7,2024-10-03,1\n7,2024-10-01,1\n8,2024-10-01,0\n7,2024-10-01,0\n"
	live := embed(t, server.Options{Dir: t.TempDir()})
	expectImport(t, 0, `would load 4 rows (2 make-ups, 2024-10-01..2024-10-03) into board "daily"`, file, "--port", live.port, "--dry-run")
	expectImport(t, 1, `line 6: "soon" is not a date`, file+"9,soon,0\n", "--port", live.port)
	if keys := live.client.DBSize(t.Context()).Val(); keys != 0 {
		t.Fatalf("%d keys after a dry run and a bad file", keys)
	}
	expectImport(t, 0, ": 3 new check-ins", file, "--port", live.port)
	expectImport(t, 0, ": 0 new check-ins", file, "--port", live.port)
	expectCalendar(t, live, "10M0")
	expectImport(t, 0, "no column is_backup", "user_id,date,late\n7,2024-10-04,1\n", "--port", live.port)
	expectCalendar(t, live, "10M1")

	mustDo(t, live.Server, []any{"SET", "daily", "text"})
	expectImport(t, 1, "WRONGTYPE", file, "--port", live.port, "--dry-run")
}

func TestCSVImportFollowsTheBoardsZone(t *testing.T) {
	live := embed(t, server.Options{Dir: t.TempDir()})
	mustDo(t, live.Server, []any{"CHECKIN.CONFIG", "daily", "TZ", "Asia/Shanghai", "DAYSTART", "04:00"})
	expectImport(t, 0, "zone, Asia/Shanghai, gave the day of 2 timestamps",
		"user_id,date\n7,2024-10-01 19:59:59\n7,2024-10-02 20:00:00\n", "--port", live.port, "--tz", "UTC")
	expectCalendar(t, live, "1010")
}

func TestCSVImportDoesNotGuessAnotherMachinesZone(t *testing.T) {
	const file = "user_id,date\n7,2024-10-01T12:00:00Z\n"
	here := embed(t, server.Options{Dir: t.TempDir()})
	expectImport(t, 0, "1 new check-in", file, "--port", here.port)
	away := embed(t, server.Options{Dir: t.TempDir(), Zone: time.FixedZone("Local", 13*3600+60)})
	expectImport(t, 0, "zone, <+1301>-13:01, gave the day of 1 timestamp", file, "--port", away.port)
	expectCalendar(t, away, "0100")
	expectImport(t, 0, "1 new check-in", "user_id,date\n7,2024-10-01\n", "--port", away.port)
}

func TestCSVImportThatLoadsNothingMakesNoFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	expectImport(t, 0, "would load 1 row", "user_id,date\n7,2024-10-01\n", "--dir", dir, "--dry-run")
	expectImport(t, 0, "no rows", "user_id,date\n", "--dir", dir)
	expectImport(t, 1, "nothing was loaded", "user_id,date\n7,2024-10-01\n1.79E+18,2024-10-01\n", "--dir", dir)
	expectImport(t, 2, "dmy, mdy or ymd", "", "--dir", dir, "--date-order", "us")
	expectTool(t, 2, "needs --board", "import", "checkins.csv", "--dir", dir)
	if _, err := os.Stat(dir); err == nil {
		t.Error("a folder was made")
	}
}

func TestCSVImportSaysWhenItStoppedHalfway(t *testing.T) {
	live := embed(t, server.Options{Dir: t.TempDir()})
	job, err := parseCSVImport([]string{"-", "--board", "daily", "--port", live.port})
	succeed(t, err)
	job.stderr = t.Output()
	succeed(t, job.askBoard(t.Context()))
	defer job.store.Close()
	spool := boardcsv.NewSpool()
	defer spool.Close()
	succeed(t, spool.Add(boardcsv.Row{User: "7"}))
	succeed(t, live.Close())
	if _, err := boardcsv.Load(t.Context(), job.store.Client(job.db), job.board, spool, 1, job.stderr); err == nil || !strings.Contains(err.Error(), "incomplete, with at least 0 of 1 rows") {
		t.Errorf("load = %v", err)
	}
}

func TestBoardRoundTrip(t *testing.T) {
	const recordsPerPage = 1024 // as the export reads them
	r := rand.New(rand.NewPCG(8, 0))
	var commands [][]any
	for i := range 3 * recordsPerPage { // and more than one pipeline of the import
		words := []any{"CHECKIN.LOAD", "daily", fmt.Sprintf([]string{"%d", "0%d", "179%08d00000000", "=A%d", "a,\"\n\xff%d"}[i%5], i)}
		for n := range 30 {
			if n == 27 {
				words = append(words, "MADEUP")
			}
			words = append(words, time.Date(2023, 1, r.IntN(700), 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
		}
		commands = append(commands, words)
	}
	dirs := []string{folderToExport(t, commands...), filepath.Join(t.TempDir(), "new")}
	first, _ := runExport(t, 0, "--board", "daily", "--dir", dirs[0])
	expectImport(t, 0, phrase.Plural(bytes.Count(first, []byte("\n"))-1, "new check-in"), string(first), "--dir", dirs[1], "--db", "20")
	var records [2]string
	for i, db := range []int{0, 20} {
		from, err := (&endpoint.Place{Dir: dirs[i]}).Open(t.Context(), false)
		succeed(t, err)
		page, err := from.Client(db).Do(t.Context(), "CHECKIN.RECORDS", "daily", 0, "COUNT", 3*recordsPerPage).Slice()
		succeed(t, err)
		succeed(t, from.Close())
		records[i] = fmt.Sprintf("%q", page)
	}
	if records[0] != records[1] {
		t.Errorf("the boards differ:\n%.300s\n%.300s", records[0], records[1])
	}
}
