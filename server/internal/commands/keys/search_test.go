package keys_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands"
	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// walk counts how often a full SCAN meets each key. Keys must be plain words.
func walk(h *commandtest.Harness, options string, between func()) map[string]int {
	met := map[string]int{}
	for cursor := "0"; ; between() {
		lines := strings.Fields(string(h.Send(commandtest.SplitLine("SCAN " + cursor + " " + options))))
		for i := 5; i < len(lines); i += 2 {
			met[lines[i]]++
		}
		if _, err := strconv.ParseUint(lines[2], 10, 53); err != nil {
			h.T.Fatalf("a double cannot hold the cursor: %v", err)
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
			h := commandtest.New(t)
			h.Close()
			store, err := storage.Open(h.Dir, storage.Options{Sync: storage.SyncEverySecond, MaxMemory: maxMemory})
			h.Must(err)
			e := engine.New(store, commands.All(), engine.Options{})
			h.Store, h.Session = store, e.NewSession(&h.Replies)
			for i := range lasting {
				h.Do(fmt.Sprintf("MSET lasting:%d v gone:%d v", i, i))
			}
			h.Must(store.Checkpoint())
			for i := range lasting {
				h.Do(fmt.Sprintf("DEL gone:%d", i))
			}

			defer churn(t, e, lasting)()
			for _, count := range []string{"1", "10", "700", "9223372036854775807"} {
				met := walk(h, "MATCH [lg]* COUNT "+count, store.StartCheckpoint)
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
func churn(t *testing.T, e *engine.Engine, keys int) (stop func()) {
	var running sync.WaitGroup
	done := make(chan struct{})
	running.Go(func() {
		var replies resp.Writer
		session, r := e.NewSession(&replies), rand.New(rand.NewPCG(1, 2))
		defer session.Close()
		for {
			select {
			case <-done:
				return
			default:
			}
			line := commandtest.Pick(r, "SET other:%d v", "DEL other:%d", "SETBIT lasting:%d 99999 1", "RENAME other:0 lasting:%d", "SET other:0 %d")
			session.Execute(commandtest.SplitLine(fmt.Sprintf(line, r.IntN(keys))))
			if err := session.Sync(); err != nil {
				t.Error(err)
			}
			_, _ = replies.WriteTo(io.Discard)
		}
	})
	return func() { close(done); running.Wait() }
}

func TestPatternWithoutWildcardsTakesOneStep(t *testing.T) {
	h := commandtest.New(t)
	h.Do(`MSET "" v a*b v`)
	for i := range 500 {
		h.Do(fmt.Sprintf("SET k%d v", i))
	}
	for _, restart := range []func(){func() {}, h.Restart} {
		restart()
		for i := range 500 {
			h.Expect(fmt.Sprintf("SCAN 0 MATCH k%d", i), commandtest.Numbered(`"0"`, fmt.Sprintf(`1) "k%d"`, i)))
		}
		h.Expect(`KEYS a\*b`, `1) "a*b"`)
		h.Expect(`KEYS ""`, `1) ""`)
		h.Expect("KEYS k", "(empty array)")
		h.Expect("SCAN 0 MATCH k1 TYPE set", commandtest.Numbered(`"0"`, "(empty array)"))
	}
}

func TestRandomKeyReachesEveryKey(t *testing.T) {
	h := commandtest.New(t)
	h.Do("MSET a v b v c v gone v")
	h.Restart()
	h.Do(`MSET d v e v "" v`)
	h.Do("DEL gone")
	met := map[string]bool{}
	for i := 0; i < 200 || len(met) < 6 && i < 100_000; i++ {
		met[h.Do("RANDOMKEY")] = true
	}
	if len(met) != 6 || met[`"gone"`] || met["(nil)"] {
		t.Errorf("met %v", met)
	}
}

func TestSearchesSeeTheirTransaction(t *testing.T) {
	h := commandtest.New(t)
	h.Do("SET old v")
	h.Restart()
	for _, line := range []string{"MULTI", "RENAME old new", "KEYS *", "RANDOMKEY", "FLUSHDB", "SET last v", "SCAN 0"} {
		h.Do(line)
	}
	h.Expect("EXEC", commandtest.Numbered("OK", `1) "new"`, `"new"`, "OK", "OK", commandtest.Numbered(`"0"`, `1) "last"`)))
}
