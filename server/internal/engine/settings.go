package engine

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// Redis's defaults.
const (
	defaultMaxClients    = 10000
	defaultSlowlogMicros = 10000
	defaultSlowlogLength = 128
)

// Settings is the configuration that CONFIG SET changes while the server runs.
// It is safe for concurrent use.
type Settings struct {
	changing       sync.Mutex
	password       atomic.Pointer[string]
	maxClients     atomic.Int64
	timeout        atomic.Int64 // a time.Duration
	slowlogMicros  atomic.Int64
	slowlogEntries atomic.Int64
	logLevel       *slog.LevelVar // nil if the log's level is not ours to change
}

func newSettings(opts Options) *Settings {
	s := &Settings{logLevel: opts.LogLevel}
	s.password.Store(&opts.Password)
	s.maxClients.Store(int64(cmp.Or(opts.MaxClients, defaultMaxClients)))
	s.timeout.Store(int64(opts.Timeout))
	s.slowlogMicros.Store(int64(*cmp.Or(opts.SlowlogMicros, new(defaultSlowlogMicros))))
	s.slowlogEntries.Store(int64(*cmp.Or(opts.SlowlogLength, new(defaultSlowlogLength))))
	return s
}

// Change applies one client's changes, so that another's come before or after them all.
func (s *Settings) Change(changes []func()) {
	s.changing.Lock()
	defer s.changing.Unlock()
	for _, apply := range changes {
		apply()
	}
}

// Password returns what clients must present, or "" if they need nothing.
func (s *Settings) Password() string { return *s.password.Load() }

// Admits reports whether password is the right one, or none is needed. It compares
// digests, so that its time tells neither the password's bytes nor its length.
func (s *Settings) Admits(password []byte) bool {
	required := s.Password()
	got, want := sha256.Sum256(password), sha256.Sum256([]byte(required))
	return required == "" || subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// MaxClients returns how many clients may be connected at once.
func (s *Settings) MaxClients() int { return int(s.maxClients.Load()) }

// Timeout returns how long a client may stay idle. Zero means for ever.
func (s *Settings) Timeout() time.Duration { return time.Duration(s.timeout.Load()) }

// SlowlogThreshold returns the running time from which a command enters the
// slow log. If it is negative, none does.
func (s *Settings) SlowlogThreshold() time.Duration {
	const longest = int64(1<<63-1) / int64(time.Microsecond)
	return time.Duration(min(s.slowlogMicros.Load(), longest)) * time.Microsecond
}

// A Parameter is a setting as CONFIG sees it.
type Parameter struct {
	Name, Value string
	// Prepare checks a new value and returns what applies it. It is nil if the setting is fixed.
	Prepare func(value []byte) (apply func(), err error)
}

// Parameters returns the settings with their present values, by name.
func (e *Engine) Parameters() []Parameter {
	s := e.Settings
	all := []Parameter{
		{Name: "appendonly", Value: "yes"},
		{Name: "cluster-enabled", Value: "no"},
		{Name: "databases", Value: strconv.Itoa(e.Store.Databases())},
		{Name: "latency-monitor-threshold", Value: "0"},
		{Name: "latency-tracking", Value: "no"},
		{Name: "maxmemory", Value: strconv.FormatInt(e.Store.Stats().MaxMemory, 10)},
		{Name: "maxmemory-policy", Value: EvictionPolicy},
		{Name: "notify-keyspace-events"},
		{Name: "save"},
		{Name: "slowlog-entry-max-argc", Value: strconv.Itoa(slowlogMaxWords)},
		{Name: "slowlog-entry-max-string-len", Value: strconv.Itoa(slowlogMaxWordBytes)},
		{"appendfsync", e.Store.SyncPolicy().String(), e.prepareSyncPolicy},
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
		if !slices.ContainsFunc(all, func(p Parameter) bool { return p.Name == name }) {
			all = append(all, Parameter{Name: name, Value: value})
		}
	}
	slices.SortFunc(all, func(a, b Parameter) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// EvictionPolicy says that the memory budget never costs a key.
const EvictionPolicy = "noeviction"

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
	i := slices.IndexFunc(choices, func(choice string) bool { return Is(value, strings.ToUpper(choice)) })
	if i < 0 {
		return 0, errors.New("argument(s) must be one of the following: " + strings.Join(choices, ", "))
	}
	return i, nil
}

func integerParameter(name string, setting *atomic.Int64, least, most int64) Parameter {
	return Parameter{name, strconv.FormatInt(setting.Load(), 10), func(value []byte) (func(), error) {
		n, err := parseBetween(value, least, most)
		return func() { setting.Store(n) }, err
	}}
}

func (e *Engine) timeoutParameter() Parameter {
	seconds := strconv.FormatFloat(math.Ceil(e.Settings.Timeout().Seconds()), 'f', 0, 64)
	return Parameter{"timeout", seconds, func(value []byte) (func(), error) {
		n, err := parseBetween(value, 0, math.MaxInt32)
		return func() { e.Settings.timeout.Store(n * int64(time.Second)) }, err
	}}
}

func (e *Engine) prepareSyncPolicy(value []byte) (func(), error) {
	i, err := parseChoice(value, "everysec", "always", "no")
	policies := [...]storage.SyncPolicy{storage.SyncEverySecond, storage.SyncAlways, storage.SyncEverySecond}
	return func() { e.Store.SetSyncPolicy(policies[i]) }, err
}

func (e *Engine) preparePassword(value []byte) (func(), error) {
	if len(value) == 0 && e.options.KeepPassword {
		return nil, errors.New("protected mode needs a password while the server listens beyond loopback")
	}
	return func() { e.Settings.password.Store(new(string(value))) }, nil
}

func logLevelParameter(level *slog.LevelVar) Parameter {
	names := []string{"debug", "verbose", "notice", "warning", "nothing"}
	levels := []slog.Level{slog.LevelDebug, slog.LevelDebug + 2, slog.LevelInfo, slog.LevelWarn, slog.LevelError + 4}
	present, _ := slices.BinarySearch(levels[:len(levels)-1], level.Level())
	return Parameter{"loglevel", names[present], func(value []byte) (func(), error) {
		i, err := parseChoice(value, names...)
		return func() { level.Set(levels[i]) }, err
	}}
}
