package server

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bitroll/bitroll/server/internal/conn"
	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

func selfSigned(t *testing.T) (server, client *tls.Config) {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AddCert(certificate)
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}},
		&tls.Config{RootCAs: roots, ServerName: "localhost"}
}

func TestTLS(t *testing.T) {
	s, addr := start(t, Options{})
	serverConfig, clientConfig := selfSigned(t)
	l := conntest.Listen(t)
	go func() { _ = s.ServeTLS(l, serverConfig) }()
	c := conntest.NewClient(t, tls.Client(conntest.Dial(t, l.Addr().String()).Conn, clientConfig))

	// This is more than the sockets hold, and is written before any read.
	word := strings.Repeat("x", 50_000)
	c.Do(strings.Repeat("ECHO "+word+"\r\n", 500), strings.Repeat("$50000\r\n"+word+"\r\n", 500))
	checkPushes(c, conntest.Dial(t, addr))
	c.Do("QUIT\r\n", "+OK\r\n")
	c.ExpectEnd()

	if err := s.ServeTLS(conntest.Listen(t), nil); err == nil {
		t.Error("served without a certificate")
	}
}

func TestHandshakeTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, Options{})
		config, _ := selfSigned(t)
		near, far := net.Pipe()
		s.users.Go(func() { s.connections.Serve(s.running, far, config) })
		started := time.Now()
		conntest.NewClient(t, near).ExpectEnd()
		if waited := time.Since(started); waited != conn.HandshakeTimeout {
			t.Errorf("dropped after %v", waited)
		}
	})
}
