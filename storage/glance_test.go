package storage

import (
	"errors"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/storage/types/stringtype"
)

const missing = "(missing)"

func glance(tx *Tx, key string) (value string, err error) {
	err = tx.Glance(0, []byte(key), func() error {
		p, exists, err := contents(tx, key)
		if value = string(p); !exists {
			value = missing
		}
		return err
	})
	return value, err
}

func TestGlanceReadsEveryFormOfKey(t *testing.T) {
	f := newFixture(t, Options{})
	long := strings.Repeat("x", 1000)
	f.put("short", "v", 0)
	f.put("long", long, 0)
	f.put("expired", "v", f.clock.Load()+1)
	f.put("expired and long", long, f.clock.Load()+1)
	f.clock.Add(2)
	wants := map[string]string{"short": "v", "long": long, "expired": missing, "expired and long": missing, "never": missing}
	for _, where := range []string{"in memory", "on disk"} {
		for key, want := range wants {
			if got, err := glance(f.tx, key); got != want || err != nil {
				t.Errorf("%s %s: got %.10q, %v", key, where, got, err)
			}
			f.write(func(*Tx) error { return nil }, key) // No claim is left to wait for.
		}
		if stats := f.Stats(); stats.KeyspaceHits != 2 || stats.KeyspaceMisses != 3 {
			t.Errorf("%s: %d hits and %d misses", where, stats.KeyspaceHits, stats.KeyspaceMisses)
		}
		f.restart()
	}
	if _, err := glance(f.tx, strings.Repeat("k", maxKeyLength+1)); !errors.Is(err, errKeyTooLong) {
		t.Errorf("long key: %v", err)
	}
}

func TestGlanceFailsAfterClose(t *testing.T) {
	f := newFixture(t, Options{})
	f.must(f.Close())
	if _, err := glance(f.tx, "k"); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestGlanceDependsOnTheWriteItSaw(t *testing.T) {
	f := newFixture(t, Options{})
	for _, value := range []string{"v", strings.Repeat("x", 1000)} {
		f.put("k", value, 0)
		reader := f.NewTx()
		f.must(ignore(glance(reader, "k")))
		if reader.depends != f.journal.End() {
			t.Errorf("a reader of %d bytes would reply before they are durable", len(value))
		}
	}
}

func TestGlanceWaitsForAWriter(t *testing.T) {
	f := newFixture(t, Options{})
	f.put("k", "old", 0)
	seen, sh := make(chan string, 1), &f.shards[shardOf(f.hash([]byte("k")))]
	f.write(func(tx *Tx) error {
		go func() {
			value, _ := glance(f.NewTx(), "k")
			seen <- value
		}()
		eventually(t, "the reader's claim", func() bool {
			sh.mu.Lock()
			defer sh.mu.Unlock()
			return sh.claims.Len() == 2
		})
		stringtype.Put(tx.Key([]byte("k")), []byte("new"), 0)
		return nil
	}, "k")
	if value := <-seen; value != "new" {
		t.Errorf("got %q", value)
	}
}
