package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
)

// loadTLS reads the certificates. It returns nil if there is no TLS port.
func loadTLS(cfg config.TLS) (*tls.Config, error) {
	if cfg.Port == config.PortOff {
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(cfg.CertFile, cfg.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("tls-cert-file %s and tls-key-file %s must be a certificate and its unencrypted key: %w", cfg.CertFile, cfg.KeyFile, err)
	}
	// An empty pool trusts nobody, where nil would trust the system's authorities.
	authorities := x509.NewCertPool()
	if cfg.CAFile != "" {
		if authorities, err = loadAuthorities("tls-ca-cert-file", cfg.CAFile); err != nil {
			return nil, err
		}
	}
	return &tls.Config{
		Certificates: []tls.Certificate{certificate},
		ClientAuth:   cfg.ClientAuth,
		ClientCAs:    authorities,
		MinVersion:   cfg.MinVersion,
		MaxVersion:   cfg.MaxVersion,
	}, nil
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
