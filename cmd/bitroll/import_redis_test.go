package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/endpoint"
	"github.com/bitroll/bitroll/server"
)

func (e embedded) url() string { return "redis://127.0.0.1:" + e.port }

// expectRedisImport runs an import from Redis, which must never print a password.
func expectRedisImport(t *testing.T, status int, want string, args ...string) {
	t.Helper()
	var stdout, stderr strings.Builder
	got := run(t.Context(), append([]string{"import"}, args...), &stdout, &stderr)
	if text := stdout.String() + stderr.String(); got != status || !strings.Contains(text, want) || strings.Contains(text, "hush") {
		t.Errorf("import %q: status %d, want %d and %q in:\n%s", args, got, status, want, text)
	}
}

func TestImportCopiesExactly(t *testing.T) {
	original, copied := t.TempDir(), filepath.Join(t.TempDir(), "new")
	from := embed(t, server.Options{Dir: original, Databases: exportDatabases})
	crowd := []any{"SADD", "crowd"}
	for i := range 10_000 {
		crowd = append(crowd, i)
	}
	mustDo(t, from.Server, crowd, []any{"EXPIRE", "crowd", 3600})
	mustDo(t, from.Server, awkwardKeys()...)
	for _, key := range from.client.Keys(t.Context(), "*").Val() {
		if from.client.StrLen(t.Context(), key).Val() > 8<<20 { // An import reads every zero.
			mustDo(t, from.Server, []any{"DEL", key})
		}
	}
	mustDo(t, from.Server, []any{"SETBIT", "only zeros", 1 << 25, 0})
	expectRedisImport(t, 0, "--databases 40", from.url(), "--dir", copied)
	expectRedisImport(t, 0, "copied: 0 new keys", from.url(), "--dir", copied)
	succeed(t, from.Close())
	want, got := describeKeys(t, original), describeKeys(t, copied)
	for name := range want {
		if !reflect.DeepEqual(got[name], want[name]) {
			t.Errorf("%q differs", name)
		}
	}
	if len(got) != len(want) {
		t.Errorf("%d keys, want %d", len(got), len(want))
	}
}

func TestImportChoosesKeys(t *testing.T) {
	from := embed(t, server.Options{Dir: t.TempDir()})
	mustDo(t, from.Server, []any{"MSET", "a0", 1, "b0", 1}, []any{"SELECT", 1}, []any{"SET", "a1", 1}, []any{"SELECT", 2}, []any{"SET", "b2", 1})
	for call, want := range map[string]string{
		"":                 "[[a0 b0] [a1] [b2]]",
		" --match a*":      "[[a0] [a1] []]",
		" --db 2,1":        "[[] [a1] [b2]]",
		"/0":               "[[a0 b0] [] []]",
		"?db=2 --match b*": "[[] [] [b2]]",
	} {
		to := embed(t, server.Options{Dir: t.TempDir()})
		expectRedisImport(t, 0, "verified", append(strings.Fields(from.url()+call), "--port", to.port)...)
		got := make([][]string, 3)
		for db := range got {
			for _, key := range []string{"a0", "b0", "a1", "b2"} {
				if found, _ := to.DoAll([]any{"SELECT", db}, []any{"EXISTS", key})[1].Bool(); found {
					got[db] = append(got[db], key)
				}
			}
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%q: got %v, want %s", call, got, want)
		}
	}
}

func TestImportLogsIn(t *testing.T) {
	t.Chdir(t.TempDir())
	from := embed(t, server.Options{Dir: t.TempDir(), Password: "hush/@"})
	address := "127.0.0.1:" + from.port
	expectRedisImport(t, 1, "set "+endpoint.SourcePasswordVariable, from.url())
	expectRedisImport(t, 1, "refuses this user or password", "redis://:hush@"+address)
	expectRedisImport(t, 2, "special characters", "redis://:hush/@@"+address)
	for _, start := range []string{"redis://:", "redis://", "valkey://default:"} {
		expectRedisImport(t, 0, "verified", start+"hush%2F%40@"+address)
	}

	t.Setenv(endpoint.SourcePasswordVariable, "hush/@")
	path, certificate := newCertificate(t)
	clients := x509.NewCertPool()
	clients.AddCert(certificate.Leaf)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	succeed(t, err)
	go func() {
		_ = from.ServeTLS(l, &tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: clients})
	}()
	secure := "rediss://" + l.Addr().String()
	expectRedisImport(t, 1, "--source-cacert", secure)
	expectRedisImport(t, 1, "--source-cert", secure, "--source-cacert", path)
	expectRedisImport(t, 0, "verified", secure, "--source-cacert", path, "--source-cert", path)
	expectRedisImport(t, 2, "rediss://", from.url(), "--source-cacert", path)
}

