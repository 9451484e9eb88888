package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"
)

const (
	// acceptPause is the wait after a passing failure, such as too many open files.
	acceptPause = 250 * time.Millisecond
	// idleCheckInterval is by how much a client can outstay the idle timeout.
	idleCheckInterval = time.Second
)

// Serve answers the clients of l, and closes l when it returns. Once the server
// has stopped it returns what Close does: nil, or the store's failure. If l
// fails first, Serve returns that error, and the server stays open.
func (s *Server) Serve(l net.Listener) error { return s.serve(l, nil) }

// ServeTLS is Serve with TLS, for a plain listener. A client has ten seconds
// for its handshake. config must provide a certificate.
func (s *Server) ServeTLS(l net.Listener, config *tls.Config) error {
	if config == nil || len(config.Certificates) == 0 && config.GetCertificate == nil && config.GetConfigForClient == nil {
		_ = l.Close()
		return errors.New("the TLS configuration has no certificate")
	}
	return s.serve(l, config)
}

// Dial returns a connection to the server that needs no socket. It is a client
// like any other, password included. The network and address are ignored: they
// make Dial fit the Dialer option of go-redis.
func (s *Server) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !s.join() {
		return nil, ErrClosed
	}
	near, far := net.Pipe()
	s.users.Go(func() { s.connections.Serve(s.running, far, nil) })
	s.users.Done()
	return near, nil
}

func (s *Server) serve(l net.Listener, config *tls.Config) error {
	return s.serveWith(l, func() error { return s.accept(l, config) })
}

// serveWith runs accept, which must return once l is closed.
func (s *Server) serveWith(l net.Listener, accept func() error) error {
	closeListener := sync.OnceFunc(func() { _ = l.Close() })
	defer closeListener()
	defer context.AfterFunc(s.running, closeListener)()

	if s.join() {
		err := accept()
		s.users.Done()
		if s.running.Err() == nil {
			return fmt.Errorf("accept connections: %w", err)
		}
	}
	return s.wait()
}

// accept starts a goroutine for each client until l fails for good.
func (s *Server) accept(l net.Listener, config *tls.Config) error {
	for {
		socket, err := l.Accept()
		if err == nil {
			s.users.Go(func() { s.connections.Serve(s.running, socket, config) })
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

// dropIdleClients enforces the idle timeout, which may change, until the server stops.
func (s *Server) dropIdleClients() {
	ticker := time.NewTicker(idleCheckInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			s.engine.DropIdleClients()
		case <-s.running.Done():
			return
		}
	}
}
