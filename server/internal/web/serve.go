// Package web is the read-only dashboard, with /healthz and /metrics.
//
// A page is a function that reads through a view and returns what its template
// shows. It claims keys only for reading, and in short steps, so that writers get
// in between. Pages have no scripts, and their links are relative, so that a
// proxy may put them under any path.
package web

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
)

// maxConnections keeps browsers from using up the descriptors that the store needs.
const maxConnections = 512

// Serve answers requests until l fails. It then closes the connections, and
// returns when they are done. hosts are the names that requests may ask for.
func Serve(ctx context.Context, l net.Listener, store *storage.Store, engine *engine.Engine, log *slog.Logger, hosts []string) error {
	var (
		connections sync.WaitGroup
		open        atomic.Int64
	)
	server := &http.Server{
		Handler:        newSite(store, engine, hosts),
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   time.Minute,
		IdleTimeout:    time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		BaseContext:    func(net.Listener) context.Context { return ctx },
		ConnState: func(conn net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				if connections.Add(1); open.Add(1) > maxConnections {
					_ = conn.Close()
				}
			case http.StateClosed:
				open.Add(-1)
				connections.Done()
			}
		},

		DisableGeneralOptionsHandler: true,
	}
	err := server.Serve(l)
	_ = server.Close()
	connections.Wait()
	return err
}
