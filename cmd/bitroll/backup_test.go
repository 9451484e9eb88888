package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	random "math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
	"github.com/bitroll/bitroll/server"
)

// embedded is a server inside the test.
type embedded struct {
	*server.Server
	port   string
	client *redis.Client
}

func embed(t *testing.T, opts server.Options) embedded {
	t.Helper()
	srv, err := server.Open(opts)
	succeed(t, err)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	succeed(t, err)
	go func() { _ = srv.Serve(l) }()
	client := redis.NewClient(&redis.Options{Addr: l.Addr().String(), MaxRetries: -1, ReadTimeout: -1})
	t.Cleanup(func() { client.Close(); srv.Close() })
	return embedded{srv, strconv.Itoa(portOf(l)), client}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expectTool runs a call that must exit with status and print want.
func expectTool(t *testing.T, status int, want string, args ...string) {
	t.Helper()
	var out strings.Builder
	if got := run(t.Context(), args, &out, &out); got != status || strings.Count(out.String(), "\n") != 1 || !strings.Contains(out.String(), want) {
		t.Fatalf("%q: status %d and %q; want %d and one line with %q", args, got, &out, status, want)
	}
}

// A teller moves money between accounts of its own, so that its count of
// transfers determines all their balances.
type teller struct {
	id           int
	acknowledged atomic.Int64
}

const tellerAccounts = 50

func (w *teller) key(name any) string { return fmt.Sprint(w.id, ":", name) }

func (w *teller) transfer(n int64) (from, to int) {
	r := random.New(random.NewPCG(uint64(w.id), uint64(n)))
	return r.IntN(tellerAccounts), r.IntN(tellerAccounts)
}

func (w *teller) work(ctx context.Context, t *testing.T, client *redis.Client) {
	for n := int64(1); ctx.Err() == nil; n++ {
		from, to := w.transfer(n)
		_, err := client.TxPipelined(t.Context(), func(tx redis.Pipeliner) error {
			tx.DecrBy(ctx, w.key(from), n)
			tx.SetBit(ctx, w.key("done"), n*1009, 1)
			tx.Set(ctx, w.key(fmt.Sprint("receipt", n%500)), n, 1<<50)
			tx.IncrBy(ctx, w.key(to), n)
			return nil
		})
		if err != nil {
			t.Error(err)
			return
		}
		w.acknowledged.Store(n)
	}
}

func (w *teller) audit(t *testing.T, client *redis.Client, atLeast int64) {
	t.Helper()
	done, err := client.BitCount(t.Context(), w.key("done"), nil).Result()
	if err != nil || done < atLeast {
		t.Fatalf("teller %d: %d transfers (%v), but %d were acknowledged", w.id, done, err, atLeast)
	}
	var balances [tellerAccounts]int64
	for n := int64(1); n <= done; n++ {
		from, to := w.transfer(n)
		balances[from] -= n
		balances[to] += n
	}
	for account, want := range balances {
		if got, err := client.IncrBy(t.Context(), w.key(account), 0).Result(); err != nil || got != want {
			t.Fatalf("%s after %d transfers: %d (%v), want %d", w.key(account), done, got, err, want)
		}
	}
}

func TestSoakBackupUnderTransfers(t *testing.T) {
	rounds := 5
	if os.Getenv("BITROLL_SOAK") != "" {
		rounds = 150
	}
	live := embed(t, server.Options{Dir: t.TempDir(), CheckpointBytes: 16 << 10, MaxMemory: 1 << 20})
	tellers := []*teller{{id: 1}, {id: 2}, {id: 3}}
	ctx, stop := context.WithCancel(t.Context())
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	for _, w := range tellers {
		working.Go(func() { w.work(ctx, t, live.client) })
	}
	var before [3]int64
	for range rounds {
		for i, w := range tellers {
			before[i] = w.acknowledged.Load()
		}
		file, dir := filepath.Join(t.TempDir(), "backup"), t.TempDir()
		expectTool(t, 0, "wrote", "backup", file, "--port", live.port)
		expectTool(t, 0, "restored", "restore", file, "--dir", dir)
		restored := embed(t, server.Options{Dir: dir})
		for i, w := range tellers {
			w.audit(t, restored.client, before[i])
		}
		succeed(t, restored.Close())
	}
	if before[0] == 0 {
		t.Error("no transfer ran")
	}
}

// stall starts a backup to standard output, of which only the first byte is read.
func stall(t *testing.T, live embedded) (rest io.Reader, status <-chan int) {
	t.Helper()
	value := make([]byte, 2<<20)
	rand.Read(value)
	succeed(t, live.client.Set(t.Context(), "before", value, 0).Err())
	output, stdout := io.Pipe()
	exited := make(chan int, 1)
	go func() {
		exited <- run(t.Context(), []string{"backup", "-", "--port", live.port}, stdout, io.Discard)
		stdout.Close()
	}()
	first := make([]byte, 1)
	_, err := io.ReadFull(output, first)
	succeed(t, err)
	return io.MultiReader(bytes.NewReader(first), output), exited
}

func TestStalledBackupHoldsNobodyUp(t *testing.T) {
	t.Chdir(t.TempDir())
	live := embed(t, server.Options{Dir: "live"})
	rest, status := stall(t, live)
	succeed(t, errors.Join(live.client.FlushAll(t.Context()).Err(), live.client.Save(t.Context()).Err()))
	expectTool(t, 1, "another backup is under way", "backup", "second", "--port", live.port)
	expectPrivate(t, "live")

	all, err := io.ReadAll(rest)
	if err != nil || <-status != 0 {
		t.Fatal("the backup failed", err)
	}
	writeFile(t, "late", all)
	expectTool(t, 0, "restored", "restore", "late", "--dir", "copy")
	if n, err := embed(t, server.Options{Dir: "copy"}).client.StrLen(t.Context(), "before").Result(); n != 2<<20 {
		t.Errorf("STRLEN = %d, %v", n, err)
	}

	rest, status = stall(t, live)
	succeed(t, live.Close())
	if _, _ = io.Copy(io.Discard, rest); <-status != 1 {
		t.Error("a backup that the server's stop cut short passed for whole")
	}
}

func expectPrivate(t *testing.T, root string) {
	t.Helper()
	succeed(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestBackupOverEveryKindOfConnection(t *testing.T) {
	certificate, _ := newCertificate(t)
	stranger, _ := newCertificate(t)
	binary := build(t)
	t.Chdir(t.TempDir())
	p := launch(t, binary, "--requirepass", "sesame", "--unixsocket", "socket", "--tls-port", "auto",
		"--tls-cert-file", certificate, "--tls-key-file", certificate, "--tls-ca-cert-file", certificate)
	_, plain, _ := net.SplitHostPort(p.address("address"))
	_, secure, _ := net.SplitHostPort(p.address("tls"))

	t.Setenv(config.PasswordVariable, "")
	expectTool(t, 1, "set BITROLL_PASSWORD", "backup", "failed", "--port", plain)
	expectTool(t, 1, "WRONGPASS", "backup", "failed", "--port", plain, "--password", "barley")
	expectTool(t, 1, "--tls", "backup", "failed", "--port", secure)
	expectTool(t, 1, "certificate", "backup", "failed", "--port", secure, "--cacert", stranger)
	if left, _ := filepath.Glob("failed*"); len(left) > 0 {
		t.Errorf("failures left %v", left)
	}
	expectTool(t, 0, "wrote", "backup", "--port", plain, "--password", "sesame", "tcp")
	t.Setenv(config.PasswordVariable, "sesame")
	expectTool(t, 0, "wrote", "backup", "unix", "--unixsocket", "socket")
	expectTool(t, 0, "wrote", "backup", "tls", "--port", secure, "--cacert", certificate, "--cert", certificate)
	expectTool(t, 1, "never overwrites", "backup", "tls", "--port", plain)
	expectTool(t, 0, "restored", "restore", "tls", "--dir", "copy")
	expectTool(t, 1, "never overwrites", "restore", "tcp", "--dir", "copy")
	expectTool(t, 1, "not a usable backup", "restore", certificate, "--dir", "other")
	expectPrivate(t, "tls")
	expectPrivate(t, "copy")
}
