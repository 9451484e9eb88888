package main

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/bitroll/bitroll/server"
)

// expectFailure runs a call that must print one line and exit with status.
func expectFailure(t *testing.T, status int, want string, args ...string) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	stop() // a server that starts by mistake stops at once
	var stdout, stderr strings.Builder
	got := run(ctx, args, &stdout, &stderr)
	if text := stderr.String(); got != status || stdout.Len() > 0 || strings.Count(text, "\n") != 1 || !strings.Contains(text, want) {
		t.Errorf("%q: status %d and %q; want %d and one line with %q", args, got, text, status, want)
	}
}

func TestWrongCallsSuggestTheRightOne(t *testing.T) {
	t.Chdir(t.TempDir())
	for call, want := range map[string]string{
		"--port 65536": "try: bitroll --port 6379",
		"--port 0":     "try: bitroll --port auto",
		"-p 7000":      "try: bitroll --port",
		"7000":         "try: bitroll --port 7000",
		"--frobnicate": `unknown option "--frobnicate"; try: bitroll --help`,
		"start":        `unknown command or file "start"; try: bitroll --help`,
		"missing.conf": "open missing.conf",
		"version 2":    "try: bitroll version",
	} {
		expectFailure(t, 2, want, strings.Fields(call)...)
	}
}

func TestFilesOfAnotherKindAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	for call, want := range map[string]string{
		"import dump.rdb":                     "start Redis on them",
		"import appendonly.AOF --board daily": "start Redis on them",
		"import data.resp":                    "try: redis-cli --pipe < data.resp",
		"export dump.rdb":                     "not Redis's own files",
	} {
		expectFailure(t, 2, want, strings.Fields(call)...)
	}
}

func TestHelp(t *testing.T) {
	for _, call := range []string{"help", "--help", "-h", "--port 1 --help"} {
		var out strings.Builder
		if status := run(t.Context(), strings.Fields(call), &out, t.Output()); status != 0 || !strings.Contains(out.String(), "--port 6379 ") {
			t.Errorf("%s: status %d and %s", call, status, &out)
		}
	}
}

func TestBusyPortLeavesNoFolder(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	_, port, _ := net.SplitHostPort(l.Addr().String())
	dir := filepath.Join(t.TempDir(), "data")
	expectFailure(t, 1, l.Addr().String(), "--port", port, "--dir", dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Stat = %v", err)
	}
}

func TestFolderInUse(t *testing.T) {
	dir := t.TempDir()
	holder, err := server.Open(server.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer holder.Close()
	expectFailure(t, 1, "choose another --dir", "--port", "auto", "--dir", dir)
}

func TestBinary(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals and TZ")
	}
	binary, dir := build(t), t.TempDir()
	if out, err := exec.Command(binary, "version").Output(); err != nil || string(out) != "bitroll 1.2.3\n" {
		t.Errorf("version: %q, %v", out, err)
	}

	t.Setenv("TZ", "Asia/Tokyo")
	for i, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		p := launch(t, binary, "--dir", dir)
		for _, want := range []string{"version=1.2.3", "address=127.0.0.1:", dir, "Asia/Tokyo (+09:00)", "appendfsync=always"} {
			if !strings.Contains(p.ready, want) {
				t.Errorf("no %q in %s", want, p.ready)
			}
		}
		if old, err := p.client.SetBit(t.Context(), "k", 9, 1).Result(); err != nil || old != int64(i) {
			t.Errorf("start %d: SETBIT = %d, %v", i, old, err)
		}
		_ = p.cmd.Process.Signal(signal)
		if log, err := p.wait(); err != nil || !strings.Contains(log, "msg=stopped") {
			t.Errorf("%v: %v\n%s", signal, err, log)
		}
	}

	t.Setenv("TZ", "Asia/Tokio")
	out, err := exec.Command(binary, "--port", "auto", "--dir", dir).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "not a known time zone") {
		t.Errorf("a misspelt zone: %v: %s", err, out)
	}
}
