// Package server runs Bitroll inside a Go program.
//
// [Open] a folder, use it in any mix of three ways, and [Server.Close] it:
//
//   - [Server.Do] runs a command in process and returns a typed [Reply].
//   - [Server.Dial] connects a Redis client library without a socket.
//   - [Server.Serve] answers the clients of a listener.
//
// Servers share nothing, so a program may run several, each on a folder of its
// own. Package servertest starts one for a test.
//
// If the disk fails, the server stops by itself and Serve returns the cause. A
// panic in a command is not recovered: it ends the process, because memory may
// then hold half a write, and the next start recovers from the journal.
package server

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"path/filepath"
	"sync"

	"github.com/bitroll/bitroll/server/internal/commands"
	"github.com/bitroll/bitroll/server/internal/conn"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
)

var (
	// ErrInUse is returned by [Open] for a folder that another server has open.
	ErrInUse = storage.ErrInUse
	// ErrClosed is the answer of a server that has stopped. [Server.Close]
	// returns the cause, if that was a failure.
	ErrClosed = storage.ErrClosed
)

// Server is an open data folder and the connections to it. Its methods are safe
// for concurrent use.
type Server struct {
	store       *storage.Store
	engine      *engine.Engine
	connections *conn.Service
	log         *slog.Logger

	running context.Context // ends when the server starts to stop
	stop    context.CancelFunc
	joining sync.Mutex     // orders a new Serve against the wait for users
	users   sync.WaitGroup // accept loops and connections

	calling sync.RWMutex // shared by the calls of Do
	callers sync.Pool

	stopped chan struct{}
	err     error // set before stopped is closed
}

// Open opens the data folder and recovers what a crash left in it.
func Open(opts Options) (*Server, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	log := cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	dir, err := filepath.Abs(opts.Dir) // the program may change its directory later
	if err != nil {
		return nil, err
	}
	store, err := storage.Open(dir, storage.Options{
		Sync:            opts.syncPolicy(),
		Databases:       opts.Databases,
		MaxMemory:       opts.MaxMemory,
		CheckpointBytes: opts.CheckpointBytes,
		Now:             opts.Now,
		Log:             log,
	})
	if err != nil {
		return nil, err
	}
	config := map[string]string{"dir": dir}
	maps.Copy(config, opts.Config)
	s := &Server{store: store, log: log, stopped: make(chan struct{})}
	s.running, s.stop = context.WithCancel(context.Background())
	s.engine = engine.New(store, commands.All(), engine.Options{
		Zone:          opts.Zone,
		Now:           opts.Now,
		Password:      opts.Password,
		KeepPassword:  opts.KeepPassword,
		MaxClients:    opts.MaxClients,
		Timeout:       opts.Timeout,
		SlowlogMicros: opts.SlowlogMicros,
		SlowlogLength: opts.SlowlogLength,
		Version:       opts.Version,
		Log:           log,
		LogLevel:      opts.LogLevel,
		Config:        config,
		Shutdown: func() {
			log.Info("stopping at a client's request")
			s.stop()
		},
		ClientMemory:   opts.clientMemory,
		LeaveZonesOpen: opts.LeaveZonesOpen,
	})
	s.connections = conn.NewService(s.engine, log)
	s.users.Go(s.dropIdleClients)
	go s.supervise()
	return s, nil
}

// Close stops the listeners, lets running commands finish, closes the
// connections and then the data folder. A client gets one second to take its
// last replies. Every call returns the same result: the store's failure, if any.
func (s *Server) Close() error {
	s.stop()
	return s.wait()
}

// supervise takes the server down after Close, SHUTDOWN or a failure of the store.
func (s *Server) supervise() {
	select {
	case <-s.running.Done():
	case <-s.store.Failed():
	}
	s.joining.Lock()
	s.stop()
	s.joining.Unlock()
	s.users.Wait()
	s.connections.Wait()
	s.calling.Lock()
	s.err = s.store.Close()
	s.calling.Unlock()
	close(s.stopped)
}

// join counts the caller among the store's users, unless the server is stopping.
func (s *Server) join() bool {
	s.joining.Lock()
	defer s.joining.Unlock()
	if s.running.Err() != nil {
		return false
	}
	s.users.Add(1)
	return true
}

func (s *Server) wait() error {
	<-s.stopped
	return s.err
}
