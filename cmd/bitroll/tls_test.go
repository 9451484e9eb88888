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
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// newCertificate writes a self-signed certificate and its key to one file.
func newCertificate(t *testing.T) (path string, certificate tls.Certificate) {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	key, _ := x509.MarshalPKCS8PrivateKey(private)
	path = filepath.Join(t.TempDir(), "both.pem")
	writeFile(t, path, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...))
	if certificate, err = tls.LoadX509KeyPair(path, path); err != nil {
		t.Fatal(err)
	}
	return path, certificate
}

func ping(t *testing.T, options redis.Options) error {
	options.MaxRetries, options.DialerRetries = -1, 1
	client := redis.NewClient(&options)
	defer client.Close()
	return client.Ping(t.Context()).Err()
}

func TestTLS(t *testing.T) {
	binary := build(t)
	serverFile, serverCertificate := newCertificate(t)
	clientFile, known := newCertificate(t)
	_, stranger := newCertificate(t)
	roots := x509.NewCertPool()
	roots.AddCert(serverCertificate.Leaf)

	type admitted struct{ known, anonymous, stranger, tls12 bool }
	for flag, want := range map[string]admitted{
		"--tls-protocols=TLSv1.2 TLSv1.3": {known: true, tls12: true},
		"--tls-protocols=TLSv1.3":         {known: true},
		"--tls-auth-clients=optional":     {known: true, anonymous: true, tls12: true},
		"--tls-auth-clients=no":           {true, true, true, true},
	} {
		p := launch(t, binary, flag, "--dir", t.TempDir(), "--tls-port", "auto",
			"--tls-cert-file", serverFile, "--tls-key-file", serverFile, "--tls-ca-cert-file", clientFile)
		admits := func(certificate tls.Certificate, newest uint16) bool {
			return ping(t, redis.Options{Addr: p.address("tls"), TLSConfig: &tls.Config{
				RootCAs: roots, MaxVersion: newest,
				GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &certificate, nil },
			}}) == nil
		}
		got := admitted{admits(known, 0), admits(tls.Certificate{}, 0), admits(stranger, 0), admits(known, tls.VersionTLS12)}
		if got != want {
			t.Errorf("%s: admitted %+v, want %+v", flag, got, want)
		}
		if ping(t, redis.Options{Addr: p.address("tls")}) == nil {
			t.Errorf("%s: the TLS port answered plain text", flag)
		}
	}
}

func TestBadCertificates(t *testing.T) {
	t.Chdir(t.TempDir())
	good, _ := newCertificate(t)
	other, _ := newCertificate(t)
	writeFile(t, "empty.pem", nil)
	call := []string{"--port", "0", "--tls-port", "auto", "--tls-cert-file", good, "--tls-ca-cert-file", "empty.pem"}
	expectFailure(t, 1, "does not match", append(call, "--tls-key-file", other)...)
	expectFailure(t, 1, "empty.pem holds no PEM certificate", append(call, "--tls-key-file", good)...)
}
