package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/bitroll/bitroll/server/internal/resp"
)

// acceptPause is the wait after a passing failure, such as too many open files.
const acceptPause = 250 * time.Millisecond

// Serve answers the clients of l, and closes l when it returns. Once the server
// has stopped it returns what Close does: nil, or the store's failure. If l
// fails first, Serve returns that error, and the server stays open.
func (s *Server) Serve(l net.Listener) error {
	closeListener := sync.OnceFunc(func() { _ = l.Close() })
	defer closeListener()
	defer context.AfterFunc(s.running, closeListener)()

	if s.join() {
		err := s.accept(l)
		s.users.Done()
		if s.running.Err() == nil {
			return fmt.Errorf("accept connections: %w", err)
		}
	}
	return s.wait()
}

// accept starts a goroutine for each client until l fails for good.
func (s *Server) accept(l net.Listener) error {
	for {
		socket, err := l.Accept()
		if err == nil {
			s.users.Go(func() { s.serveClient(socket) })
			continue
		}
		var failure interface{ Temporary() bool }
		if !errors.As(err, &failure) || !failure.Temporary() {
			return err
		}
		s.log.Warn("cannot accept a connection", "error", err)
		select {
		case <-time.After(acceptPause):
		case <-s.running.Done():
			return err
		}
	}
}

// serveClient defers nothing: after a panic the store must not look free, or a
// Close in progress could checkpoint half a command.
func (s *Server) serveClient(socket net.Conn) {
	replies := new(resp.Writer)
	session := s.engine.NewSession(replies)
	err := newConnection(socket, session, replies).serve(s.running)
	session.Close()
	if errors.Is(err, resp.ErrHTTP) || errors.Is(err, errBacklog) {
		s.log.Warn("dropped a client", "client", socket.RemoteAddr(), "reason", err)
	}
}
