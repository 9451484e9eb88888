package command

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// A parameter is a setting as CONFIG sees it.
type parameter struct {
	name, value string
	// prepare checks a new value and returns what applies it. It is nil if the setting is fixed.
	prepare func(value []byte) (apply func(), err error)
}

// parameters returns the settings with their present values, by name.
func (e *Engine) parameters() []parameter {
	s := e.settings
	all := []parameter{
		{name: "appendonly", value: "yes"},
		{name: "cluster-enabled", value: "no"},
		{name: "databases", value: strconv.Itoa(e.store.Databases())},
		{name: "latency-monitor-threshold", value: "0"},
		{name: "latency-tracking", value: "no"},
		{name: "maxmemory", value: strconv.FormatInt(e.store.Stats().MaxMemory, 10)},
		{name: "maxmemory-policy", value: evictionPolicy},
		{name: "notify-keyspace-events"},
		{name: "save"},
		{name: "slowlog-entry-max-argc", value: strconv.Itoa(slowlogMaxWords)},
		{name: "slowlog-entry-max-string-len", value: strconv.Itoa(slowlogMaxWordBytes)},
		{"appendfsync", e.store.SyncPolicy().String(), e.prepareSyncPolicy},
		{"requirepass", s.Password(), e.preparePassword},
		integerParameter("maxclients", &s.maxClients, 1, math.MaxUint32),
		integerParameter("slowlog-log-slower-than", &s.slowlogMicros, -1, math.MaxInt64),
		integerParameter("slowlog-max-len", &s.slowlogEntries, 0, math.MaxInt64),
		e.timeoutParameter(),
	}
	if s.logLevel != nil {
		all = append(all, logLevelParameter(s.logLevel))
	}
	for name, value := range e.options.Config {
		if !slices.ContainsFunc(all, func(p parameter) bool { return p.name == name }) {
			all = append(all, parameter{name: name, value: value})
		}
	}
	slices.SortFunc(all, func(a, b parameter) int { return strings.Compare(a.name, b.name) })
	return all
}

// evictionPolicy says that the memory budget never costs a key.
const evictionPolicy = "noeviction"

func parseBetween(value []byte, least, most int64) (int64, error) {
	n, ok := resp.ParseInt(value)
	switch {
	case !ok:
		return 0, errors.New("argument couldn't be parsed into an integer")
	case n < least || n > most:
		return 0, fmt.Errorf("argument must be between %d and %d inclusive", least, most)
	}
	return n, nil
}

func parseChoice(value []byte, choices ...string) (int, error) {
	i := slices.IndexFunc(choices, func(choice string) bool { return is(value, strings.ToUpper(choice)) })
	if i < 0 {
		return 0, errors.New("argument(s) must be one of the following: " + strings.Join(choices, ", "))
	}
	return i, nil
}

func integerParameter(name string, setting *atomic.Int64, least, most int64) parameter {
	return parameter{name, strconv.FormatInt(setting.Load(), 10), func(value []byte) (func(), error) {
		n, err := parseBetween(value, least, most)
		return func() { setting.Store(n) }, err
	}}
}

func (e *Engine) timeoutParameter() parameter {
	seconds := strconv.FormatFloat(math.Ceil(e.settings.Timeout().Seconds()), 'f', 0, 64)
	return parameter{"timeout", seconds, func(value []byte) (func(), error) {
		n, err := parseBetween(value, 0, math.MaxInt32)
		return func() { e.settings.timeout.Store(n * int64(time.Second)) }, err
	}}
}

func (e *Engine) prepareSyncPolicy(value []byte) (func(), error) {
	i, err := parseChoice(value, "everysec", "always", "no")
	policies := [...]storage.SyncPolicy{storage.SyncEverySecond, storage.SyncAlways, storage.SyncEverySecond}
	return func() { e.store.SetSyncPolicy(policies[i]) }, err
}

func (e *Engine) preparePassword(value []byte) (func(), error) {
	if len(value) == 0 && e.options.KeepPassword {
		return nil, errors.New("protected mode needs a password while the server listens beyond loopback")
	}
	return func() { e.settings.password.Store(new(string(value))) }, nil
}

func logLevelParameter(level *slog.LevelVar) parameter {
	names := []string{"debug", "verbose", "notice", "warning", "nothing"}
	levels := []slog.Level{slog.LevelDebug, slog.LevelDebug + 2, slog.LevelInfo, slog.LevelWarn, slog.LevelError + 4}
	present, _ := slices.BinarySearch(levels[:len(levels)-1], level.Level())
	return parameter{"loglevel", names[present], func(value []byte) (func(), error) {
		i, err := parseChoice(value, names...)
		return func() { level.Set(levels[i]) }, err
	}}
}
