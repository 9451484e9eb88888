package command

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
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

// change applies one client's changes, so that another's come before or after them all.
func (s *Settings) change(changes []func()) {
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
