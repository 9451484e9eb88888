package admin_test

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
)

func TestConfigGet(t *testing.T) {
	h := commandtest.New(t)
	h.Configure(engine.Options{Timeout: time.Minute, Config: map[string]string{"port": "6380", "databases": "99"}})
	h.Replies.SetProtocol(3)
	for patterns, want := range map[string]string{
		"MAXCLIENTS maxclients TIME* nosuch": "%2 $MAXCLIENTS $10000 $timeout $60",
		"append* save":                       "%3 $appendfsync $everysec $appendonly $yes $save $",
		"port databases":                     "%2 $databases $16 $port $6380",
		"loglevel":                           "%0",
	} {
		if got := h.Flat("CONFIG GET " + patterns); got != want {
			t.Errorf("%s: got %q, want %q", patterns, got, want)
		}
	}
}

func TestConfigSetTakesEffect(t *testing.T) {
	h, level := commandtest.New(t), new(slog.LevelVar)
	s := h.Configure(engine.Options{LogLevel: level}).Settings
	for _, name := range []string{"debug", "verbose", "nothing", "notice", "warning"} {
		h.Expect("CONFIG SET loglevel "+name, "OK")
		h.Expect("CONFIG GET loglevel", commandtest.Numbered(`"loglevel"`, `"`+name+`"`))
	}
	h.Expect("CONFIG SET appendfsync ALWAYS MaxClients 5 timeout 7 requirepass open", "OK")
	if h.Store.SyncPolicy() != storage.SyncAlways || s.MaxClients() != 5 || s.Timeout() != 7*time.Second ||
		s.Password() != "open" || level.Level() != slog.LevelWarn {
		t.Fatal(h.Do("CONFIG GET *"))
	}
	h.Expect("CONFIG SET appendfsync no slowlog-log-slower-than 9223372036854775807", "OK")
	if h.Store.SyncPolicy() != storage.SyncEverySecond || s.SlowlogThreshold() < time.Hour {
		t.Fatal(h.Do("CONFIG GET *"))
	}
}

func TestConfigSetIsAllOrNothing(t *testing.T) {
	h := commandtest.New(t)
	h.Configure(engine.Options{KeepPassword: true, LogLevel: new(slog.LevelVar)})
	before := h.Do("CONFIG GET *")
	for args, want := range map[string]string{
		"maxclients":                 "syntax error",
		"nosuch 1":                   "Unknown option or number of arguments for CONFIG SET - 'nosuch'",
		"TIMEOUT 2":                  "(possibly related to argument 'TIMEOUT') - duplicate parameter",
		"Databases 3":                "(possibly related to argument 'Databases') - can't set immutable config",
		"appendonly no":              "can't set immutable config",
		"maxclients x":               "argument couldn't be parsed into an integer",
		"maxclients 0":               "argument must be between 1 and 4294967295 inclusive",
		"slowlog-log-slower-than -2": "argument must be between -1 and 9223372036854775807 inclusive",
		"appendfsync x":              "argument(s) must be one of the following: everysec, always, no",
		"loglevel x":                 "argument(s) must be one of the following: debug, verbose, notice, warning, nothing",
		`requirepass ""`:             "listens beyond loopback",
	} {
		if got := h.Do("CONFIG SET timeout 1 " + args); !strings.HasPrefix(got, "(error) ERR ") || !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
		h.Expect("CONFIG GET *", before)
	}
}
