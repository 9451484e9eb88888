package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server"
)

func TestCheckAndCutJournal(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	expectTool(t, 1, "bitroll.db is missing", "check", "--dir", dir)
	expectTool(t, 2, "try: bitroll check --dir "+dir, "check", dir)
	succeed(t, os.CopyFS(dir, os.DirFS("../../testdata/format1")))
	expectLines := func(want string, args ...string) {
		t.Helper()
		var out strings.Builder
		if status := run(t.Context(), args, &out, &out); status != 0 || !strings.Contains(out.String(), want) {
			t.Fatalf("%q: status %d and %q; want %q", args, status, &out, want)
		}
	}
	expectLines("the next start recovers 21 transactions", "check", "--dir", dir)

	succeed(t, os.Remove(filepath.Join(dir, "journal.1")))
	expectTool(t, 1, "journal.1: the journal file is missing", "check", "--dir", dir)
	expectLines("given up: every later write", "check", "--dir", dir, "--cut-journal")
	expectTool(t, 0, " is sound: ", "check", "--dir", dir)

	embed(t, server.Options{Dir: dir})
	expectTool(t, 1, "in use by another Bitroll; stop that server first", "check", "--dir", dir, "--cut-journal")
}
