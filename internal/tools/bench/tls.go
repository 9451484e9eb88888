package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"time"
)

// secureAddr is a server's TLS port, with a certificate made for it.
type secureAddr struct {
	port, pemFile string
	roots         *x509.CertPool
}

func newSecureAddr(dir string) (*secureAddr, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	key, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return nil, err
	}
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	a := &secureAddr{pemFile: filepath.Join(dir, "tls.pem"), roots: x509.NewCertPool()}
	a.roots.AppendCertsFromPEM(both)
	if a.port, err = freePort(); err != nil {
		return nil, err
	}
	return a, os.WriteFile(a.pemFile, both, 0o600)
}

func (a *secureAddr) args() []string {
	return []string{"--tls-port", a.port, "--tls-cert-file", a.pemFile, "--tls-key-file", a.pemFile, "--tls-auth-clients", "no"}
}

// dialMeasured connects in the way that the scene measures.
func (s *server) dialMeasured() (*client, error) {
	if s.secure == nil {
		return dial(s.addr)
	}
	c, err := dial(net.JoinHostPort("127.0.0.1", s.secure.port))
	if err != nil {
		return nil, err
	}
	secured := tls.Client(c.conn, &tls.Config{RootCAs: s.secure.roots, ServerName: "localhost"})
	c.conn = secured
	return c, secured.Handshake()
}
