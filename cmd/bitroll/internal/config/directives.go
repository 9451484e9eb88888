package config

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const defaultMaxMemory = 1 << 30

// directive is one setting, by its Redis name where it has one.
type directive struct {
	name     string
	standard string // the default, if there is one
	example  string // shown where there is no default
	summary  string
	wants    string // completes "name takes ..."
	list     bool   // takes several values, which set gets joined by spaces
	set      setter
}

type setter func(l *loader, value string) (ok bool)

func directives() []directive {
	return slices.Concat(networkDirectives(), dataDirectives(), processDirectives(), tlsDirectives(), httpDirectives())
}

func networkDirectives() []directive {
	return []directive{{
		name: "port", standard: "6379", summary: "TCP port; auto picks a free one, 0 turns TCP off",
		wants: wantsPort, set: func(l *loader, v string) bool { return setPort(&l.Port, v) },
	}, {
		name: "bind", standard: "127.0.0.1 -::1", summary: "addresses; * is all IPv4, ::* all IPv6, - marks optional",
		wants: "addresses without ports", list: true, set: setBind,
	}, {
		name: "unixsocket", example: "bitroll.sock", summary: "Unix socket to listen on",
		wants: "a path", set: func(l *loader, v string) bool { return setText(&l.UnixSocket, v) },
	}, {
		name: "unixsocketperm", standard: "700", summary: "the socket's permissions",
		wants: "an octal mode up to 777", set: setSocketMode,
	}, {
		name: "requirepass", example: "PASSWORD", summary: "password; or set " + PasswordVariable,
		wants: "a password", set: func(l *loader, v string) bool { return setText(&l.Password, v) },
	}, {
		name: "protected-mode", standard: "yes", summary: "refuse to listen beyond loopback without a password",
		wants: "yes or no", set: func(l *loader, v string) bool { return setYesNo(&l.ProtectedMode, v) },
	}, {
		name: "maxclients", standard: "10000", summary: "most connections at once",
		wants: "a number above zero", set: func(l *loader, v string) bool { return setNumber(&l.MaxClients, v, 1, math.MaxInt) },
	}, {
		name: "timeout", standard: "0", summary: "seconds until an idle client is closed; 0 is never",
		wants: "a number of seconds", set: func(l *loader, v string) bool {
			var seconds int
			ok := setNumber(&seconds, v, 0, math.MaxInt32)
			l.Timeout = time.Duration(seconds) * time.Second
			return ok
		},
	}}
}

func dataDirectives() []directive {
	return []directive{{
		name: "dir", standard: "bitroll-data", summary: "data folder, created if missing",
		wants: "a folder", set: func(l *loader, v string) bool { return setText(&l.Dir, v) && v != "" },
	}, {
		name: "databases", standard: "16", summary: "number of databases",
		wants: "a number from 1 to 65536", set: func(l *loader, v string) bool { return setNumber(&l.Databases, v, 1, 1<<16) },
	}, {
		name: "appendfsync", standard: "always", summary: "with everysec a power cut can lose the last second",
		wants: "always, everysec or no", set: setSync,
	}, {
		name: "appendonly", standard: "no", summary: "yes lets a file's appendfsync apply",
		wants: "yes or no", set: func(l *loader, v string) bool { return setYesNo(&l.appendOnly, v) },
	}, {
		name: "maxmemory", standard: "1gb", summary: "budget for cached values; no key is ever evicted",
		wants: "a whole size", list: true, set: func(l *loader, v string) bool {
			size, ok := parseSize(v)
			l.MaxMemory = cmp.Or(size, defaultMaxMemory)
			return ok
		},
	}, {
		name: "checkpoint-size", standard: "64mb", summary: "journal size that starts a checkpoint",
		wants: "a whole size above zero", list: true, set: func(l *loader, v string) (ok bool) {
			l.CheckpointBytes, ok = parseSize(v)
			return ok && l.CheckpointBytes > 0
		},
	}}
}

func processDirectives() []directive {
	return []directive{{
		name: "loglevel", standard: "notice", summary: "debug, verbose, notice, warning or nothing",
		wants: "debug, verbose, notice, warning or nothing", set: setLogLevel,
	}, {
		name: "logfile", example: "bitroll.log", summary: "log here instead of to standard error",
		wants: "a path", set: func(l *loader, v string) bool { return setText(&l.LogFile, v) },
	}, {
		name: "pidfile", example: "bitroll.pid", summary: "holds the process id while the server runs",
		wants: "a path", set: func(l *loader, v string) bool { return setText(&l.PidFile, v) },
	}, {
		name: "slowlog-log-slower-than", standard: "10000", summary: "microseconds from which SLOWLOG keeps a command; -1 is never",
		wants: "a number of microseconds, or -1", set: func(l *loader, v string) bool { return setNumber(&l.SlowlogMicros, v, -1, math.MaxInt) },
	}, {
		name: "slowlog-max-len", standard: "128", summary: "most entries in SLOWLOG",
		wants: "a number", set: func(l *loader, v string) bool { return setNumber(&l.SlowlogLength, v, 0, math.MaxInt) },
	}, {
		name: "include", example: "more.conf", summary: "read other files here; wildcards work",
		wants: "a path",
	}}
}

func tlsDirectives() []directive {
	return []directive{{
		name: "tls-port", example: "6380", summary: "TLS port, on the addresses of bind",
		wants: wantsPort, set: func(l *loader, v string) bool { return setPort(&l.TLS.Port, v) },
	}, {
		name: "tls-cert-file", example: "server.crt", summary: "the server's certificate chain, as PEM",
		wants: "a path", set: func(l *loader, v string) bool { return setText(&l.TLS.CertFile, v) },
	}, {
		name: "tls-key-file", example: "server.key", summary: "its private key, as unencrypted PEM",
		wants: "a path", set: func(l *loader, v string) bool { return setText(&l.TLS.KeyFile, v) },
	}, {
		name: "tls-ca-cert-file", example: "ca.crt", summary: "authorities that sign clients' certificates",
		wants: "a path", set: func(l *loader, v string) bool { return setText(&l.TLS.CAFile, v) },
	}, {
		name: "tls-auth-clients", standard: "yes", summary: "demand a client certificate: yes, optional or no",
		wants: "yes, optional or no", set: func(l *loader, v string) bool { return setChoice(&l.TLS.ClientAuth, v, clientAuths()) },
	}, {
		name: "tls-protocols", standard: "TLSv1.2 TLSv1.3", summary: "versions to accept",
		wants: "TLSv1.2, TLSv1.3 or both", list: true, set: setProtocols,
	}}
}

func findDirective(name string) (directive, bool) {
	for _, d := range directives() {
		if d.name == name {
			return d, true
		}
	}
	return directive{}, false
}

func (d directive) sample() string { return d.name + " " + cmp.Or(d.standard, d.example) }

// spell shows a right use, as a call or as a line of a file.
func (d directive) spell(asFlag bool) string {
	if asFlag {
		return "bitroll --" + d.sample()
	}
	return d.sample()
}

// Help lists the options, each with its default or an <example>.
func Help() string {
	var help strings.Builder
	for _, d := range directives() {
		fmt.Fprintf(&help, "  --%-31s %s\n", d.name+" "+cmp.Or(d.standard, "<"+d.example+">"), d.summary)
	}
	return help.String()
}
