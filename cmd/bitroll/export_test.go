package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/redcon"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/endpoint"
	"github.com/bitroll/bitroll/internal/phrase"
	"github.com/bitroll/bitroll/server"
)

const exportDatabases = 40

// The sizes at which package transfer changes its method.
const (
	gapBytes, shortString, pageBytes = 128, 4 << 10, 256 << 10
	fewBits, offsetsAtOnce           = 64, 1024
	maxMembers, keysAtOnce           = 4096, 1000
)

func openForExport(t *testing.T, dir string, commands ...[]any) *server.Server {
	t.Helper()
	s, err := server.Open(server.Options{Dir: dir, Databases: exportDatabases})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	mustDo(t, s, commands...)
	return s
}

func mustDo(t *testing.T, s *server.Server, commands ...[]any) {
	t.Helper()
	for i, reply := range s.DoAll(commands...) {
		if reply.Err() != nil {
			t.Fatalf("%.100q: %v", fmt.Sprint(commands[i]), reply.Err())
		}
	}
}

// folderToExport returns a stopped folder.
func folderToExport(t *testing.T, commands ...[]any) string {
	t.Helper()
	dir := t.TempDir()
	if err := openForExport(t, dir, commands...).Close(); err != nil {
		t.Fatal(err)
	}
	return dir
}

func runExport(t *testing.T, status int, args ...string) (script []byte, report string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if got := run(t.Context(), append([]string{"export"}, args...), &stdout, &stderr); got != status {
		t.Fatalf("export %q: status %d, want %d\n%s", args, got, status, &stderr)
	}
	return stdout.Bytes(), stderr.String()
}

func scriptCommands(t *testing.T, script []byte) (commands [][]any) {
	t.Helper()
	for len(script) > 0 {
		n, request := redcon.ReadNextRESP(script)
		if n == 0 {
			t.Fatalf("not a command: %.40q", script)
		}
		var words []any
		request.ForEach(func(word redcon.RESP) bool { words = append(words, word.String()); return true })
		commands, script = append(commands, words), script[n:]
	}
	return commands
}

