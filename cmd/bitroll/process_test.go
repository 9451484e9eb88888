package main

import (
	"bufio"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

// build compiles the real binary.
func build(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "bitroll.exe") // Windows needs the suffix
	if out, err := exec.Command("go", "build", "-pgo=off", "-ldflags", "-X main.version=1.2.3", "-o", binary).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return binary
}

// process is a running server.
type process struct {
	cmd     *exec.Cmd
	log     *bufio.Reader
	logPipe io.Closer
	startup string // the log up to and including ready
	ready   string // the line that it logged when it began to serve
	client  *redis.Client
}

// launch starts a server on a free port and waits until it is ready.
func launch(t *testing.T, binary string, args ...string) *process {
	t.Helper()
	p := spawn(t, binary, args...)
	p.ready = p.await(t, "msg=ready")
	// A retry would send a write twice.
	p.client = redis.NewClient(&redis.Options{Addr: p.address("address"), MaxRetries: -1, DialerRetries: 1, ReadTimeout: -1})
	t.Cleanup(func() { p.client.Close() })
	return p
}

// spawn is launch without the wait.
func spawn(t *testing.T, binary string, args ...string) *process {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary, append(args, "--port", "auto", "--bind", "127.0.0.1")...)
	stderr, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p := &process{cmd: cmd, log: bufio.NewReader(stderr), logPipe: stderr}
	t.Cleanup(p.kill)
	return p
}

// await reads the start-up log up to a line that contains text or, failing
// that, says ready. It returns that line.
func (p *process) await(t *testing.T, text string) string {
	t.Helper()
	for {
		line, err := p.log.ReadString('\n')
		if p.startup += line; err != nil {
			t.Fatalf("the server did not start:\n%s", p.startup)
		}
		if strings.Contains(line, text) || strings.Contains(line, "msg=ready") {
			return line
		}
	}
}

// address returns where the server said that one kind of listener is.
func (p *process) address(kind string) string {
	return regexp.MustCompile(" " + kind + `=(\S+)`).FindStringSubmatch(p.ready)[1]
}

// wait returns the rest of the log and how the process ended.
func (p *process) wait() (string, error) {
	rest, _ := io.ReadAll(p.log)
	return string(rest), p.cmd.Wait()
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	_, _ = p.wait()
}
