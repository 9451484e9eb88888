// Package setting declares the settings that both redis.conf and CONFIG SET can
// change: their names, defaults and valid values. It holds no present values.
package setting

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"

	"github.com/bitroll/bitroll/storage"
)

// Password is the name of the setting that holds the password.
const Password = "requirepass"

// The numbers, with Redis's defaults and bounds.
var (
	MaxClients     = Number{Name: "maxclients", Default: 10000, Least: 1, Most: math.MaxUint32}
	TimeoutSeconds = Number{Name: "timeout", Most: math.MaxInt32}
	SlowlogMicros  = Number{Name: "slowlog-log-slower-than", Default: 10000, Least: -1, Most: math.MaxInt64}
	SlowlogLength  = Number{Name: "slowlog-max-len", Default: 128, Most: math.MaxInt64}
)

// Sync says when the journal is synced. Redis's "no" gets the weakest policy that there is.
var Sync = Choice[storage.SyncPolicy]{
	Name: "appendfsync", Default: "always",
	Words:  []string{"everysec", "always", "no"},
	Values: []storage.SyncPolicy{storage.SyncEverySecond, storage.SyncAlways, storage.SyncEverySecond},
}

// LogLevel has its values in ascending order.
var LogLevel = Choice[slog.Level]{
	Name: "loglevel", Default: "notice",
	Words:  []string{"debug", "verbose", "notice", "warning", "nothing"},
	Values: []slog.Level{slog.LevelDebug, slog.LevelDebug + 2, slog.LevelInfo, slog.LevelWarn, slog.LevelError + 4},
}

// A Number is a setting whose value is an integer.
type Number struct {
	Name                 string
	Default, Least, Most int64
}

// Check refuses a value that is out of bounds, in Redis's words.
func (n Number) Check(value int64) error {
	if value < n.Least || value > n.Most {
		return fmt.Errorf("argument must be between %d and %d inclusive", n.Least, n.Most)
	}
	return nil
}

// A Choice is a setting whose value is one of a few words.
type Choice[T any] struct {
	Name, Default string
	Words         []string
	Values        []T // of each word
}

// Parse accepts a word in any letter case, and refuses others in Redis's words.
func (c Choice[T]) Parse(text string) (value T, err error) {
	// Equal lengths keep out letters such as ſ, which EqualFold takes for s.
	i := slices.IndexFunc(c.Words, func(word string) bool { return len(text) == len(word) && strings.EqualFold(text, word) })
	if i < 0 {
		return value, errors.New("argument(s) must be one of the following: " + strings.Join(c.Words, ", "))
	}
	return c.Values[i], nil
}
