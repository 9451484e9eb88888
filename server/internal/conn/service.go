// Package conn carries requests from a socket to a session, and replies back. It
// owns a connection's buffers, TLS, reading ahead during a blocked write, and the
// choice between the connection's own goroutine and a poller. It reaches the
// store only through a session, and sends no reply before that has synced.
package conn

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"time"

	"github.com/bitroll/bitroll/server/internal/conn/poller"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
)

// ErrHeldMost is the reason that is logged for a client that was dropped to free memory.
var ErrHeldMost = errors.New("clients held too much memory together, and this one held the most")

var errTooSlow = errors.New("it left more than 32 MB of messages unread")

// A Service serves the connections of one engine.
type Service struct {
	// LightBatch is the mean time of a batch below which a socket is attached to
	// a poller. It must not change after the first Serve.
	LightBatch time.Duration

	engine  *engine.Engine
	pollers *poller.Pool
	log     *slog.Logger
}

// NewService returns a Service that logs why it drops a client.
func NewService(e *engine.Engine, log *slog.Logger) *Service {
	return &Service{LightBatch: lightBatch, engine: e, pollers: poller.NewPool(), log: log}
}

// Wait returns when the pollers have ended, which is soon after the last Serve.
func (s *Service) Wait() { s.pollers.Wait() }

// Serve answers one client until it leaves or running ends, and closes socket.
// With a config, the client must first set up TLS.
//
// It defers nothing: after a panic the store must not look free, or a Close in
// progress could checkpoint half a command.
func (s *Service) Serve(running context.Context, socket net.Conn, config *tls.Config) {
	ctx, drop := context.WithCancel(running)
	replies := new(resp.Writer)
	session := s.engine.NewSession(replies)
	c := newConnection(socket, session, replies)
	c.pollers, c.policy.light = s.pollers, s.LightBatch
	refusal := session.Connect(peerOf(c, drop))
	session.BeforeLongWait(c.beforeLongWait)
	c.charge(session.Account())

	s.pollers.Count(+1)
	var err error
	if config != nil {
		err = c.secure(ctx, config)
	}
	switch {
	case err != nil:
		s.log.Debug("TLS handshake failed", "client", socket.RemoteAddr(), "error", err)
	case refusal != nil:
		c.interrupt() // bounds the wait to deliver the refusal
		err = c.refuse(ctx, refusal)
	default:
		err = c.serve(ctx)
	}

	s.pollers.Count(-1)
	session.Close()
	c.close()
	drop()
	if c.account.Dropped() {
		err = ErrHeldMost
	} else if session.Client.TooSlow() {
		err = errTooSlow
	}
	if errors.Is(err, resp.ErrHTTP) || errors.Is(err, errTooSlow) || errors.Is(err, errBacklog) || errors.Is(err, ErrHeldMost) {
		s.log.Warn("dropped a client", "client", socket.RemoteAddr(), "reason", err)
	}
}

func peerOf(c *connection, drop func()) engine.Peer {
	local := c.duplex.LocalAddr()
	peer := engine.Peer{Wake: c.duplex.waker.wake, Drop: drop, Traffic: c.duplex.traffic}
	if peer.Unix = local.Network() == "unix"; peer.Unix || local.Network() == "pipe" {
		// The client has no address. Tools expect Redis's stand-in, with a port.
		peer.LocalAddr = local.String() + ":0"
		peer.Addr = peer.LocalAddr
	} else {
		peer.Addr, peer.LocalAddr = c.duplex.RemoteAddr().String(), local.String()
	}
	return peer
}
