package config

import (
	"crypto/tls"
	"strings"
)

// Report returns the settings that the server cannot know by itself, spelled
// for CONFIG GET.
func (c Config) Report() map[string]string {
	report := map[string]string{}
	for _, d := range directives() {
		if d.show != nil {
			report[d.name] = d.show(c)
		}
	}
	return report
}

func showBind(c Config) string {
	var bind []string
	for _, address := range c.Bind {
		if address.Optional {
			address.Host = "-" + address.Host
		}
		bind = append(bind, address.Host)
	}
	return strings.Join(bind, " ")
}

func showProtocols(c Config) string {
	var protocols []string
	for version := c.TLS.MinVersion; version <= c.TLS.MaxVersion; version++ {
		protocols = append(protocols, strings.Replace(tls.VersionName(version), " ", "v", 1))
	}
	return strings.Join(protocols, " ")
}

func nameOf[T comparable](value T, choices map[string]T) string {
	for name, choice := range choices {
		if choice == value {
			return name
		}
	}
	return ""
}
