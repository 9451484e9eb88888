//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
)

func TestUnixSocket(t *testing.T) {
	binary := build(t)
	t.Chdir(t.TempDir()) // a socket's path must be short
	// The second start finds the socket of the first, which was killed.
	for perm, want := range map[string]fs.FileMode{"0": 0o700, "770": 0o770} {
		p := launch(t, binary, "--unixsocket", "s", "--unixsocketperm", perm)
		expectFailure(t, 1, "another server is listening", "--port", "0", "--unixsocket", "s")
		if err := ping(t, redis.Options{Network: "unix", Addr: "s"}); err != nil {
			t.Error(err)
		}
		p.kill()
		if info, err := os.Stat("s"); err != nil || info.Mode().Perm() != want {
			t.Errorf("unixsocketperm %s: %v, %v", perm, info, err)
		}
	}

	writeFile(t, "notes", []byte("kept"))
	expectFailure(t, 1, "not a socket", "--port", "0", "--unixsocket", "notes")
	if text, _ := os.ReadFile("notes"); string(text) != "kept" {
		t.Errorf("the file holds %q", text)
	}
}

func TestStartFromFile(t *testing.T) {
	binary := build(t)
	t.Chdir(t.TempDir())
	t.Setenv(config.PasswordVariable, "from-env")
	writeFile(t, "redis.conf", []byte("dir .\nsave 60 1\nsave 10 100\ndaemonize yes\ndatabases 2\nmaxclients 77\n"+
		"requirepass from-file\npidfile pid\nunixsocket s\nslowlog-log-slower-than -1\nslowlog-max-len 9223372036854775807\n"))
	p := launch(t, binary, "redis.conf")
	if strings.Count(p.startup, "save") != 1 || !strings.Contains(p.startup, `"save daemonize"`) {
		t.Errorf("the log is\n%s", p.startup)
	}
	if pid, err := os.ReadFile("pid"); string(pid) != fmt.Sprintln(p.cmd.Process.Pid) {
		t.Errorf("the pid file holds %q, %v", pid, err)
	}
	for _, wrong := range []string{"", "from-file"} {
		if ping(t, redis.Options{Addr: p.address("address"), Password: wrong}) == nil {
			t.Errorf("let in with %q", wrong)
		}
	}
	client := redis.NewClient(&redis.Options{Addr: p.address("address"), Password: "from-env", MaxRetries: -1})
	defer client.Close()
	_, port, _ := strings.Cut(p.address("address"), ":")
	for name, want := range map[string]string{
		"port": port, "databases": "2", "maxclients": "77", "loglevel": "notice",
		"slowlog-log-slower-than": "-1", "slowlog-max-len": "9223372036854775807",
	} {
		if got, err := client.ConfigGet(t.Context(), name).Result(); got[name] != want {
			t.Errorf("CONFIG GET %s = %v, %v", name, got, err)
		}
	}

	if err := client.Shutdown(t.Context()).Err(); err != nil {
		t.Fatal(err)
	}
	if log, err := p.wait(); err != nil || strings.Contains(p.startup+log, "from-") {
		t.Errorf("%v, or a password in\n%s%s", err, p.startup, log)
	}
	for _, name := range []string{"pid", "s"} {
		if _, err := os.Stat(name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is left behind: %v", name, err)
		}
	}
}

func TestLogFileGetsTheFailure(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "bitroll-data", nil)
	writeFile(t, "log", []byte("earlier\n"))
	expectFailure(t, 1, "bitroll-data", "--port", "auto", "--logfile", "log", "--loglevel", "warning", "--hz", "10")
	log, _ := os.ReadFile("log")
	if text := string(log); !strings.HasPrefix(text, "earlier\n") || !strings.Contains(text, "msg=failed") || strings.Contains(text, "hz") {
		t.Errorf("the log is\n%s", log)
	}
}

func TestFilesInAFolderThatIsNew(t *testing.T) {
	binary := build(t)
	t.Chdir(t.TempDir())
	launch(t, binary, "--dir", "new", "--unixsocket", "s", "--pidfile", "pid")
	if err := ping(t, redis.Options{Network: "unix", Addr: "new/s"}); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat("new/pid"); err != nil {
		t.Error(err)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	status := run(stopped, []string{"--port", "auto", "--dir", "newer/still", "--logfile", "log"}, t.Output(), t.Output())
	if log, err := os.ReadFile("newer/still/log"); status != 0 || !strings.Contains(string(log), "msg=ready") {
		t.Errorf("status %d; the log is %q, %v", status, log, err)
	}
}

func TestClosedPipeEndsNothingAbruptly(t *testing.T) {
	binary, dir := build(t), t.TempDir()
	p := launch(t, binary, "--dir", dir)
	if err := errors.Join(p.client.Set(t.Context(), "k", "v", 0).Err(), p.logPipe.Close()); err != nil {
		t.Fatal(err)
	}
	_ = p.client.Shutdown(t.Context())
	if err := p.cmd.Wait(); err != nil {
		t.Errorf("a server whose log has no reader: %v", err)
	}

	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	r.Close()
	export := exec.Command(binary, "export", "--dir", dir)
	export.Stdout = w
	if err := export.Run(); export.ProcessState.ExitCode() != 1 {
		t.Errorf("an export that has no reader: %v", err)
	}
	if _, err := os.Stat(filepath.Join(dir, "journal.0")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder was not closed: %v", err)
	}
}
