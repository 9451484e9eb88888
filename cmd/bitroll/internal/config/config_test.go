package config

import (
	"crypto/tls"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/bitroll/bitroll/storage"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// load reads text as the file r.conf, in the current folder.
func load(t *testing.T, text string, flags ...string) (Config, error) {
	t.Helper()
	write(t, "r.conf", text)
	return Load(append([]string{"r.conf"}, flags...), "")
}

func TestFileHoweverItIsSaved(t *testing.T) {
	fixture, err := os.ReadFile("testdata/redis.conf")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	want := Config{
		Port: 6390, Bind: []Address{{"127.0.0.1", false}, {"::1", true}}, UnixSocketMode: 0o700,
		TLS:      TLS{ClientAuth: tls.RequireAndVerifyClientCert, MinVersion: tls.VersionTLS12, MaxVersion: tls.VersionTLS13},
		Password: "café au lait", ProtectedMode: true, MaxClients: 500, Timeout: 5 * time.Minute,
		Dir: "/var/lib/example", Databases: 4, Sync: storage.SyncAlways, MaxMemory: 256 << 20, CheckpointBytes: 64 << 20,
		LogLevel: slog.LevelWarn, SlowlogMicros: 10000, SlowlogLength: 128,
		Ignored: []string{"daemonize", "save", "client-output-buffer-limit", "appendonly", "appendfsync"},
	}
	text := string(fixture)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, variant := range map[string]string{
		"clean":    text,
		"CRLF":     strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":       strings.ReplaceAll(text, "\n", "\r"),
		"BOM":      "\ufeff" + text,
		"UTF-16":   utf16,
		"indented": strings.ReplaceAll(text, "\n", " \n\t"),
		"comments": strings.ReplaceAll(text, "\n", " # it's fine\n"),
		"by hand":  strings.NewReplacer("port ", "PORT\u00a0", "yes", "Yes", "256mb", "256 MB", " -::1", ", -[::1]").Replace(text),
	} {
		if got, err := load(t, variant); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestQuoting(t *testing.T) {
	t.Chdir(t.TempDir())
	for value, want := range map[string]string{
		`""`: "", `#a#b`: "#a#b", `a\nb`: `a\nb`, `a"b c"`: "ab c",
		`"a\x41\xzz\n\"\\ #"`: "aAxzz\n\"\\ #", `'a\'\n"'`: `a'\n"`,
	} {
		if got, err := load(t, "requirepass "+value); err != nil || got.Password != want {
			t.Errorf("%s: got %q, %v", value, got.Password, err)
		}
	}
}

func TestFlagsWin(t *testing.T) {
	t.Chdir(t.TempDir())
	got, err := load(t, "port 1\nbind ::1\nmaxmemory 5k\ndir a\nlogfile log",
		"--PORT", "auto", "--bind", "*", "-::*", "--maxmemory 0", "--dir=b=c", "--save", "", "--checkpoint-size", "2K")
	if err != nil || got.Port != PortAuto || !slices.Equal(got.Bind, []Address{{"0.0.0.0", false}, {"::", true}}) ||
		got.MaxMemory != 1<<30 || got.LogFile != filepath.Join("b=c", "log") || got.CheckpointBytes != 2000 {
		t.Errorf("got %+v, %v", got, err)
	}

	write(t, "r.conf", "requirepass file")
	for call, want := range map[string]string{"r.conf": "env", "r.conf --requirepass flag": "flag"} {
		if got, err := Load(strings.Fields(call), "env"); err != nil || got.Password != want {
			t.Errorf("%s: got %q, %v", call, got.Password, err)
		}
	}
}

func TestOnlyAChoiceWeakensDurability(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		file, flags string
		want        storage.SyncPolicy
	}{
		{"appendfsync everysec", "", storage.SyncAlways},
		{"appendonly no\nappendfsync no\nsave \"\"", "", storage.SyncAlways},
		{"appendonly yes", "", storage.SyncAlways},
		{"appendonly yes\nappendfsync everysec", "--appendonly no", storage.SyncAlways},
		{"appendonly yes\nappendfsync everysec", "--appendfsync always", storage.SyncAlways},
		{"appendfsync everysec\nappendonly yes", "", storage.SyncEverySecond},
		{"appendfsync no", "--appendonly yes", storage.SyncEverySecond},
		{"appendonly no", "--appendfsync no", storage.SyncEverySecond},
	} {
		if got, err := load(t, c.file, strings.Fields(c.flags)...); err != nil || got.Sync != c.want {
			t.Errorf("%q %s: got %v, %v", c.file, c.flags, got.Sync, err)
		}
	}
}

func TestInclude(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "d/1.conf", "port 1\ntimeout 1\ndatabases 1")
	write(t, "d/2.conf", "include d/1.conf\nport 2")
	got, err := load(t, "databases 9\ninclude d/*.conf\ninclude none/*.conf\ntimeout 3")
	if err != nil || got.Port != 2 || got.Timeout != 3*time.Second || got.Databases != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
	write(t, "d/3.conf", "\ninclude ./r.conf")
	if _, err := load(t, "include d/3.conf"); err == nil || !strings.Contains(err.Error(), "d/3.conf:2: include failed: ./r.conf includes itself") {
		t.Errorf("a cycle: %v", err)
	}
}

func TestBadLines(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"prot 1":                  `r.conf:2: unknown directive "prot"; did you mean port?`,
		"cluster-enable yes":      "did you mean cluster-enabled?",
		"daemonise yes":           "did you mean daemonize?",
		"frobnicate 1":            `r.conf:2: unknown directive "frobnicate"`,
		"port=1":                  "r.conf:2: write port, then a space",
		"port":                    "r.conf:2: port takes a number",
		"port 65536":              `not "65536"; try: port 6379`,
		"dir my data":             "put quotes around",
		`bind ""`:                 "bind takes addresses",
		"bind 127.0.0.1:6379":     "without ports",
		"maxmemory 1.5gb":         "takes a whole size",
		"maxmemory 9999999999gb":  "takes a whole size",
		"checkpoint-size 0":       "above zero",
		"unixsocketperm 778":      "octal",
		"tls-protocols TLSv1.1":   "takes TLSv1.2",
		"tls-port 1":              "needs tls-cert-file",
		"tls-port 6379":           "both 6379",
		"include missing.conf":    "r.conf:2: include failed: open missing.conf",
		"user default on":         "r.conf:2: user is not supported: ",
		"aclfile users.acl":       "is not supported: ",
		`rename-command KEYS ""`:  "is not supported: ",
		"replicaof primary 6379":  "is not supported: ",
		"SLAVEOF primary 6379":    "is not supported: ",
		"cluster-enabled yes":     "is not supported: ",
		"requirepass “two words”": "r.conf:2: the line has a curly quote",

		"tls-port 1\ntls-cert-file c\ntls-key-file k": "needs tls-ca-cert-file",
	} {
		if _, err := load(t, "# first\r\n"+line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
	if _, err := load(t, "cluster-enabled no\nreplicaof NO ONE\naclfile ''"); err != nil {
		t.Errorf("features that are off: %v", err)
	}
}

func TestBadFlags(t *testing.T) {
	for call, want := range map[string]string{
		"--dir --port 1":            "--dir takes a folder; try: bitroll --dir",
		"--appendfsync sometimes":   "takes always, everysec or no",
		"--maxclient 1":             "try: bitroll --maxclients 10000",
		"--daemonize no redis.conf": "the file goes before the options",
		"a.conf b.conf":             "only options can follow the file",
	} {
		if _, err := Load(strings.Fields(call), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", call, err, want)
		}
	}
}

func TestErrorsHoldNoPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, line := range []string{
		"requirepass hunter2 hunter2", `requirepass "hunter2`, `requirepass "a"hunter2`, "requirpass hunter2",
		"requirepass=hunter2", "requirepass:hunter2", "requirepasshunter2", `requirepass"hunter2"`,
		"port 1 requirepass hunter2", "maxmemory 1gb requirepass hunter2", "port 1 --requirepass hunter2",
		"user default on >hunter2", "rename-command CONFIG hunter2", "masterauth=hunter2 '",
	} {
		_, inFile := load(t, line)
		_, asFlags := Load(strings.Fields("--"+line+" x"), "")
		if inFile == nil {
			t.Errorf("%s: no error", line)
		}
		_, asOneFlag := Load([]string{"--" + line}, "")
		for _, err := range []error{inFile, asFlags, asOneFlag} {
			if err != nil && strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
}

func TestReportSpellsValuesAsTheyAreGiven(t *testing.T) {
	cfg, err := Load(nil, "")
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range cfg.Report() {
		if d, ok := findDirective(name); !ok || d.standard != "" && value != d.standard {
			t.Errorf("%s is reported as %q", name, value)
		}
	}
}

func TestEveryDirectiveIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range directives() {
		row := "| `" + d.name + "` | "
		if d.standard != "" {
			row += "`" + d.standard + "` |"
		}
		if !strings.Contains(string(page), row) {
			t.Errorf("no row starts with %s", row)
		}
	}
}