func TestImportThatWritesNothingLeavesNoData(t *testing.T) {
	t.Chdir(t.TempDir())
	from, small := embed(t, server.Options{Dir: t.TempDir()}), embed(t, server.Options{Dir: t.TempDir(), Databases: 1})
	mustDo(t, from.Server, []any{"SETBIT", "s:7:202401", 0, 1}, []any{"SELECT", 3}, []any{"SET", "k", 1})
	const fold = "--board daily --template s:{user}:{yyyy}{MM} "
	for _, c := range []struct {
		status     int
		call, want string
	}{
		{0, "--dry-run", "would copy: 2 new keys"},
		{0, fold + "--day-one-bit 0 --dry-run", "would fold: 1 check-in"},
		{3, fold + "--day-one-bit 1", "is --day-one-bit right?"},
		{2, fold, "--day-one-bit must be"},
		{2, fold + "--day-one-bit 0 --replace", "only adds"},
		{2, "--board daily", "needs --board, --template and --day-one-bit"},
		{1, "--board daily --template t{user}{yyyy}{MM} --day-one-bit 0", "fits --template"},
		{1, "--match nothing*", `matches "nothing*"`},
		{1, "--db 16", "the source has no database 16"},
		{1, "--port " + from.port, "the same server"},
		{1, "--port " + small.port, "--databases 4"},
	} {
		expectRedisImport(t, c.status, c.want, append(strings.Fields(c.call), from.url())...)
		if endpoint.FindData(cli.DefaultDir) == nil || small.client.DBSize(t.Context()).Val() > 0 {
			t.Fatalf("%s left data", c.call)
		}
	}
}

func TestImportDoesNotPruneFromAnEmptySource(t *testing.T) {
	from, to := embed(t, server.Options{Dir: t.TempDir()}), embed(t, server.Options{Dir: t.TempDir()})
	prune := []string{"--port", to.port, "--replace", "--prune"}
	expectRedisImport(t, 0, "verified", append(prune, from.url())...)
	mustDo(t, to.Server, []any{"SET", "k", 1})
	expectRedisImport(t, 1, "would only delete", append(prune, from.url())...)
	mustDo(t, from.Server, []any{"SELECT", 1}, []any{"SET", "other", 1})
	expectRedisImport(t, 1, "would only delete", append(prune, from.url()+"/0")...)
	// One empty database among others is an ordinary change.
	expectRedisImport(t, 0, "deleted: 1 key", append(prune, from.url())...)
}

func TestRedisFolderNeedsAnImport(t *testing.T) {
	from := embed(t, server.Options{Dir: t.TempDir()})
	mustDo(t, from.Server, []any{"SET", "k", 1})
	stopped, stop := context.WithCancel(t.Context())
	stop() // a server that starts stops at once
	for _, name := range []string{"dump.rdb", "appendonlydir", "appendonly.aof", "renamed.rdb"} {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, name), []byte("REDIS"))
		start := []string{"--port", "auto", "--dir", dir, "--dbfilename", "renamed.rdb"}
		var said strings.Builder
		if status := run(stopped, start, &said, &said); status != 1 || !strings.Contains(said.String(), "bitroll import redis://") {
			t.Errorf("%s: status %d and %s", name, status, &said)
		}
		if files, _ := os.ReadDir(dir); len(files) != 1 {
			t.Errorf("%s: the folder holds %v", name, files)
		}
		expectRedisImport(t, 0, "copied: 1 new key", from.url(), "--dir", dir)
		if status := run(stopped, start, &said, &said); status != 0 {
			t.Errorf("%s: after the import, status %d and %s", name, status, &said)
		}
	}
}
