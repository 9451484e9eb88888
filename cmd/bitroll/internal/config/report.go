package config

import (
	"crypto/tls"
	"fmt"
	"strings"
)

// Report returns the settings that the server cannot know by itself, spelled
// for CONFIG GET.
func (c Config) Report() map[string]string {
	var bind []string
	for _, address := range c.Bind {
		if address.Optional {
			address.Host = "-" + address.Host
		}
		bind = append(bind, address.Host)
	}
	var protocols []string
	for version := c.TLS.MinVersion; version <= c.TLS.MaxVersion; version++ {
		protocols = append(protocols, strings.Replace(tls.VersionName(version), " ", "v", 1))
	}
	return map[string]string{
		"port":             fmt.Sprint(c.Port),
		"bind":             strings.Join(bind, " "),
		"unixsocket":       c.UnixSocket,
		"unixsocketperm":   fmt.Sprintf("%o", c.UnixSocketMode),
		"protected-mode":   nameOf(c.ProtectedMode, yesOrNo()),
		"http":             c.HTTP.address(),
		"http-hosts":       strings.Join(c.HTTP.Hosts, " "),
		"logfile":          c.LogFile,
		"pidfile":          c.PidFile,
		"tls-port":         fmt.Sprint(c.TLS.Port),
		"tls-cert-file":    c.TLS.CertFile,
		"tls-key-file":     c.TLS.KeyFile,
		"tls-ca-cert-file": c.TLS.CAFile,
		"tls-auth-clients": nameOf(c.TLS.ClientAuth, clientAuths()),
		"tls-protocols":    strings.Join(protocols, " "),
	}
}

func nameOf[T comparable](value T, choices map[string]T) string {
	for name, choice := range choices {
		if choice == value {
			return name
		}
	}
	return ""
}
