//go:build unix

package main

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// awaitFile returns a file's text once it contains want.
func awaitFile(t *testing.T, path, want string) string {
	t.Helper()
	for giveUp := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		text, _ := os.ReadFile(path)
		if strings.Contains(string(text), want) {
			return string(text)
		} else if time.Now().After(giveUp) {
			t.Fatalf("no %q in %s:\n%s", want, path, text)
		}
	}
}

func (p *process) signal(t *testing.T, signal os.Signal) {
	t.Helper()
	succeed(t, p.cmd.Process.Signal(signal))
}

func TestHangupReopensTheLog(t *testing.T) {
	binary := build(t)
	t.Chdir(t.TempDir())
	p := spawn(t, binary, "--logfile", "log")
	awaitFile(t, "log", "msg=ready")
	succeed(t, os.Rename("log", "log.1"))
	succeed(t, os.Mkdir("log", 0o700))
	p.signal(t, syscall.SIGHUP)
	old := awaitFile(t, "log.1", "cannot reopen the log file")

	succeed(t, os.Remove("log"))
	p.signal(t, syscall.SIGHUP)
	awaitFile(t, "log", "reopened the log file")
	p.signal(t, syscall.SIGTERM)
	_, err := p.wait()
	succeed(t, err)
	awaitFile(t, "log", "msg=stopped")
	if now := awaitFile(t, "log.1", ""); now != old {
		t.Errorf("the rotated file has grown:\n%s", now)
	}
}

func TestHangupDuringTheStart(t *testing.T) {
	binary := build(t)
	t.Chdir(t.TempDir())
	succeed(t, syscall.Mkfifo("redis.conf", 0o600))
	p := spawn(t, binary, "redis.conf")
	// The server is held at its first step for as long as this is open.
	conf, err := os.OpenFile("redis.conf", os.O_WRONLY, 0)
	succeed(t, err)
	p.signal(t, syscall.SIGHUP)
	succeed(t, conf.Close())
	p.ready = p.await(t, "msg=ready")
	if !strings.Contains(p.startup, "SIGHUP") {
		p.await(t, "SIGHUP")
	}
	succeed(t, ping(t, redis.Options{Addr: p.address("address")}))
}

func TestHangupReloadsCertificates(t *testing.T) {
	serverFile, oldServer := newCertificate(t)
	clientFile, oldClient := newCertificate(t)
	nextServerFile, newServer := newCertificate(t)
	nextClientFile, newClient := newCertificate(t)
	p := launch(t, build(t), "--dir", t.TempDir(), "--tls-port", "auto",
		"--tls-cert-file", serverFile, "--tls-key-file", serverFile, "--tls-ca-cert-file", clientFile)
	between := func(client tls.Certificate, servers ...tls.Certificate) redis.Options {
		config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{client}, ClientSessionCache: tls.NewLRUClientSessionCache(1)}
		for _, server := range servers {
			config.RootCAs.AddCert(server.Leaf)
		}
		return redis.Options{Addr: p.address("tls"), TLSConfig: config, MaxRetries: -1}
	}
	resuming := between(oldClient, oldServer, newServer)
	succeed(t, ping(t, resuming))
	connected := redis.NewClient(new(between(oldClient, oldServer)))
	defer connected.Close()
	succeed(t, connected.Ping(t.Context()).Err())

	succeed(t, os.Rename(nextServerFile, serverFile))
	writeFile(t, clientFile, nil)
	p.signal(t, syscall.SIGHUP)
	if line := p.await(t, "certificates"); !strings.Contains(line, "level=ERROR") || !strings.Contains(line, "holds no PEM certificate") {
		t.Errorf("the log says %s", line)
	}
	succeed(t, ping(t, between(oldClient, oldServer)))

	succeed(t, os.Rename(nextClientFile, clientFile))
	p.signal(t, syscall.SIGHUP)
	p.await(t, "certificates")
	succeed(t, ping(t, between(newClient, newServer)))
	succeed(t, connected.Ping(t.Context()).Err())
	if ping(t, resuming) == nil {
		t.Error("a client whose authority was removed has resumed its session")
	}
}

// expectAbort waits for a crash, which must not look like a wrong call.
func (p *process) expectAbort(t *testing.T, cause string) {
	t.Helper()
	log, err := p.wait()
	if status := p.cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGABRT || !strings.Contains(log, cause) {
		t.Errorf("the server ended with %v, want SIGABRT and %q in:\n%.500s", err, cause, log)
	}
}

func TestQuitSignalAborts(t *testing.T) {
	p := launch(t, build(t), "--dir", t.TempDir())
	p.signal(t, syscall.SIGQUIT)
	p.expectAbort(t, "SIGQUIT")
}
