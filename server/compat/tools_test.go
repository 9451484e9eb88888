//go:build compat

package compat

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func toolArgs(addr net.Addr, args ...string) []string {
	host, port := hostPort(addr)
	return append([]string{"-h", host, "-p", port}, args...)
}

func expectMatches(t *testing.T, out string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(out) {
			t.Errorf("no match for %s in:\n%s", pattern, out)
		}
	}
}

func TestClientRedisCLI(t *testing.T) {
	addr, program := startBinary(t), redisTool(t, "redis-cli")
	cli := func(stdin []byte, args ...string) string { return run(t, stdin, program, toolArgs(addr, args...)...) }

	var load []byte
	var months []string
	for user := range 500 {
		months = append(months, fmt.Sprintf("month:%03d", user))
		load = append(load, request{"SETBIT", months[user], "30", "1"}.encode()...)
	}
	load = append(load, request{"SET", "large", strings.Repeat("ab", 50_000)}.encode()...)
	load = append(load, "SADD joined 1 2 3\r\nCHECKIN.SIGN daily 7 2024-12-31\r\n"...)
	expectMatches(t, cli(load, "--pipe"), `errors: 0, replies: 503`)

	session := "MULTI\nBITCOUNT month:007\nCHECKIN.CALENDAR daily 7 2024-12-30..2025-01-01\nEXEC\n"
	expectMatches(t, cli([]byte(session)), `^OK\nQUEUED\nQUEUED\n1\n010\n$`)

	if found := distinct(strings.Fields(cli(nil, "--scan", "--pattern", "month:*"))); !slices.Equal(found, months) {
		t.Errorf("--scan found %d of %d keys: %q", len(found), len(months), found)
	}
	expectMatches(t, cli(nil, "--bigkeys"), `Sampled 503 keys`,
		`Biggest +string found "large" has 100000 bytes`, `Biggest +set found "joined" has 3 members`)
	expectMatches(t, cli(nil, "--memkeys"), `Sampled 503 keys`,
		`Biggest +string found "large" has \d{6} bytes`, `Biggest +checkin found "daily" has [1-9]\d* bytes`)

	// A short interval fills the buffer that redis-cli keeps for a pipe.
	// Columns: keys, memory, clients, blocked, requests, connections.
	expectMatches(t, firstLines(t, 3, program, toolArgs(addr, "--stat", "-i", "0.01")...),
		`(?m)^503 +[1-9][\d.]*[KMG] +[1-9]\d* +0 +[1-9]\d{2,} \(\+\d+\) +[1-9]\d*`)
}

// firstLines returns the start of the output of a program that never ends.
func firstLines(t *testing.T, n int, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var lines []string
	for in := bufio.NewScanner(out); len(lines) < n && in.Scan(); {
		lines = append(lines, in.Text())
	}
	cancel()
	_ = cmd.Wait()
	return strings.Join(lines, "\n")
}

func TestClientRedisBenchmark(t *testing.T) {
	addr := startBinary(t)
	benchmark := func(args ...string) string {
		out := run(t, nil, redisTool(t, "redis-benchmark"), toolArgs(addr, append([]string{"-n", "2000", "--csv"}, args...)...)...)
		if !strings.HasPrefix(out, `"test","rps"`) {
			t.Errorf("redis-benchmark warned:\n%s", out)
		}
		return out
	}
	expectMatches(t, benchmark("-t", "ping,set,get,incr,sadd,spop,mset"),
		`"PING_INLINE","[1-9]`, `"PING_MBULK","[1-9]`, `"SET","[1-9]`, `"GET","[1-9]`,
		`"INCR","[1-9]`, `"SADD","[1-9]`, `"SPOP","[1-9]`, `"MSET \(10 keys\)","[1-9]`)
	benchmark("-P", "10", "BITFIELD", "counters", "INCRBY", "u16", "#3", "1")
	benchmark("CHECKIN.SIGN", "daily", "7", "2024-12-31")

	c := dial(t, addr, resp2)
	for line, want := range map[string]string{
		"GET counter:__rand_int__":        `$"2000"`,
		"BITFIELD_RO counters GET u16 #3": `*[:2000]`,
		"CHECKIN.COUNT daily 7":           `:1`,
	} {
		if got := c.do(parseRequest(t, line)...).String(); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}
