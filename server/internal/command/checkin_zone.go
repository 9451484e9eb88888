package command

import (
	"bytes"
	"fmt"
	"sync"
	"time"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/zone"
)

const (
	sampleZone  = "Asia/Shanghai"
	maxZoneName = 64
)

// serverZone is the zone of the boards that have none of their own.
type serverZone struct {
	*time.Location
	name      string // its IANA name, or else its rule
	forBoards string // the name that a board takes when it is changed; empty leaves it open
}

func newServerZone(opts Options) serverZone {
	z := serverZone{Location: opts.Zone}
	if z.Location == nil {
		z.Location, _ = zone.Machine() // A bad TZ leaves time.Local, as for the rest of the program.
	}
	z.name = zone.Identify(z.Location)
	if !opts.LeaveZonesOpen {
		z.forBoards = z.name
	}
	return z
}

// A zoneCache loads each time zone once. It keeps only real zones, each under
// one spelling, so the zone database bounds its size.
type zoneCache struct {
	mu    sync.RWMutex
	zones map[string]*time.Location // by name in lower case
}

// find returns the zone with an IANA name, which may be in any letter case and
// have spaces for underscores.
func (z *zoneCache) find(name []byte) (*time.Location, error) {
	var buffer [maxZoneName]byte
	folded := foldZoneName(buffer[:0], name)
	z.mu.RLock()
	found := z.zones[string(folded)]
	z.mu.RUnlock()
	if found != nil {
		return found, nil
	}
	key := string(folded)
	if found = zone.Load(key); found == nil {
		return nil, fmt.Errorf("unknown time zone %q; write an IANA name like %s, America/New_York or UTC",
			string(name[:min(len(name), maxZoneName)]), sampleZone)
	}
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.zones == nil {
		z.zones = make(map[string]*time.Location)
	}
	z.zones[key] = found
	return found, nil
}

// ofBoard returns a board's own zone, or the server's if it has none.
func (z *zoneCache) ofBoard(settings checkin.Settings, server serverZone) (*time.Location, error) {
	if settings.Zone == "" || settings.Zone == server.name {
		return server.Location, nil
	}
	if rule := zone.LoadRule(settings.Zone); rule != nil {
		return rule, nil
	}
	var name [maxZoneName]byte
	return z.find(append(name[:0], settings.Zone...))
}

// Today returns the day that it is for a board with these settings.
func (e *Engine) Today(settings checkin.Settings) (checkin.Day, error) {
	location, err := e.zones.ofBoard(settings, e.zone)
	if err != nil {
		return 0, err
	}
	return settings.Clock(e.options.Now(), location).Today(), nil
}

// foldZoneName appends name in lower case, or nothing if it is too long.
func foldZoneName(dst, name []byte) []byte {
	if name = bytes.TrimSpace(name); len(name) > maxZoneName {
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
