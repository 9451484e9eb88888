package main

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
)

type listener struct {
	net.Listener
	tls       *serverTLS // nil for plain text
	dashboard bool
}

type listeners []listener

// listen opens every listener, or none.
func listen(ctx context.Context, cfg config.Config) (open listeners, err error) {
	defer func() {
		if err != nil {
			open.close()
		}
	}()
	addresses, err := bindAddresses(ctx, cfg)
	if err != nil {
		return nil, err
	}
	dashboard, err := dashboardAddresses(ctx, cfg)
	if err != nil {
		return nil, err
	}
	encryption, err := loadTLS(cfg.TLS)
	if err != nil {
		return nil, err
	}
	if err := open.addTCP(addresses, cfg.Port, nil); err != nil {
		return open, fmt.Errorf("%w; choose another --port or --bind", err)
	}
	if err := open.addTCP(addresses, cfg.TLS.Port, encryption); err != nil {
		return open, fmt.Errorf("%w; choose another --tls-port or --bind", err)
	}
	if len(open) == 0 && cfg.UnixSocket == "" {
		return nil, cli.UsageError("this machine has none of the addresses of bind; try: bitroll --bind 127.0.0.1")
	}
	if err := open.addDashboard(dashboard, cfg.HTTP.Port); err != nil {
		return open, fmt.Errorf("%w; choose another --http", err)
	}
	if cfg.UnixSocket != "" {
		if err := makeDirFor(cfg.UnixSocket, cfg.Dir); err != nil {
			return open, err
		}
		l, err := listenUnix(cfg.UnixSocket, cfg.UnixSocketMode)
		if err != nil {
			return open, fmt.Errorf("%w; choose another --unixsocket", err)
		}
		open = append(open, listener{Listener: l})
	}
	return open, nil
}

// addTCP listens on the same port at every address.
func (open *listeners) addTCP(addresses []bindAddress, port config.Port, encryption *serverTLS) error {
	if port == config.PortOff {
		return nil
	}
	number := max(int(port), 0) // the system's way to ask for a free port
	for _, address := range addresses {
		l, err := listenTCP(address.ip, number)
		if err != nil {
			if address.optional && !isLocal(address.ip) {
				continue
			}
			return err
		}
		number = portOf(l)
		*open = append(*open, listener{Listener: l, tls: encryption})
	}
	return nil
}

func (open *listeners) addDashboard(addresses []bindAddress, port config.Port) error {
	first := len(*open)
	err := open.addTCP(addresses, port, nil)
	for i := first; i < len(*open); i++ {
		(*open)[i].dashboard = true
	}
	return err
}

// listenTCP keeps to ip's family: on "tcp", Go takes 0.0.0.0 and :: for both.
func listenTCP(ip netip.Addr, port int) (net.Listener, error) {
	network := "tcp6"
	if ip.Is4() {
		network = "tcp4"
	}
	return net.Listen(network, netip.AddrPortFrom(ip, uint16(port)).String())
}

// isLocal tells a missing address from a busy port, without each system's
// error numbers.
func isLocal(ip netip.Addr) bool {
	l, err := listenTCP(ip, 0)
	if err == nil {
		_ = l.Close()
	}
	return err == nil
}

func portOf(l net.Listener) int { return l.Addr().(*net.TCPAddr).Port }

func (open listeners) close() {
	for _, l := range open {
		_ = l.Close()
	}
}

// encryption returns what the TLS listeners share, or nil if there are none.
func (open listeners) encryption() *serverTLS {
	for _, l := range open {
		if l.tls != nil {
			return l.tls
		}
	}
	return nil
}

// kind is the listener's name in the log.
func (l listener) kind() string {
	switch {
	case l.dashboard:
		return "http"
	case l.tls != nil:
		return "tls"
	case l.Addr().Network() == "unix":
		return "unixsocket"
	}
	return "address"
}

// addresses returns attributes for the log.
func (open listeners) addresses() (attributes []any) {
	for _, kind := range []string{"address", "tls", "unixsocket", "http"} {
		var addresses []string
		for _, l := range open {
			if l.kind() == kind {
				addresses = append(addresses, l.Addr().String())
			}
		}
		if len(addresses) > 0 {
			attributes = append(attributes, kind, strings.Join(addresses, ","))
		}
	}
	return attributes
}

// chosenPorts returns cfg with the ports that auto came to.
func (open listeners) chosenPorts(cfg config.Config) config.Config {
	cfg.Port, cfg.TLS.Port = config.PortOff, config.PortOff
	for _, l := range open {
		switch l.kind() {
		case "address":
			cfg.Port = config.Port(portOf(l))
		case "tls":
			cfg.TLS.Port = config.Port(portOf(l))
		case "http":
			cfg.HTTP.Port = config.Port(portOf(l))
		}
	}
	return cfg
}

func (open listeners) beyondLoopback() bool {
	return slices.ContainsFunc(open, func(l listener) bool {
		address, isTCP := l.Addr().(*net.TCPAddr)
		return isTCP && !address.IP.IsLoopback()
	})
}
