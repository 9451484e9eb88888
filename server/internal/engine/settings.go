package engine

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"log/slog"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitroll/bitroll/internal/setting"
	"github.com/bitroll/bitroll/server/internal/resp"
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
	s.maxClients.Store(cmp.Or(int64(opts.MaxClients), setting.MaxClients.Default))
	s.timeout.Store(int64(opts.Timeout))
	s.slowlogMicros.Store(int64(*cmp.Or(opts.SlowlogMicros, new(int(setting.SlowlogMicros.Default)))))
	s.slowlogEntries.Store(int64(*cmp.Or(opts.SlowlogLength, new(int(setting.SlowlogLength.Default)))))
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
		{setting.Sync.Name, e.Store.SyncPolicy().String(), e.prepareSyncPolicy},
		{setting.Password, s.Password(), e.preparePassword},
		integerParameter(setting.MaxClients, &s.maxClients),
		integerParameter(setting.SlowlogMicros, &s.slowlogMicros),
		integerParameter(setting.SlowlogLength, &s.slowlogEntries),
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

func parseNumber(declared setting.Number, value []byte) (int64, error) {
	n, ok := resp.ParseInt(value)
	if !ok {
		return 0, errors.New("argument couldn't be parsed into an integer")
	}
	return n, declared.Check(n)
}

func integerParameter(declared setting.Number, present *atomic.Int64) Parameter {
	return Parameter{declared.Name, strconv.FormatInt(present.Load(), 10), func(value []byte) (func(), error) {
		n, err := parseNumber(declared, value)
		return func() { present.Store(n) }, err
	}}
}

func (e *Engine) timeoutParameter() Parameter {
	seconds := strconv.FormatFloat(math.Ceil(e.Settings.Timeout().Seconds()), 'f', 0, 64)
	return Parameter{setting.TimeoutSeconds.Name, seconds, func(value []byte) (func(), error) {
		n, err := parseNumber(setting.TimeoutSeconds, value)
		return func() { e.Settings.timeout.Store(n * int64(time.Second)) }, err
	}}
}

func (e *Engine) prepareSyncPolicy(value []byte) (func(), error) {
	policy, err := setting.Sync.Parse(string(value))
	return func() { e.Store.SetSyncPolicy(policy) }, err
}

func (e *Engine) preparePassword(value []byte) (func(), error) {
	if len(value) == 0 && e.options.KeepPassword {
		return nil, errors.New("protected mode needs a password while the server listens beyond loopback")
	}
	return func() { e.Settings.password.Store(new(string(value))) }, nil
}

func logLevelParameter(level *slog.LevelVar) Parameter {
	levels := setting.LogLevel.Values
	present, _ := slices.BinarySearch(levels[:len(levels)-1], level.Level())
	return Parameter{setting.LogLevel.Name, setting.LogLevel.Words[present], func(value []byte) (func(), error) {
		chosen, err := setting.LogLevel.Parse(string(value))
		return func() { level.Set(chosen) }, err
	}}
}
