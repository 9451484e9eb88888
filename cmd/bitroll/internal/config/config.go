// Package config reads redis-server's flags and redis.conf files.
//
// Both become a series of statements, each a name and its values, which are
// applied in order from one table of directives. No error holds a password.
package config

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bitroll/bitroll/internal/setting"
	"github.com/bitroll/bitroll/storage"
)

// PasswordVariable is the environment variable that can hold the password.
const PasswordVariable = "BITROLL_PASSWORD"

// Port is a TCP port, PortOff or PortAuto.
type Port int

const (
	// PortOff asks for no listener.
	PortOff Port = 0
	// PortAuto asks for any free port.
	PortAuto Port = -1
)

// Address is one value of bind.
type Address struct {
	Host     string // an IP address or a host name
	Optional bool   // skipped on a machine that does not have it
}

// Config is how to serve.
type Config struct {
	Port           Port
	Bind           []Address
	UnixSocket     string
	UnixSocketMode fs.FileMode
	TLS            TLS
	HTTP           HTTP

	Password      string
	ProtectedMode bool
	MaxClients    int
	Timeout       time.Duration

	Dir             string
	Databases       int
	Sync            storage.SyncPolicy
	MaxMemory       int64
	CheckpointBytes int64

	LogLevel         slog.Level
	LogFile, PidFile string

	SlowlogMicros, SlowlogLength int

	// RedisFiles names what Redis would keep its data in, if the directives rename that.
	RedisFiles []string

	// Ignored names the given directives that have no effect, each once.
	Ignored []string
}

// TLS is how to serve encrypted connections.
type TLS struct {
	Port                      Port
	CertFile, KeyFile, CAFile string
	ClientAuth                tls.ClientAuthType
	MinVersion, MaxVersion    uint16
}

// HTTP is how to serve the dashboard.
type HTTP struct {
	Host  string // an IP address or a host name; empty for every address
	Port  Port
	Hosts []string // further names that requests may ask for
}

// statement is a line of a file, or a flag with its values.
type statement struct {
	name   string // in lower case
	values []string
	place  string // "file:line", or empty for a flag
}

func (s statement) isFlag() bool { return s.place == "" }

// errorf starts a message with the statement's place and name.
func (s statement) errorf(format string, args ...any) error {
	subject := "--" + s.name
	if !s.isFlag() {
		subject = s.place + ": " + s.name
	}
	return fmt.Errorf("%s %w", subject, fmt.Errorf(format, args...))
}

// loader is a Config in the making.
type loader struct {
	Config
	given      map[string]statement // the last statement of each directive
	appendOnly bool
	reading    []fs.FileInfo // the chain of includes
}

// Load reads "[file] [--name value...]...". A flag wins over the password from
// the environment, and both win over the file.
func Load(args []string, environmentPassword string) (Config, error) {
	l := &loader{given: map[string]statement{}}
	for _, d := range directives() {
		if d.standard != "" && !d.set(l, d.standard) {
			panic("bad default for " + d.name)
		}
	}
	file, flags, err := parseArgs(args)
	if err != nil {
		return Config{}, err
	}
	if file != "" {
		if err := l.readFile(file); err != nil {
			return Config{}, err
		}
	}
	if environmentPassword != "" {
		l.Password = environmentPassword
	}
	for _, flag := range flags {
		if err := l.apply(flag); err != nil {
			return Config{}, err
		}
	}
	l.finish()
	return l.Config, l.check()
}

func (l *loader) apply(s statement) error {
	d, ok := findDirective(s.name)
	if !ok {
		return l.applyForeign(s)
	}
	value := strings.Join(s.values, " ")
	switch {
	case len(s.values) == 0:
		return s.errorf("takes %s; try: %s", d.wants, d.spell(s.isFlag()))
	case len(s.values) > 1 && !d.list:
		return s.errorf("takes one value, not %d; put quotes around a value with spaces", len(s.values))
	case d.name == "include":
		return l.include(s)
	case !d.set(l, value):
		// A password is never wrong, but one may follow where two lines ran together.
		if len(s.values) > 1 {
			value = s.values[0] + " ..."
		}
		return s.errorf("takes %s, not %q; try: %s", d.wants, value, d.spell(s.isFlag()))
	}
	l.given[d.name] = s
	return nil
}

func (l *loader) ignore(name string) {
	if !slices.Contains(l.Ignored, name) {
		l.Ignored = append(l.Ignored, name)
	}
}

// finish decides what depends on more than one directive.
func (l *loader) finish() {
	if _, ok := l.given["appendonly"]; ok {
		l.ignore("appendonly") // the journal is always on
	}
	// Stock files say "appendonly no" and "appendfsync everysec". Nobody chose
	// that policy, so it must not weaken ours.
	if s, ok := l.given[setting.Sync.Name]; ok && !s.isFlag() && !l.appendOnly {
		l.Sync = storage.SyncAlways
		l.ignore(s.name)
	}
	for _, path := range []*string{&l.UnixSocket, &l.LogFile, &l.PidFile, &l.TLS.CertFile, &l.TLS.KeyFile, &l.TLS.CAFile} {
		*path = l.resolve(*path)
	}
}

// resolve reads a relative path as Redis does, which changes into dir.
func (l *loader) resolve(path string) string {
	if _, moved := l.given["dir"]; !moved || path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.Dir, path)
}

func (c *Config) check() error {
	encrypted := c.TLS.Port != PortOff
	switch {
	case c.Port == PortOff && !encrypted && c.UnixSocket == "":
		return errors.New("port 0 turns TCP off, and no tls-port or unixsocket is set; for any free port, try: bitroll --port auto")
	case c.Port > 0 && c.Port == c.TLS.Port:
		return fmt.Errorf("port and tls-port are both %d; to serve only TLS, set port to 0", c.Port)
	case encrypted && (c.TLS.CertFile == "" || c.TLS.KeyFile == ""):
		return errors.New("tls-port needs tls-cert-file and tls-key-file")
	case encrypted && c.TLS.ClientAuth != tls.NoClientCert && c.TLS.CAFile == "":
		return errors.New("tls-port needs tls-ca-cert-file to check clients' certificates; to ask for none, set tls-auth-clients to no")
	}
	return nil
}
