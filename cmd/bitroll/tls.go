package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"sync/atomic"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/endpoint"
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
		if authorities, err = endpoint.LoadAuthorities("tls-ca-cert-file", cfg.CAFile); err != nil {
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
