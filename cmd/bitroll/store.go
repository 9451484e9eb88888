package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/server"
	"github.com/bitroll/bitroll/storage"
)

const (
	usualDatabases = 16
	readOnceMemory = 64 << 20 // A cache does not help an export.
)

// place says where import and export find Bitroll's data: in a stopped folder,
// or in a running server.
type place struct {
	dir       string
	server    target
	databases int // the fewest that a folder is opened with
}

func (p *place) declare(flags toolFlags) {
	flags.StringVar(&p.dir, "dir", "", "")
	p.server.declare(flags)
}

func (p *place) isServer() bool {
	return p.server.host != "" || p.server.port != 0 || p.server.socket != "" || p.server.encrypted()
}

func (p *place) folder() string { return cmp.Or(p.dir, defaultDir) }

// exists is false for a folder that open would have to create.
func (p *place) exists() bool { return p.isServer() || findData(p.folder()) == nil }

// findData returns nil if dir holds data of ours.
func findData(dir string) error {
	_, err := os.Stat(filepath.Join(dir, "bitroll.db"))
	return err
}

// A store speaks commands either way, so that each job is written once.
type store struct {
	dial     func(ctx context.Context) (net.Conn, error)
	password string
	folder   *server.Server // nil for a running server
	clients  []*redis.Client
}

// open makes a missing folder only if create is set.
func (p *place) open(ctx context.Context, create bool) (*store, error) {
	if !p.isServer() {
		return p.openFolder(create)
	}
	if p.dir != "" {
		return nil, usageError("give --dir for a stopped folder or --port for a running server, not both")
	}
	if err := p.server.validate(); err != nil {
		return nil, err
	}
	first, err := p.server.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer first.close()
	return &store{dial: p.server.dial, password: p.server.password}, first.greet(p.server.password)
}

func (p *place) openFolder(create bool) (*store, error) {
	dir := p.folder()
	if err := findData(dir); err != nil && !create {
		return nil, fmt.Errorf("%w; choose another --dir, or give a running server's --port", err)
	}
	opts := server.Options{Dir: dir, Databases: max(usualDatabases, p.databases), LeaveZonesOpen: true}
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
	return &store{folder: srv, dial: func(ctx context.Context) (net.Conn, error) { return srv.Dial(ctx, "", "") }}, nil
}

// client returns a client of one database, which lasts until close.
func (s *store) client(db int) *redis.Client {
	client := redis.NewClient(&redis.Options{
		Dialer:   func(ctx context.Context, _, _ string) (net.Conn, error) { return s.dial(ctx) },
		Password: s.password, DB: db, Protocol: 2,
		// A write may wait long for a checkpoint, and must not be sent twice.
		ReadTimeout: -1, WriteTimeout: -1, MaxRetries: -1,
	})
	s.clients = append(s.clients, client)
	return client
}

// close saves a folder.
func (s *store) close() error {
	for _, client := range s.clients {
		_ = client.Close()
	}
	if s.folder == nil {
		return nil
	}
	return s.folder.Close()
}
