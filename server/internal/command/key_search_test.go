package command

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// walk counts how often a full SCAN meets each key. Keys must be plain words.
func (h *harness) walk(options string, between func()) map[string]int {
	met := map[string]int{}
	for cursor := "0"; ; between() {
		lines := strings.Fields(string(h.send(splitLine("SCAN " + cursor + " " + options))))
		for i := 5; i < len(lines); i += 2 {
			met[lines[i]]++
		}
		if _, err := strconv.ParseUint(lines[2], 10, 53); err != nil {
			h.t.Fatalf("a double cannot hold the cursor: %v", err)
		}
		if cursor = lines[2]; cursor == "0" {
			return met
		}
	}
}

func TestScanMeetsLastingKeysOnce(t *testing.T) {
	const lasting = 3000
	for name, maxMemory := range map[string]int64{"roomy": 0, "tiny": 64 << 10} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHarness(t)
			h.close()
			store, err := storage.Open(h.dir, storage.Options{Sync: storage.SyncEverySecond, MaxMemory: maxMemory})
			h.must(err)
			engine := NewEngine(store, Options{})
			h.store, h.session = store, engine.NewSession(&h.replies)
			for i := range lasting {
				h.do(fmt.Sprintf("MSET lasting:%d v gone:%d v", i, i))
			}
			h.must(store.Checkpoint())
			for i := range lasting {
				h.do(fmt.Sprintf("DEL gone:%d", i))
			}

			defer churn(t, engine, lasting)()
			for _, count := range []string{"1", "10", "700", "9223372036854775807"} {
				met := h.walk("MATCH [lg]* COUNT "+count, store.StartCheckpoint)
				for i := range lasting {
					if n := met[fmt.Sprint("lasting:", i)]; n != 1 || len(met) != lasting {
						t.Fatalf("COUNT %s met %d keys, and number %d of them %d times", count, len(met), i, n)
					}
				}
			}
		})
	}
}

// churn rewrites the lasting keys, and creates and deletes others, until stopped.
func churn(t *testing.T, engine *Engine, keys int) (stop func()) {
	var running sync.WaitGroup
	done := make(chan struct{})
	running.Go(func() {
		var replies resp.Writer
		session, r := engine.NewSession(&replies), rand.New(rand.NewPCG(1, 2))
		defer session.Close()
		for {
			select {
			case <-done:
				return
			default:
			}
			line := pick(r, "SET other:%d v", "DEL other:%d", "SETBIT lasting:%d 99999 1", "RENAME other:0 lasting:%d", "SET other:0 %d")
			session.Execute(splitLine(fmt.Sprintf(line, r.IntN(keys))))
			if err := session.Sync(); err != nil {
				t.Error(err)
			}
			_, _ = replies.WriteTo(io.Discard)
		}
	})
	return func() { close(done); running.Wait() }
}

func TestPatternWithoutWildcardsTakesOneStep(t *testing.T) {
	h := newHarness(t)
	h.do(`MSET "" v a*b v`)
	for i := range 500 {
		h.do(fmt.Sprintf("SET k%d v", i))
	}
	for _, restart := range []func(){func() {}, h.restart} {
		restart()
		for i := range 500 {
			h.expect(fmt.Sprintf("SCAN 0 MATCH k%d", i), numbered(`"0"`, fmt.Sprintf(`1) "k%d"`, i)))
		}
		h.expect(`KEYS a\*b`, `1) "a*b"`)
		h.expect(`KEYS ""`, `1) ""`)
		h.expect("KEYS k", "(empty array)")
		h.expect("SCAN 0 MATCH k1 TYPE set", numbered(`"0"`, "(empty array)"))
	}
}

func TestRandomKeyReachesEveryKey(t *testing.T) {
	h := newHarness(t)
	h.do("MSET a v b v c v gone v")
	h.restart()
	h.do(`MSET d v e v "" v`)
	h.do("DEL gone")
	met := map[string]bool{}
	for i := 0; i < 200 || len(met) < 6 && i < 100_000; i++ {
		met[h.do("RANDOMKEY")] = true
	}
	if len(met) != 6 || met[`"gone"`] || met["(nil)"] {
		t.Errorf("met %v", met)
	}
}

func TestSearchesSeeTheirTransaction(t *testing.T) {
	h := newHarness(t)
	h.do("SET old v")
	h.restart()
	for _, line := range []string{"MULTI", "RENAME old new", "KEYS *", "RANDOMKEY", "FLUSHDB", "SET last v", "SCAN 0"} {
		h.do(line)
	}
	h.expect("EXEC", numbered("OK", `1) "new"`, `"new"`, "OK", "OK", numbered(`"0"`, `1) "last"`)))
}
