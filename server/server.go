// Package server runs Bitroll inside a Go program.
//
// Open a folder, Serve on any number of listeners, and Close. Servers share
// nothing, so a program may run several, each on a folder of its own.
//
// If the disk fails, the server stops by itself and Serve returns the cause. A
// panic in a command is not recovered: it ends the process, because memory may
// then hold half a write, and the next start recovers from the journal.
package server

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/bitroll/bitroll/server/internal/command"
	"github.com/bitroll/bitroll/storage"
)

// Options configures a Server. Only Dir is required.
type Options struct {
	// Dir is the data folder. It is created if it is missing.
	Dir string
	// Sync says when writes reach the disk. By default they do before their
	// replies leave. With storage.SyncEverySecond a power cut can lose the last
	// second of acknowledged writes.
	Sync storage.SyncPolicy
	// CheckpointBytes is the journal size that starts a checkpoint: 64 MiB by default.
	CheckpointBytes int64
	// Zone decides what day it is for the check-in commands: time.Local by default.
	Zone *time.Location
	// Now is the clock for expiry and check-ins: time.Now by default.
	Now func() time.Time
	// Log receives the server's messages. By default they are discarded.
	Log *slog.Logger
}

// Server is an open data folder and the connections to it. Its methods are safe
// for concurrent use.
type Server struct {
	store  *storage.Store
	engine *command.Engine
	log    *slog.Logger

	running context.Context // ends when the server starts to stop
	stop    context.CancelFunc
	joining sync.Mutex     // orders a new Serve against the wait for users
	users   sync.WaitGroup // accept loops and connections

	stopped chan struct{}
	err     error // set before stopped is closed
}

// Open opens the data folder and recovers what a crash left in it. It returns
// storage.ErrInUse if another server has the folder.
func Open(opts Options) (*Server, error) {
	log := cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	store, err := storage.Open(opts.Dir, storage.Options{
		Sync:            opts.Sync,
		CheckpointBytes: opts.CheckpointBytes,
		Now:             opts.Now,
		Log:             log,
	})
	if err != nil {
		return nil, err
	}
	s := &Server{
		store:   store,
		engine:  command.NewEngine(store, command.Options{Zone: cmp.Or(opts.Zone, time.Local)}),
		log:     log,
		stopped: make(chan struct{}),
	}
	s.running, s.stop = context.WithCancel(context.Background())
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

// supervise takes the server down after Close or a failure of the store.
func (s *Server) supervise() {
	select {
	case <-s.running.Done():
	case <-s.store.Failed():
	}
	s.joining.Lock()
	s.stop()
	s.joining.Unlock()
	s.users.Wait()
	s.err = s.store.Close()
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
