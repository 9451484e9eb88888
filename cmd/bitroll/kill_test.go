package main

import (
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	killCount = flag.Int("kills", 0, "how often TestSoakKills kills the server (12, or 1000 with BITROLL_SOAK)")
	killSeed  = flag.Uint64("kill-seed", 1, "the seed of TestSoakKills's commands and delays")
)

// Where a kill can land. The server's log tells which it was.
const (
	inLoad               = "under load, between checkpoints"
	inCheckpoint         = "under load, in a checkpoint"
	inReplay             = "in recovery's replay"
	inRecoveryCheckpoint = "in recovery's checkpoint"
	afterRecovery        = "after recovery, before any write"
)

// TestSoakKills gives the same commands to a server that is killed again and
// again, and to a twin that is left alone. Their replies must agree, and so
// must all their values after every restart.
func TestSoakKills(t *testing.T) {
	kills := 12
	if *killCount > 0 {
		kills = *killCount
	} else if os.Getenv("BITROLL_SOAK") != "" {
		kills = 1000
	}
	k := newKiller(t, *killSeed)
	// A kill can miss its aim, so a short run may need a few more.
	for k.kills < kills || !k.hitCheckpointAndRecovery() && k.kills < kills+100 {
		k.killUnderLoad(k.restart())
		for k.random.IntN(3) == 0 {
			k.killInRecovery()
		}
		if k.random.IntN(8) == 0 {
			k.kill(k.restart(), afterRecovery)
		}
	}
	k.restart().kill()
	k.restart()

	acknowledged, survived := 0, 0
	for _, l := range k.loads {
		acknowledged, survived = acknowledged+l.acknowledged, survived+l.survived
	}
	t.Logf("%d kills: %#v", k.kills, k.landed)
	t.Logf("%d writes acknowledged; %d more survived without a reply; under load with %v", acknowledged, survived, k.policies)
	if !k.hitCheckpointAndRecovery() {
		t.Error("the kills missed the checkpoints or the recoveries")
	}
}

type killer struct {
	t           *testing.T
	random      *rand.Rand
	binary, dir string
	twin        *process
	loads       []*load

	policy   string        // of the next load
	startup  time.Duration // how long the last restart took
	kills    int
	landed   map[string]int
	policies map[string]int
}

func newKiller(t *testing.T, seed uint64) *killer {
	k := &killer{
		t: t, random: rand.New(rand.NewPCG(seed, 0)), binary: build(t), dir: t.TempDir(),
		policy: "always", landed: map[string]int{}, policies: map[string]int{},
	}
	k.twin = launch(t, k.binary, "--dir", t.TempDir(), "--appendfsync", "everysec")
	first := launch(t, k.binary, k.args()...)
	for i := range 4 {
		l := &load{mix: newMix(i+1, k.random.Uint64()), twin: connect(t, k.twin)}
		c := connect(t, first)
		if err := l.send(c, l.mix.opening()); err != nil {
			t.Fatal(err)
		}
		k.loads = append(k.loads, l)
	}
	k.kill(first, inLoad)
	return k
}

func (k *killer) args() []string {
	checkpointSize := []string{"8kb", "64kb", "1mb"}[k.random.IntN(3)]
	budget := []string{"256kb", "512kb", "4mb"}[k.random.IntN(3)]
	return []string{
		"--dir", k.dir, "--loglevel", "debug", "--appendfsync", k.policy,
		"--checkpoint-size", checkpointSize, "--maxmemory", budget,
	}
}

func (k *killer) hitCheckpointAndRecovery() bool {
	return k.landed[inCheckpoint] > 0 && k.landed[inReplay]+k.landed[inRecoveryCheckpoint] > 0
}

// restart starts the server and checks all that it holds.
func (k *killer) restart() *process {
	began := time.Now()
	p := launch(k.t, k.binary, k.args()...)
	k.startup = time.Since(began)
	c := connect(k.t, p)
	defer c.Close()
	for _, l := range k.loads {
		if err := l.verify(c); err != nil {
			k.t.Fatalf("after %d kills, connection %d: %v\n%s", k.kills, l.mix.db, err, p.startup)
		}
	}
	if err := agree(c, k.loads[0].twin, []request{words("DBSIZE")}); err != nil {
		k.t.Fatalf("after %d kills: %v", k.kills, err)
	}
	return p
}

// killUnderLoad kills p a moment after every connection has had replies.
func (k *killer) killUnderLoad(p *process) {
	var warm, done sync.WaitGroup
	for _, l := range k.loads {
		c := connect(k.t, p)
		warm.Add(1)
		done.Go(func() {
			defer c.Close()
			err := l.send(c, l.mix.pipeline())
			if err != nil {
				k.t.Errorf("before the kill: %v", err)
			}
			warm.Done()
			for err == nil {
				err = l.send(c, l.mix.pipeline())
			}
			if errors.Is(err, errReply) || errors.Is(err, os.ErrDeadlineExceeded) {
				k.t.Error(err)
			}
		})
	}
	warm.Wait()
	k.pause(40 * time.Millisecond)
	k.kill(p, inLoad)
	done.Wait()
	if k.t.Failed() {
		k.t.FailNow()
	}
	k.policies[k.policy]++
	k.policy = map[string]string{"always": "everysec", "everysec": "always"}[k.policy]
}

func (k *killer) killInRecovery() {
	p := spawn(k.t, k.binary, k.args()...)
	p.await(k.t, "recovery started") // The last kill may have left nothing to recover.
	k.pause(k.startup / 2)
	k.kill(p, afterRecovery)
}

func (k *killer) pause(atMost time.Duration) {
	time.Sleep(time.Duration(k.random.Int64N(int64(atMost))))
}

// kill notes where it landed: in what the log leaves unfinished, or else in place.
func (k *killer) kill(p *process, place string) {
	_ = p.cmd.Process.Kill()
	rest, _ := p.wait()
	if place == inLoad {
		for _, l := range k.loads {
			l.killed = time.Now()
		}
	}
	log := p.startup + rest
	if strings.Contains(log, "level=ERROR") || strings.Contains(log, "goroutine ") || strings.Contains(log, "bitroll: ") {
		k.t.Fatalf("the server failed by itself:\n%s", log)
	}
	unfinished := func(start, end string) bool { return strings.Count(log, start) > strings.Count(log, end) }
	recovering := unfinished("recovery started", "recovered from")
	switch {
	case recovering && strings.Contains(log, "checkpoint started"):
		place = inRecoveryCheckpoint
	case recovering:
		place = inReplay
	case place == inLoad && unfinished("checkpoint started", "checkpoint finished"):
		place = inCheckpoint
	}
	k.kills++
	k.landed[place]++
}
