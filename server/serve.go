package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
)

const (
	// acceptPause is the wait after a passing failure, such as too many open files.
	acceptPause = 250 * time.Millisecond
	// idleCheckInterval is by how much a client can outstay the idle timeout.
	idleCheckInterval = time.Second
)

var errHeldMost = errors.New("clients held too much memory together, and this one held the most")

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
	s.users.Go(func() { s.serveClient(far, nil) })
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
			s.users.Go(func() { s.serveClient(socket, config) })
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
func (s *Server) serveClient(socket net.Conn, config *tls.Config) {
	ctx, drop := context.WithCancel(s.running)
	replies := new(resp.Writer)
	session := s.engine.NewSession(replies)
	conn := newConnection(socket, session, replies)
	conn.loops, conn.habits.light = s.loops, s.lightBatch
	refusal := session.Connect(peerOf(conn, drop))
	session.BeforeLongWait(conn.beforeLongWait)
	conn.charge(session.Account())

	s.loops.Count(+1)
	var err error
	if config != nil {
		err = conn.secure(ctx, config)
	}
	switch {
	case err != nil:
		s.log.Debug("TLS handshake failed", "client", socket.RemoteAddr(), "error", err)
	case refusal != nil:
		conn.interrupt() // bounds the wait to deliver the refusal
		err = conn.refuse(ctx, refusal)
	default:
		err = conn.serve(ctx)
	}

	s.loops.Count(-1)
	session.Close()
	conn.close()
	drop()
	if conn.account.Dropped() {
		err = errHeldMost
	}
	if errors.Is(err, resp.ErrHTTP) || errors.Is(err, errBacklog) || errors.Is(err, errHeldMost) {
		s.log.Warn("dropped a client", "client", socket.RemoteAddr(), "reason", err)
	}
}

func peerOf(conn *connection, drop func()) engine.Peer {
	local := conn.duplex.LocalAddr()
	peer := engine.Peer{Wake: conn.duplex.waker.wake, Drop: drop, Traffic: conn.duplex.traffic}
	if peer.Unix = local.Network() == "unix"; peer.Unix || local.Network() == "pipe" {
		// The client has no address. Tools expect Redis's stand-in, with a port.
		peer.LocalAddr = local.String() + ":0"
		peer.Addr = peer.LocalAddr
	} else {
		peer.Addr, peer.LocalAddr = conn.duplex.RemoteAddr().String(), local.String()
	}
	return peer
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
