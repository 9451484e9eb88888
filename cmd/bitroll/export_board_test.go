package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExportBoard(t *testing.T) {
	dir := folderToExport(t,
		[]any{"SELECT", 3},
		[]any{"CHECKIN.LOAD", "daily", "1790123456789012345", "2024-10-03", "MADEUP", "2024-10-02"},
		[]any{"CHECKIN.EXCUSE", "daily", "away", "2024-10-01..2024-10-02"},
		[]any{"CHECKIN.LOAD", "daily", "=1+1", "2024-10-01"},
	)
	file, report := runExport(t, 0, "--board", "daily", "--db", "3", "--dir", dir)
	want := "user_id,date,is_backup\n'1790123456789012345,2024-10-02,1\n'1790123456789012345,2024-10-03,0\n'=1+1,2024-10-01,0\n"
	if string(file) != "\uFEFF"+want {
		t.Errorf("got %q", file)
	}
	for _, want := range []string{"exported 3 check-ins of 2 users", "changing 2 ids", "2 excused days"} {
		if !strings.Contains(report, want) {
			t.Errorf("no %q in %q", want, report)
		}
	}
	if file, _ = runExport(t, 0, "--board", "daily", "--db", "3", "--dir", dir, "--verbatim"); string(file) != strings.ReplaceAll(want, "'", "") {
		t.Errorf("verbatim: got %q", file)
	}
}

func TestExportBoardRefusals(t *testing.T) {
	dir, file := folderToExport(t, []any{"SET", "text", "a"}), filepath.Join(t.TempDir(), "out.csv")
	expectTool(t, 1, `database 0 has no board "daily"`, "export", file, "--dir", dir, "--board", "daily")
	expectTool(t, 1, "is a string, not a board", "export", file, "--dir", dir, "--board", "text")
	expectTool(t, 2, "which --board names", "export", file, "--dir", dir)
	expectTool(t, 2, "it takes a name", "export", file, "--dir", dir, "--board", "")
	expectTool(t, 2, "one --db", "export", file, "--dir", dir, "--board", "daily", "--db", "0,1")
	if _, err := os.Stat(file); err == nil {
		t.Error("a file was made")
	}
}
