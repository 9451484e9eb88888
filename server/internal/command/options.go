package command

import (
	"cmp"
	"log/slog"
	"time"
)

// Options configures an Engine. The fields mean what they do in server.Options.
type Options struct {
	Zone          *time.Location
	Now           func() time.Time
	Password      string
	KeepPassword  bool
	MaxClients    int
	Timeout       time.Duration
	SlowlogMicros *int
	SlowlogLength *int
	Version       string
	LogLevel      *slog.LevelVar
	Config        map[string]string
	// ClientMemory, if set, replaces the usual limit on what all clients hold together.
	ClientMemory int64
	// LeaveZonesOpen keeps boards from taking Zone.
	LeaveZonesOpen bool
	// Shutdown starts to stop the server, and does not wait.
	Shutdown func()
}

func (o Options) withDefaults() Options {
	o.Version = cmp.Or(o.Version, "dev")
	if o.Now == nil {
		o.Now = time.Now
	}
	return o
}
