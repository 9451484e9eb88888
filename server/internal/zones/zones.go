// Package zones finds the time zone of a check-in board: its own, by name, or
// else the server's. It touches neither the store nor the clock.
package zones

import (
	"bytes"
	"fmt"
	"sync"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/zone"
)

const (
	Example = "Asia/Shanghai"
	maxName = 64
)

// Server is the zone of the boards that have none of their own.
type Server struct {
	*time.Location
	Name      string // its IANA name, or else its rule
	ForBoards string // the name that a board takes when it is changed; empty leaves it open
}

// NewServer takes nil for the machine's zone. With leaveOpen, boards do not take the zone when they change.
func NewServer(location *time.Location, leaveOpen bool) Server {
	z := Server{Location: location}
	if z.Location == nil {
		z.Location, _ = zone.Machine() // A bad TZ leaves time.Local, as for the rest of the program.
	}
	z.Name = zone.Identify(z.Location)
	if !leaveOpen {
		z.ForBoards = z.Name
	}
	return z
}

// A Cache loads each time zone once. It keeps only real zones, each under
// one spelling, so the zone database bounds its size.
type Cache struct {
	mu    sync.RWMutex
	zones map[string]*time.Location // by name in lower case
}

// Find returns the zone with an IANA name, which may be in any letter case and
// have spaces for underscores.
func (z *Cache) Find(name []byte) (*time.Location, error) {
	var buffer [maxName]byte
	spelled := normalize(buffer[:0], name)
	z.mu.RLock()
	found := z.zones[string(spelled)]
	z.mu.RUnlock()
	if found != nil {
		return found, nil
	}
	key := string(spelled)
	if found = zone.Load(key); found == nil {
		return nil, fmt.Errorf("unknown time zone %q; write an IANA name like %s, America/New_York or UTC",
			string(name[:min(len(name), maxName)]), Example)
	}
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.zones == nil {
		z.zones = make(map[string]*time.Location)
	}
	z.zones[key] = found
	return found, nil
}

// OfBoard returns a board's own zone, or the server's if it has none.
func (z *Cache) OfBoard(settings checkin.Settings, server *Server) (*time.Location, error) {
	if settings.Zone == "" || settings.Zone == server.Name {
		return server.Location, nil
	}
	if rule := zone.LoadRule(settings.Zone); rule != nil {
		return rule, nil
	}
	var name [maxName]byte
	return z.Find(append(name[:0], settings.Zone...))
}

// normalize appends name in lower case, or nothing if it is too long.
func normalize(dst, name []byte) []byte {
	if name = bytes.TrimSpace(name); len(name) > maxName {
		return dst
	}
	for _, b := range name {
		switch {
		case 'A' <= b && b <= 'Z':
			b += 'a' - 'A'
		case b == ' ':
			b = '_'
		}
		dst = append(dst, b)
	}
	return dst
}
