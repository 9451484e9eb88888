package main

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
)

// serverTLS holds the server's certificates, which can be replaced while it runs.
type serverTLS struct {
	files   config.TLS
	current atomic.Pointer[tls.Config]
}

// loadTLS reads the certificates. It returns nil if there is no TLS port.
func loadTLS(cfg config.TLS) (*serverTLS, error) {
	if cfg.Port == config.PortOff {
		return nil, nil
	}
	s := &serverTLS{files: cfg}
	return s, s.load()
}

// load takes all of the files into use, or none.
func (s *serverTLS) load() error {
	cfg := s.files
	certificate, err := tls.LoadX509KeyPair(cfg.CertFile, cfg.KeyFile)
	if err != nil {
		return fmt.Errorf("tls-cert-file %s and tls-key-file %s must be a certificate and its unencrypted key: %w", cfg.CertFile, cfg.KeyFile, err)
	}
	// An empty pool trusts nobody, where nil would trust the system's authorities.
	authorities := x509.NewCertPool()
	if cfg.CAFile != "" {
		if authorities, err = loadAuthorities("tls-ca-cert-file", cfg.CAFile); err != nil {
			return err
		}
	}
	s.current.Store(&tls.Config{
		Certificates: []tls.Certificate{certificate},
		ClientAuth:   cfg.ClientAuth,
		ClientCAs:    authorities,
		MinVersion:   cfg.MinVersion,
		MaxVersion:   cfg.MaxVersion,
	})
	return nil
}

// config gives each handshake the certificates that were loaded last.
func (s *serverTLS) config() *tls.Config {
	return &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return s.current.Load(), nil }}
}

// certificates names the files of a TLS client.
type certificates struct {
	prefix                    string // of their options
	caFile, certFile, keyFile string
}

func (c *certificates) declare(flags toolFlags, prefix string) {
	c.prefix = prefix
	flags.StringVar(&c.caFile, prefix+"cacert", "", "")
	flags.StringVar(&c.certFile, prefix+"cert", "", "")
	flags.StringVar(&c.keyFile, prefix+"key", "", "")
}

func (c *certificates) load(into *tls.Config) (err error) {
	if c.caFile != "" {
		if into.RootCAs, err = loadAuthorities("--"+c.prefix+"cacert", c.caFile); err != nil {
			return err
		}
	}
	if c.certFile+c.keyFile != "" {
		certificate, err := tls.LoadX509KeyPair(c.certFile, cmp.Or(c.keyFile, c.certFile))
		if err != nil {
			return fmt.Errorf("--%[1]scert and --%[1]skey must be a certificate and its unencrypted key: %w", c.prefix, err)
		}
		into.Certificates = []tls.Certificate{certificate}
	}
	return nil
}

func loadAuthorities(option, path string) (*x509.CertPool, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", option, err)
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s %s holds no PEM certificate", option, path)
	}
	return authorities, nil
}
