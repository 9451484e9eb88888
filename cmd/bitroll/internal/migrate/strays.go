package migrate

import (
	"context"
	"hash/maphash"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

// sweep deals with the strays: keys that only the destination has. Before the
// first pass they are somebody else's. After the last, those that are new may
// have been copied, and since deleted from the source.
func (c *copier) sweep(ctx context.Context) error {
	c.report.forget(onlyHere)
	return c.stage(ctx, "looking for deleted keys", func(database) int64 { return 0 }, func(ctx context.Context, d database) error {
		if c.pass == 0 && !c.DryRun {
			if err := d.to.removeParts(ctx); err != nil {
				return err
			}
		}
		return c.walk(ctx, d.to, func(ctx context.Context, keys []string) error { return c.sweepBatch(ctx, d, keys) })
	})
}

func (c *copier) sweepBatch(ctx context.Context, d database, keys []string) error {
	if n, err := d.from.count(ctx, keys); err != nil || n == len(keys) {
		return err
	}
	found, err := ask(ctx, d.from, keys, func(key string) *redis.IntCmd { return redis.NewIntCmd(ctx, "exists", key) })
	if err != nil {
		return err
	}
	var missing []string
	for i, key := range keys {
		if found[i].Val() == 0 && !strings.HasPrefix(key, partPrefix) {
			missing = append(missing, key)
		}
	}
	entries, err := d.to.inspect(ctx, missing)
	if err != nil {
		return err
	}
	strays := make([]*entry, len(entries))
	for i := range entries {
		strays[i] = &entries[i]
	}
	return c.dropStrays(ctx, d, strays, onlyHere)
}

// dropStrays deletes those that it may, and reports the rest as kept.
func (c *copier) dropStrays(ctx context.Context, d database, strays []*entry, kept topic) error {
	var doomed []string
	soon := d.to.now() + deadlineSlack
	for _, e := range strays {
		if !e.copyable() || e.deadline != 0 && e.deadline <= soon {
			continue
		}
		if c.pass <= 1 {
			c.foreign.add(d.to.db, e.key)
		}
		if c.Prune || c.Exclusive && !c.foreign.has(d.to.db, e.key) {
			c.report.note(deleted, d.to, e.key, "")
			doomed = append(doomed, e.key)
		} else {
			c.report.note(kept, d.to, e.key, "")
		}
	}
	if len(doomed) == 0 || c.DryRun {
		return nil
	}
	return d.to.blame(d.to.client.Del(ctx, doomed...).Err())
}

const maxForeignKeys = 500_000

// foreignKeys remembers which keys of the destination the import did not write,
// so that later passes leave them alone. Once it is full, every key counts as one.
type foreignKeys struct {
	mu     sync.Mutex
	seed   maphash.Seed
	hashes map[uint64]struct{}
}

func (f *foreignKeys) add(db int, key string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.hashes == nil {
		f.seed, f.hashes = maphash.MakeSeed(), map[uint64]struct{}{}
	}
	if len(f.hashes) < maxForeignKeys {
		f.hashes[f.hash(db, key)] = struct{}{}
	}
}

func (f *foreignKeys) has(db int, key string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.hashes == nil {
		return false
	}
	_, found := f.hashes[f.hash(db, key)]
	return found || len(f.hashes) == maxForeignKeys
}

func (f *foreignKeys) hash(db int, key string) uint64 {
	return maphash.String(f.seed, key) + uint64(db)
}
