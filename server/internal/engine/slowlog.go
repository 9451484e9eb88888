package engine

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// An entry keeps this much of a request, as in Redis.
const (
	slowlogMaxWords     = 32
	slowlogMaxWordBytes = 128
)

// A Slowlog remembers the latest slow commands. It is safe for concurrent use.
type Slowlog struct {
	settings *Settings
	now      func() time.Time

	mu      sync.Mutex
	entries []SlowEntry // oldest first
	nextID  int64
}

type SlowEntry struct {
	ID                     int64
	At                     time.Time
	Took                   time.Duration
	Words                  []string
	ClientAddr, ClientName string
}

// record adds a request that has reached the threshold, and keeps no reference to it.
func (l *Slowlog) record(request [][]byte, took time.Duration, clientAddr, clientName string) {
	entry := SlowEntry{At: l.now(), Took: took, Words: abridge(request), ClientAddr: clientAddr, ClientName: clientName}
	l.mu.Lock()
	defer l.mu.Unlock()
	entry.ID = l.nextID
	l.nextID++
	l.entries = append(l.entries, entry)
	l.trim()
}

func (l *Slowlog) trim() {
	if excess := int64(len(l.entries)) - l.settings.slowlogEntries.Load(); excess > 0 {
		clear(l.entries[:excess])
		l.entries = l.entries[excess:]
	}
}

// Latest returns up to n entries, newest first.
func (l *Slowlog) Latest(n int64) []SlowEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trim()
	entries := slices.Clone(l.entries[max(0, int64(len(l.entries))-n):])
	slices.Reverse(entries)
	return entries
}

func (l *Slowlog) Len() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trim()
	return len(l.entries)
}

func (l *Slowlog) Reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = nil
}

// abridge copies the start of a request, without its secrets.
func abridge(request [][]byte) []string {
	words := make([]string, min(len(request), slowlogMaxWords))
	for i := range words {
		switch word := request[i]; {
		case i == slowlogMaxWords-1 && len(request) > slowlogMaxWords:
			words[i] = fmt.Sprintf("... (%d more arguments)", len(request)-i)
		case isSecret(request, i):
			words[i] = "(redacted)"
		case len(word) > slowlogMaxWordBytes:
			words[i] = fmt.Sprintf("%s... (%d more bytes)", word[:slowlogMaxWordBytes], len(word)-slowlogMaxWordBytes)
		default:
			words[i] = string(word)
		}
	}
	return words
}

// isSecret reports whether word i of a request is a password given to CONFIG SET,
// even in vain. AUTH and HELLO never reach the log.
func isSecret(request [][]byte, i int) bool {
	if i < 3 || !Is(request[0], "CONFIG") || !Is(request[1], "SET") {
		return false
	}
	if len(request)%2 != 0 { // perhaps a password with a space, and no quotes
		return slices.ContainsFunc(request[2:i], isSecretSetting)
	}
	return isSecretSetting(request[i-1])
}

func isSecretSetting(setting []byte) bool {
	return Is(setting, "REQUIREPASS") || Is(setting, "MASTERAUTH") || Is(setting, "TLS-KEY-FILE-PASS")
}
