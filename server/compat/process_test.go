//go:build compat

package compat

import (
	"bytes"
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// tool returns the program that an environment variable names.
func tool(t *testing.T, variable string) string {
	t.Helper()
	path, err := exec.LookPath(os.Getenv(variable))
	if err != nil {
		t.Fatalf("$%s must name a program, as it does under make compat: %v", variable, err)
	}
	return path
}

// redisTool returns a program that is installed beside redis-server.
func redisTool(t *testing.T, name string) string {
	t.Helper()
	return filepath.Join(filepath.Dir(tool(t, "REDIS")), name)
}

func startRedis(t *testing.T) net.Addr {
	t.Helper()
	redis := tool(t, "REDIS")
	if version := run(t, nil, redis, "--version"); !strings.Contains(version, " v=8.8.") {
		t.Fatalf("the reference is Redis 8.8, not %s", version)
	}
	return launch(t, redis, "--save", "", "--hz", "500") // Its timeouts end on such ticks.
}

// launch runs a server on an empty folder until the test ends.
func launch(t *testing.T, program string, args ...string) net.Addr {
	t.Helper()
	reserved := listen(t)
	addr := reserved.Addr()
	reserved.Close()
	host, port := hostPort(addr)

	var log bytes.Buffer
	cmd := exec.Command(program, append(args, "--bind", host, "--port", port, "--dir", t.TempDir())...)
	cmd.Stdout, cmd.Stderr = &log, &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop := func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	t.Cleanup(stop)

	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if socket, err := net.Dial("tcp", addr.String()); err == nil {
			socket.Close()
			return addr
		}
	}
	stop()
	t.Fatalf("%s did not start:\n%s", program, &log)
	return nil
}

func hostPort(addr net.Addr) (host, port string) {
	host, port, _ = net.SplitHostPort(addr.String())
	return host, port
}

// run returns the output of a program that must succeed.
func run(t *testing.T, stdin []byte, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin = bytes.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}
