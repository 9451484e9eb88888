// Package endpoint reaches the data that a subcommand works on: a running Bitroll,
// a stopped folder, or the Redis of an import. It owns their options, TLS and
// logging in, and hands out clients. It changes no key.
package endpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/internal/info"
	"github.com/bitroll/bitroll/server"
	"github.com/bitroll/bitroll/storage"
)

const readOnceMemory = 64 << 20 // A cache does not help an export.

// Place says where import and export find Bitroll's data: in a stopped folder,
// or in a running server.
type Place struct {
	Dir       string
	server    Server
	Databases int // the fewest that a folder is opened with
}

func (p *Place) Declare(flags cli.Flags) {
	flags.StringVar(&p.Dir, "dir", "", "")
	p.server.Declare(flags)
}

func (p *Place) IsServer() bool {
	return p.server.host != "" || p.server.port != 0 || p.server.socket != "" || p.server.encrypted()
}

func (p *Place) folder() string { return cmp.Or(p.Dir, cli.DefaultDir) }

// Exists is false for a folder that Open would have to create.
func (p *Place) Exists() bool { return p.IsServer() || FindData(p.folder()) == nil }

// RemoveData deletes the files of a folder that was closed cleanly.
func (p *Place) RemoveData() {
	for _, name := range []string{"bitroll.db", "bitroll.lock"} {
		_ = os.Remove(filepath.Join(p.folder(), name))
	}
}

// FindData returns nil if dir holds data of ours.
func FindData(dir string) error {
	_, err := os.Stat(filepath.Join(dir, "bitroll.db"))
	return err
}

// A Store is an open Place. A folder is served inside this process, so that each
// job is written once, in commands.
type Store struct {
	dial     func(ctx context.Context) (net.Conn, error)
	password string
	folder   *server.Server // nil for a running server
	clients  []*redis.Client
}

// Open makes a missing folder only if create is set.
func (p *Place) Open(ctx context.Context, create bool) (*Store, error) {
	if !p.IsServer() {
		return p.openFolder(create)
	}
	if p.Dir != "" {
		return nil, cli.UsageError("give --dir for a stopped folder or --port for a running server, not both")
	}
	if err := p.server.Validate(); err != nil {
		return nil, err
	}
	first, err := p.server.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer first.hangUp()
	return &Store{dial: p.server.dial, password: p.server.password}, first.greet(p.server.password)
}

func (p *Place) openFolder(create bool) (*Store, error) {
	dir := p.folder()
	if err := FindData(dir); err != nil && !create {
		return nil, fmt.Errorf("%w; choose another --dir, or give a running server's --port", err)
	}
	opts := server.Options{Dir: dir, Databases: max(cli.UsualDatabases, p.Databases), LeaveZonesOpen: true}
	if !create {
		opts.MaxMemory = readOnceMemory
	}
	srv, err := server.Open(opts)
	for errors.Is(err, storage.ErrFewDatabases) && opts.Databases < 1<<16 {
		opts.Databases = min(16*opts.Databases, 1<<16) // Each takes memory, so the most is no default.
		srv, err = server.Open(opts)
	}
	if errors.Is(err, storage.ErrInUse) {
		return nil, fmt.Errorf("%w; give that server's --port instead of --dir", err)
	} else if err != nil {
		return nil, err
	}
	return &Store{folder: srv, dial: func(ctx context.Context) (net.Conn, error) { return srv.Dial(ctx, "", "") }}, nil
}

// Client returns a client of one database, which lasts until Close.
func (s *Store) Client(db int) *redis.Client {
	client := redis.NewClient(&redis.Options{
		Dialer:   func(ctx context.Context, _, _ string) (net.Conn, error) { return s.dial(ctx) },
		Password: s.password, DB: db, Protocol: 2,
		// A write may wait long for a checkpoint, and must not be sent twice.
		ReadTimeout: -1, WriteTimeout: -1, MaxRetries: -1,
	})
	s.clients = append(s.clients, client)
	return client
}

// IsFolder is false for a running server, which may have other clients.
func (s *Store) IsFolder() bool { return s.folder != nil }

// FilledDatabases lists the databases that have keys: all of them, if none is chosen.
func (s *Store) FilledDatabases(ctx context.Context, chosen []int) ([]info.Database, error) {
	text, err := s.Client(0).Info(ctx, "keyspace").Result()
	unwanted := func(db info.Database) bool { return len(chosen) > 0 && !slices.Contains(chosen, db.Number) }
	return slices.DeleteFunc(info.Parse(text).Databases, unwanted), err
}

// Close ends all clients, and saves the data if the store is a folder.
func (s *Store) Close() error {
	for _, client := range s.clients {
		_ = client.Close()
	}
	if s.folder == nil {
		return nil
	}
	return s.folder.Close()
}
