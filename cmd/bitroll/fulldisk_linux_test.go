package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
)

// smallDisk is a file system of the test's own.
type smallDisk struct {
	t   *testing.T
	dir string
}

func mountSmallDisk(t *testing.T, size int) smallDisk {
	t.Helper()
	d := smallDisk{t, t.TempDir()}
	if err := syscall.Mount("tmpfs", d.dir, "tmpfs", 0, fmt.Sprint("size=", size)); err != nil {
		t.Skipf("a really full disk needs the right to mount a tmpfs: %v", err)
	}
	t.Cleanup(func() { d.must(syscall.Unmount(d.dir, 0)) })
	return d
}

func (d smallDisk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d smallDisk) ballast() string { return filepath.Join(d.dir, "ballast") }

// fill takes all the room that is left, but for some bytes.
func (d smallDisk) fill(leave int) {
	d.t.Helper()
	d.must(os.RemoveAll(d.ballast()))
	var stat syscall.Statfs_t
	d.must(syscall.Statfs(d.dir, &stat))
	d.must(os.WriteFile(d.ballast(), make([]byte, max(0, int(stat.Bavail)*int(stat.Bsize)-leave)), 0o600))
}

func (d smallDisk) empty() { d.must(os.Remove(d.ballast())) }

func requireFullDiskExit(t *testing.T, p *process, dir string) {
	t.Helper()
	log, err := p.wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		t.Fatalf("ended with %v:\n%s", err, log)
	}
	_, reason, _ := strings.Cut(log, "bitroll: ")
	if !strings.Contains(reason, dir) || !strings.Contains(reason, syscall.ENOSPC.Error()) || strings.Count(reason, "\n") != 1 {
		t.Fatalf("want the file and the cause on the last line:\n%s", log)
	}
	t.Log(strings.TrimSpace(reason))
}

func fillerValue(i int) string {
	value := make([]byte, 30_000)
	_, _ = rand.NewChaCha8([32]byte{byte(i), byte(i >> 8)}).Read(value) // It never fails.
	return string(value)
}

func writeFiller(t *testing.T, p *process, i int) error {
	_, err := p.client.TxPipelined(t.Context(), func(tx redis.Pipeliner) error {
		tx.Set(t.Context(), fmt.Sprint("filler:", i), fillerValue(i), 0)
		tx.Incr(t.Context(), "count")
		return nil
	})
	return err
}

func requireFillers(t *testing.T, p *process, acknowledged int) {
	t.Helper()
	count, err := p.client.Get(t.Context(), "count").Int()
	if keys := p.client.DBSize(t.Context()).Val(); err != nil || count < acknowledged || count > acknowledged+1 || int(keys) != count+1 {
		t.Fatalf("%d writes were acknowledged; found a count of %d and %d keys (%v)", acknowledged, count, keys, err)
	}
	for i := range count {
		if p.client.Get(t.Context(), fmt.Sprint("filler:", i)).Val() != fillerValue(i) {
			t.Fatalf("write %d of %d is wrong", i, count)
		}
	}
}

func TestSoakFullDisk(t *testing.T) {
	binary, rounds := build(t), 1
	if os.Getenv("BITROLL_SOAK") != "" {
		rounds = 50
	}
	for seed := range rounds {
		room := rand.New(rand.NewPCG(uint64(seed), 0)).IntN(3 << 20)
		for _, policy := range []string{"always", "everysec"} {
			for _, victim := range []string{"journal", "checkpoint", "stop"} {
				t.Run(fmt.Sprintf("%s/%s/seed=%d", victim, policy, seed), func(t *testing.T) {
					runOutOfRoom(t, binary, policy, victim, room)
				})
			}
		}
	}
}

func runOutOfRoom(t *testing.T, binary, policy, victim string, room int) {
	disk := mountSmallDisk(t, 24<<20)
	args := []string{"--dir", filepath.Join(disk.dir, "data"), "--appendfsync", policy}
	disk.fill(0)
	requireFullDiskExit(t, spawn(t, binary, args...), disk.dir)
	disk.empty()

	p, acknowledged := launch(t, binary, args...), 0
	for ; acknowledged < 10; acknowledged++ {
		disk.must(writeFiller(t, p, acknowledged))
	}
	switch victim {
	case "journal":
		for disk.fill(room); writeFiller(t, p, acknowledged) == nil; {
			acknowledged++
		}
	case "checkpoint":
		disk.fill(room % 200_000)
		if p.client.Save(t.Context()).Err() == nil {
			t.Fatal("SAVE succeeded on a full disk")
		}
	case "stop":
		disk.fill(room % 200_000)
		disk.must(p.cmd.Process.Signal(syscall.SIGTERM))
	}
	requireFullDiskExit(t, p, disk.dir)

	disk.fill(0)
	requireFullDiskExit(t, spawn(t, binary, args...), disk.dir)
	disk.empty()
	for range 2 {
		p = launch(t, binary, args...)
		requireFillers(t, p, acknowledged)
		p.kill()
	}
}
