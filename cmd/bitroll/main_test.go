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
	"github.com/bitroll/bitroll/storage"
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
		"--port 65536":                   "try: bitroll --port 6380",
		"--port":                         "--port takes a number",
		"--dir --port 0":                 "--dir takes a folder",
		"--port 0 --bind=":               "--bind takes an address",
		"-p 7000":                        "try: bitroll --port",
		"7000":                           "try: bitroll --port 7000",
		"--appendfsync sometimes":        "takes always or everysec",
		"--checkpoint-size 0":            "try: bitroll --checkpoint-size 64mb",
		"--checkpoint-size 1.5gb":        "takes a size",
		"--checkpoint-size 9999999999gb": "takes a size",
		"--frobnicate":                   `unknown option "--frobnicate"; try: bitroll --help`,
		"start":                          `unknown command "start"; try: bitroll --help`,
		"version 2":                      "try: bitroll version",
	} {
		expectFailure(t, 2, want, strings.Fields(call)...)
	}
}

func TestFlags(t *testing.T) {
	for call, want := range map[string]config{
		"": {6379, "127.0.0.1", "bitroll-data", storage.SyncAlways, 64 << 20},
		"--port=1 -bind [::1] --dir a=b --appendfsync EverySec --checkpoint-size 2KB": {1, "::1", "a=b", storage.SyncEverySecond, 2048},
	} {
		if got, err := parseFlags(strings.Fields(call)); err != nil || got != want {
			t.Errorf("%q: got %+v, %v", call, got, err)
		}
	}
}

func TestHelpListsEveryOption(t *testing.T) {
	for _, arg := range []string{"help", "--help", "-h"} {
		var out strings.Builder
		status := run(t.Context(), []string{arg}, &out, t.Output())
		for _, opt := range options() {
			if status != 0 || !strings.Contains(out.String(), "--"+opt.name+" ") {
				t.Errorf("%s: status %d, or no --%s", arg, status, opt.name)
			}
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
	expectFailure(t, 1, "choose another --dir", "--port", "0", "--dir", dir)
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
	out, err := exec.Command(binary, "--port", "0", "--dir", dir).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "not a known time zone") {
		t.Errorf("a misspelt zone: %v: %s", err, out)
	}
}
