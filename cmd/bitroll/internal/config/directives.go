package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bitroll/bitroll/internal/setting"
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
	// show spells the value for CONFIG GET. It is nil where the server knows the value itself.
	show func(c Config) string
}

type setter func(l *loader, value string) (ok bool)

func directives() []directive {
	return slices.Concat(networkDirectives(), dataDirectives(), processDirectives(), tlsDirectives(), httpDirectives())
}

func networkDirectives() []directive {
	return []directive{{
		name: "port", standard: "6379", summary: "TCP port; auto picks a free one, 0 turns TCP off",
		wants: wantsPort, set: func(l *loader, v string) bool { return setPort(&l.Port, v) },
		show: func(c Config) string { return fmt.Sprint(c.Port) },
	}, {
		name: "bind", standard: "127.0.0.1 -::1", summary: "addresses; * is all IPv4, ::* all IPv6, - marks optional",
		wants: "addresses without ports", list: true, set: setBind,
		show: showBind,
	}, {
		name: "unixsocket", example: "bitroll.sock", summary: "Unix socket to listen on",
		wants: "a path", set: func(l *loader, v string) bool { return setText(&l.UnixSocket, v) },
		show: func(c Config) string { return c.UnixSocket },
	}, {
		name: "unixsocketperm", standard: "700", summary: "the socket's permissions",
		wants: "an octal mode up to 777", set: setSocketMode,
		show: func(c Config) string { return fmt.Sprintf("%o", c.UnixSocketMode) },
	}, {
		name: setting.Password, example: "PASSWORD", summary: "password; or set " + PasswordVariable,
		wants: "a password", set: func(l *loader, v string) bool { return setText(&l.Password, v) },
	}, {
		name: "protected-mode", standard: "yes", summary: "refuse to listen beyond loopback without a password",
		wants: "yes or no", set: func(l *loader, v string) bool { return setYesNo(&l.ProtectedMode, v) },
		show: func(c Config) string { return nameOf(c.ProtectedMode, yesOrNo()) },
	}, {
		name: setting.MaxClients.Name, standard: fmt.Sprint(setting.MaxClients.Default), summary: "most connections at once",
		wants: "a number above zero", set: func(l *loader, v string) bool { return setNumber(&l.MaxClients, v, setting.MaxClients) },
	}, {
		name: setting.TimeoutSeconds.Name, standard: fmt.Sprint(setting.TimeoutSeconds.Default), summary: "seconds until an idle client is closed; 0 is never",
		wants: "a number of seconds", set: func(l *loader, v string) bool {
			var seconds int
			ok := setNumber(&seconds, v, setting.TimeoutSeconds)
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
		wants: "a number from 1 to 65536", set: func(l *loader, v string) bool {
			return setNumber(&l.Databases, v, setting.Number{Least: 1, Most: 1 << 16})
		},
	}, {
		name: setting.Sync.Name, standard: setting.Sync.Default, summary: "with everysec a power cut can lose the last second",
		wants: "always, everysec or no", set: func(l *loader, v string) bool { return setWord(&l.Sync, v, setting.Sync) },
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
		name: setting.LogLevel.Name, standard: setting.LogLevel.Default, summary: "debug, verbose, notice, warning or nothing",
		wants: "debug, verbose, notice, warning or nothing", set: func(l *loader, v string) bool { return setWord(&l.LogLevel, v, setting.LogLevel) },
	}, {
		name: "logfile", example: "bitroll.log", summary: "log here instead of to standard error",
		wants: "a path", set: func(l *loader, v string) bool { return setText(&l.LogFile, v) },
		show: func(c Config) string { return c.LogFile },
	}, {
		name: "pidfile", example: "bitroll.pid", summary: "holds the process id while the server runs",
		wants: "a path", set: func(l *loader, v string) bool { return setText(&l.PidFile, v) },
		show: func(c Config) string { return c.PidFile },
	}, {
		name: setting.SlowlogMicros.Name, standard: fmt.Sprint(setting.SlowlogMicros.Default), summary: "microseconds from which SLOWLOG keeps a command; -1 is never",
		wants: "a number of microseconds, or -1", set: func(l *loader, v string) bool { return setNumber(&l.SlowlogMicros, v, setting.SlowlogMicros) },
	}, {
		name: setting.SlowlogLength.Name, standard: fmt.Sprint(setting.SlowlogLength.Default), summary: "most entries in SLOWLOG",
		wants: "a number", set: func(l *loader, v string) bool { return setNumber(&l.SlowlogLength, v, setting.SlowlogLength) },
	}, {
		name: "include", example: "more.conf", summary: "read other files here; wildcards work",
		wants: "a path",
	}}
}

func tlsDirectives() []directive {
	return []directive{{
		name: "tls-port", example: "6380", summary: "TLS port, on the addresses of bind",
		wants: wantsPort, set: func(l *loader, v string) bool { return setPort(&l.TLS.Port, v) },
		show: func(c Config) string { return fmt.Sprint(c.TLS.Port) },
	}, {
		name: "tls-cert-file", example: "server.crt", summary: "the server's certificate chain, as PEM",
		wants: "a path", set: func(l *loader, v string) bool { return setText(&l.TLS.CertFile, v) },
		show: func(c Config) string { return c.TLS.CertFile },
	}, {
		name: "tls-key-file", example: "server.key", summary: "its private key, as unencrypted PEM",
		wants: "a path", set: func(l *loader, v string) bool { return setText(&l.TLS.KeyFile, v) },
		show: func(c Config) string { return c.TLS.KeyFile },
	}, {
		name: "tls-ca-cert-file", example: "ca.crt", summary: "authorities that sign clients' certificates",
		wants: "a path", set: func(l *loader, v string) bool { return setText(&l.TLS.CAFile, v) },
		show: func(c Config) string { return c.TLS.CAFile },
	}, {
		name: "tls-auth-clients", standard: "yes", summary: "demand a client certificate: yes, optional or no",
		wants: "yes, optional or no", set: func(l *loader, v string) bool { return setChoice(&l.TLS.ClientAuth, v, clientAuths()) },
		show: func(c Config) string { return nameOf(c.TLS.ClientAuth, clientAuths()) },
	}, {
		name: "tls-protocols", standard: "TLSv1.2 TLSv1.3", summary: "versions to accept",
		wants: "TLSv1.2, TLSv1.3 or both", list: true, set: setProtocols,
		show: showProtocols,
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