// describeKeys returns all that there is to know of each key.
func describeKeys(t *testing.T, dir string) map[string]any {
	t.Helper()
	from, err := (&endpoint.Place{Dir: dir}).Open(t.Context(), false)
	if err != nil {
		t.Fatal(err)
	}
	defer from.Close()
	ctx, all := t.Context(), map[string]any{}
	databases, err := from.FilledDatabases(ctx, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, db := range databases {
		c := from.Client(db.Number)
		for _, key := range c.Keys(ctx, "*").Val() {
			all[fmt.Sprint(db.Number, "/", key)] = []any{
				c.Type(ctx, key).Val(), c.Do(ctx, "PEXPIRETIME", key).Val(), c.StrLen(ctx, key).Val(),
				c.Do(ctx, "BITMAP.EXPORT", key).Val(), slices.Sorted(slices.Values(c.SMembers(ctx, key).Val())),
			}
		}
	}
	return all
}

// awkwardKeys makes strings and sets on both sides of each size at which export changes its method.
func awkwardKeys() [][]any {
	source := rand.NewChaCha8([32]byte{8})
	r := rand.New(source)
	noise := func(n int) []byte { b := make([]byte, n); _, _ = io.ReadFull(source, b); return b }
	commands := [][]any{
		{"SET", "", "no name"}, {"SET", "empty", ""}, {"SET", "\x00\xff\r\n \"", "\r\n*1\r\n"}, {"INCRBY", "counter", -7},
		{"SET", "padded", "a\x00\x00"}, {"SETBIT", "last bit", 1<<32 - 1, 1}, {"SETBIT", "only zeros", 1<<32 - 1, 0},
		{"SADD", "odd members", "", "\x00", "a\r\nb"}, {"SADD", "long members", noise(pageBytes), noise(pageBytes), "a"},
	}
	sizes := []int{1, gapBytes - 1, gapBytes, shortString, shortString + 1, pageBytes, 2*pageBytes + 1}
	for i, size := range sizes {
		commands = append(commands, []any{"SET", fmt.Sprint("noise", i), noise(size)}, []any{"SET", fmt.Sprint("zeros", i), make([]byte, size)})
	}
	for i := range 60 {
		key, span := fmt.Sprint("mixed", i), 1<<(8+r.IntN(21))
		bits := []any{"BITMAP.ADD", key}
		for range []int{fewBits, fewBits + 1, offsetsAtOnce - 1, offsetsAtOnce, 3 * offsetsAtOnce}[i%5] {
			bits = append(bits, r.IntN(8*span))
		}
		commands = append(commands, bits)
		for range r.IntN(3) {
			commands = append(commands, []any{"SETRANGE", key, r.IntN(span), noise(sizes[r.IntN(6)])}, []any{"SETBIT", key, r.IntN(16 * span), 0})
		}
	}
	for _, size := range []int{1, 129, 3 * maxMembers} {
		members := []any{"SADD", fmt.Sprint("set", size)}
		for i := range size {
			members = append(members, fmt.Sprint("user", i))
		}
		commands = append(commands, members)
	}
	for i := range 2 * keysAtOnce {
		commands = append(commands, []any{"SETBIT", fmt.Sprint("month", i), i % 31, 1})
	}
	deadline := time.Now().Add(time.Hour).UnixMilli()
	for i, command := range commands {
		if i%2 == 0 {
			commands = append(commands, []any{"PEXPIREAT", command[1], deadline + int64(i)})
		}
	}
	return append(commands, []any{"SELECT", 3}, []any{"SADD", "empty", 3}, []any{"SELECT", exportDatabases - 1}, []any{"SET", "empty", "far"})
}

func TestExportRoundTrip(t *testing.T) {
	dir, copied := folderToExport(t, awkwardKeys()...), t.TempDir()
	want := describeKeys(t, dir)
	script, report := runExport(t, 0, "--dir", dir)
	if len(want) < 2*keysAtOnce || !strings.Contains(report, "exported "+phrase.Plural(len(want), "key")) || !strings.Contains(report, "at least 40 databases") {
		t.Errorf("%d keys, and the report is: %s", len(want), report)
	}
	var stale [][]any
	for name := range want {
		db, key, _ := strings.Cut(name, "/")
		stale = append(stale, []any{"SELECT", db}, []any{"SADD", key, "stale"}, []any{"EXPIRE", key, 9999})
	}
	for round, before := range [][][]any{stale, nil} {
		if err := openForExport(t, copied, append(before, scriptCommands(t, script)...)...).Close(); err != nil {
			t.Fatal(err)
		}
		got := describeKeys(t, copied)
		for name := range want {
			if !reflect.DeepEqual(got[name], want[name]) {
				t.Errorf("load %d: %q differs", round+1, name)
			}
		}
		if len(got) != len(want) {
			t.Errorf("load %d: %d keys, want %d", round+1, len(got), len(want))
		}
	}
}

func TestExportSkipsZeros(t *testing.T) {
	dir := folderToExport(t, []any{"BITMAP.ADD", "far", 20, 888_888_888}, []any{"SETBIT", "near", 30_000, 1},
		[]any{"BITMAP.FILL", "islands", 0, 2000, 1}, []any{"BITMAP.FILL", "islands", 1_000_000, 1_002_000, 1})
	if script, _ := runExport(t, 0, "--dir", dir); len(script) > 1200 {
		t.Errorf("the export has %d bytes", len(script))
	}
}

func TestExportChoosesKeys(t *testing.T) {
	dir := folderToExport(t, []any{"SET", "a0", 1}, []any{"SET", "b0", 1}, []any{"SELECT", 1}, []any{"SET", "a1", 1},
		[]any{"SELECT", 20}, []any{"SET", "b20", 1})
	for call, want := range map[string]string{
		"--match a*":           "[[SELECT 0] [SET a0 1] [SELECT 1] [SET a1 1]]",
		"--db 20,1 --db 1":     "[[SELECT 1] [SET a1 1] [SELECT 20] [SET b20 1]]",
		"- --db 0 --match b0":  "[[SELECT 0] [SET b0 1]]",
		"--db 500 --match a*,": "[]",
	} {
		script, _ := runExport(t, 0, append(strings.Fields(call), "--dir", dir)...)
		if got := fmt.Sprint(scriptCommands(t, script)); got != want {
			t.Errorf("%s: got %s, want %s", call, got, want)
		}
	}
}

func TestExportNamesWhatRedisCannotHold(t *testing.T) {
	dir := folderToExport(t, []any{"SET", "kept", 1}, []any{"SETBIT", "ids\x1b[2J", 1 << 32, 1}, []any{"SETBIT", "cleared", 1 << 32, 0},
		[]any{"SELECT", 2}, []any{"CHECKIN.SIGN", "daily", 7, "2024-12-31"})
	file := filepath.Join(t.TempDir(), "data.resp")
	_, report := runExport(t, 3, file, "--dir", dir)
	for _, want := range []string{
		`"ids\x1b[2J" in database 0`, `"cleared" in database 0`, `"daily" in database 2`, "exported 1 key ",
		"boards left out: 1", "--board KEY", "bitmaps left out: 2", "BITMAP.EXPORT KEY 64", "no exact copy of 3 keys",
	} {
		if !strings.Contains(report, want) {
			t.Errorf("no %q in:\n%s", want, report)
		}
	}
	expectTool(t, 1, "never overwrites", "export", file, "--dir", dir)
	if script, err := os.ReadFile(file); err != nil || fmt.Sprint(scriptCommands(t, script)) != "[[SELECT 0] [SET kept 1]]" {
		t.Errorf("the file has %q, %v", script, err)
	}
}

func TestExportRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	expectFailure(t, 2, "try: bitroll export data.resp", "export", "a", "b")
	expectFailure(t, 2, "such as 0 or 0,2", "export", "--db", "-1")
	expectFailure(t, 1, "choose another --dir", "export", "data.resp")
	expectFailure(t, 1, "interrupted", "export", "data.resp", "--dir", folderToExport(t, []any{"SET", "k", 1}))
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
