package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	kills   = 12
	writers = 4
)

func TestKillLosesNoAcknowledgedWrite(t *testing.T) {
	binary := build(t)
	for seed, policy := range []string{"always", "everysec"} {
		t.Run(policy, func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			dir := t.TempDir()
			args := []string{"--dir", dir, "--appendfsync", policy, "--checkpoint-size", "8kb"}
			loads := make([]*load, writers)
			for i := range loads {
				loads[i] = &load{name: fmt.Sprint("w", i, ":"), random: rand.New(rand.NewPCG(random.Uint64(), 0))}
			}
			checkpointed := 0
			for round := 0; ; round++ {
				p := launch(t, binary, args...)
				for _, l := range loads {
					if err := l.verify(t.Context(), p.client); err != nil {
						t.Fatalf("after %d kills: %s %v", round, l.name, err)
					}
				}
				if round == kills {
					break
				}
				before := lastCheckpoint(t, dir)
				killUnderLoad(t, p, loads, time.Duration(random.IntN(30_000))*time.Microsecond)
				if lastCheckpoint(t, dir).After(before) {
					checkpointed++
				}
			}
			if checkpointed == 0 {
				t.Error("no checkpoint ran beside the writes")
			}
			t.Logf("%d commands per writer, with checkpoints in %d of %d rounds", loads[0].applied, checkpointed, kills)
		})
	}
}

func lastCheckpoint(t *testing.T, dir string) time.Time {
	t.Helper()
	info, err := os.Stat(filepath.Join(dir, "bitroll.db"))
	if err != nil {
		t.Fatal(err)
	}
	return info.ModTime()
}

// killUnderLoad kills p a delay after every writer has had some replies.
func killUnderLoad(t *testing.T, p *process, loads []*load, delay time.Duration) {
	var warm, done sync.WaitGroup
	for _, l := range loads {
		warm.Add(1)
		done.Go(func() {
			var err error
			for range 3 {
				err = errors.Join(err, l.write(t.Context(), p.client))
			}
			if err != nil {
				t.Errorf("before the kill: %v", err)
			}
			warm.Done()
			for err == nil {
				err = l.write(t.Context(), p.client)
			}
			if _, refused := errors.AsType[redis.Error](err); refused {
				t.Errorf("the server replied %v", err)
			}
		})
	}
	warm.Wait()
	time.Sleep(delay)
	p.kill()
	done.Wait()
}
