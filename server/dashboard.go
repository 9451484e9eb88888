package server

import (
	"net"

	"github.com/bitroll/bitroll/server/internal/web"
)

// ServeDashboard is Serve for a read-only dashboard over HTTP, with /healthz and
// Prometheus's /metrics. All but /healthz need the password, if there is one.
//
// It answers requests for an IP address, for localhost and for the given host
// names. Any other name could be a stranger's that points here.
func (s *Server) ServeDashboard(l net.Listener, hosts ...string) error {
	return s.serveWith(l, func() error { return web.Serve(s.running, l, s.store, s.engine, s.log, hosts) })
}
