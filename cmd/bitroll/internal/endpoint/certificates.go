package endpoint

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
)

// certificates names the files of a TLS client.
type certificates struct {
	prefix                    string // of their options
	caFile, certFile, keyFile string
}

func (c *certificates) declare(flags cli.Flags, prefix string) {
	c.prefix = prefix
	flags.StringVar(&c.caFile, prefix+"cacert", "", "")
	flags.StringVar(&c.certFile, prefix+"cert", "", "")
	flags.StringVar(&c.keyFile, prefix+"key", "", "")
}

func (c *certificates) load(into *tls.Config) (err error) {
	if c.caFile != "" {
		if into.RootCAs, err = LoadAuthorities("--"+c.prefix+"cacert", c.caFile); err != nil {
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

func LoadAuthorities(option, path string) (*x509.CertPool, error) {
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
