package main

import (
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
	"github.com/bitroll/bitroll/server"
)

func configure(t *testing.T, call string) config.Config {
	t.Helper()
	cfg, err := config.Load(strings.Fields(call), "")
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// This decides without listening.
func TestProtectedMode(t *testing.T) {
	for call, allowed := range map[string]bool{
		"": true,
		"--bind localhost 127.0.0.2 ::1 ::ffff:127.0.0.1": true,
		"--bind *":                         false,
		"--bind ::*":                       false,
		"--bind 0.0.0.0":                   false,
		"--bind 127.0.0.1 -192.0.2.1":      false,
		"--bind * --requirepass=":          false,
		"--bind * --requirepass x":         true,
		"--bind * --protected-mode no":     true,
		"--bind * --port 0 --unixsocket s": true,
		"--bind * --port 0 --tls-port 1 --tls-cert-file c --tls-key-file k --tls-auth-clients no": false,
	} {
		_, err := bindAddresses(t.Context(), configure(t, call))
		if (err == nil) != allowed || err != nil && !strings.Contains(err.Error(), "protected-mode") {
			t.Errorf("%q: %v", call, err)
		}
	}
}

func TestProtectedModeStopsTheStart(t *testing.T) {
	t.Setenv(config.PasswordVariable, "")
	expectFailure(t, 2, "without a password", "--bind", "*", "--port", "auto", "--dir", t.TempDir())
}

func TestOptionalAddress(t *testing.T) {
	here := bindAddress{netip.MustParseAddr("127.0.0.1"), true}
	// A link-local address without a zone is on no machine.
	missing := bindAddress{netip.MustParseAddr("fe80::b17"), true}
	var open listeners
	defer func() { open.close() }()
	if err := open.addTCP([]bindAddress{missing, here}, config.PortAuto, nil); err != nil || len(open) != 1 {
		t.Fatalf("%d listeners, %v", len(open), err)
	}
	if open.addTCP([]bindAddress{here}, config.Port(portOf(open[0])), nil) == nil {
		t.Error("a busy port was skipped")
	}
	if missing.optional = false; open.addTCP([]bindAddress{missing}, config.PortAuto, nil) == nil {
		t.Error("a required address was skipped")
	}
}

func TestOneFailedListenerStopsTheServer(t *testing.T) {
	var open listeners
	for range 2 {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		open = append(open, listener{Listener: l})
	}
	srv, err := server.Open(server.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	open[1].Close()
	if err := serveAll(t.Context(), srv, open, nil, slog.New(slog.DiscardHandler)); err == nil || !strings.Contains(err.Error(), open[1].Addr().String()) {
		t.Errorf("serveAll = %v", err)
	}
}

// addressOnly stands in for a listener that a test should not open.
type addressOnly struct {
	net.Listener
	address net.Addr
}

func (l addressOnly) Addr() net.Addr { return l.address }

func TestBeyondLoopback(t *testing.T) {
	at := func(address net.Addr) listener { return listener{Listener: addressOnly{address: address}} }
	local := listeners{at(&net.TCPAddr{IP: net.IPv6loopback}), at(&net.UnixAddr{})}
	if local.beyondLoopback() {
		t.Error("loopback and a Unix socket count as reachable")
	}
	if !append(local, at(&net.TCPAddr{IP: net.IPv4zero})).beyondLoopback() {
		t.Error("0.0.0.0 counts as loopback")
	}
}
