package config

import (
	"fmt"
	"net"
	"strings"
)

func httpDirectives() []directive {
	return []directive{{
		name: "http", example: "127.0.0.1:8080", summary: "serve the dashboard, /healthz and /metrics here",
		wants: "an address and a port", set: setHTTP,
		show: func(c Config) string { return c.HTTP.address() },
	}, {
		name: "http-hosts", example: "bitroll.internal", summary: "host names that it answers, besides its own",
		wants: "host names without a scheme or path", list: true, set: setHTTPHosts,
		show: func(c Config) string { return strings.Join(c.HTTP.Hosts, " ") },
	}}
}

// setHTTP takes "host:port", also as a URL, or a port alone for loopback.
func setHTTP(l *loader, value string) bool {
	if value == "" {
		l.HTTP.Port = PortOff
		return true
	}
	value = strings.TrimSuffix(strings.TrimPrefix(value, "http://"), "/")
	if !strings.Contains(value, ":") {
		value = "127.0.0.1:" + value
	}
	host, port, err := net.SplitHostPort(value)
	if l.HTTP.Host = host; host == "*" {
		l.HTTP.Host = ""
	}
	return err == nil && setPort(&l.HTTP.Port, port)
}

func setHTTPHosts(l *loader, value string) bool {
	l.HTTP.Hosts = splitList(value)
	return !strings.ContainsAny(value, "/*")
}

// Names returns the host names under which the dashboard is to be reached.
func (h HTTP) Names() []string { return append([]string{h.Host}, h.Hosts...) }

func (h HTTP) address() string {
	if h.Port == PortOff {
		return ""
	}
	return net.JoinHostPort(h.Host, fmt.Sprint(h.Port))
}
