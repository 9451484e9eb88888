package transfer

import (
	"context"
	"strings"

	"github.com/redis/go-redis/v9"
)

// findStrays deals with the strays: keys that only the destination has.
func (c *copier) findStrays(ctx context.Context) error {
	// If all of the source is there, equal counts leave no room for a stray.
	complete := c.report.verified && !c.report.leftOut() && c.Match == ""
	return c.stage(ctx, "looking for deleted keys", func(ctx context.Context, d database) error {
		theirs, err := d.from.size(ctx)
		if err != nil {
			return err
		}
		if ours, err := d.to.size(ctx); err != nil || complete && ours == theirs {
			return err
		}
		return c.walk(ctx, d.to, func(ctx context.Context, keys []string) error { return c.findStraysAmong(ctx, d, keys) })
	})
}

func (c *copier) findStraysAmong(ctx context.Context, d database, keys []string) error {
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

// dropStrays deletes the strays that the policy allows it to, and reports the rest as kept.
func (c *copier) dropStrays(ctx context.Context, d database, strays []*entry, kept topic) error {
	var doomed []string
	soon := d.to.now() + deadlineSlack
	for _, e := range strays {
		if !e.copyable() || e.deadline != 0 && e.deadline <= soon {
			continue
		}
		if c.Prune || c.owns(d) {
			c.report.note(deleted, d.to, e.key, "")
			doomed = append(doomed, e.key)
		} else {
			c.report.note(kept, d.to, e.key, "")
		}
	}
	if len(doomed) == 0 || c.DryRun {
		return nil
	}
	if err := c.begin(); err != nil {
		return err
	}
	return d.to.blame(d.to.client.Del(ctx, doomed...).Err())
}
