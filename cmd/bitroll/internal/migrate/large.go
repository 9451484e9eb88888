package migrate

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// A large value grows under a name of its own, and takes its key only when it is
// whole. If the import is killed, that part expires, or the next import deletes it.
const (
	partPrefix   = "bitroll-import-part:"
	partLifetime = time.Hour
)

var errPartLost = errors.New("a half-copied value vanished from the destination; is another import running?")

func newPartName() string { return partPrefix + rand.Text() }

func (c *copier) copyLarge(ctx context.Context, d database, p *pair) (err error) {
	if p.alike() {
		p.same, err = d.from.chunks(ctx, p.from, func(part chunk) (bool, error) {
			c.advance(0, part.bytes())
			question := askFor(ctx, p.from.key, part)
			err := d.to.send(ctx, question)
			return holds(question, part), err
		})
	}
	if err != nil || !c.decide(d, p) {
		return err
	}
	name := newPartName()
	defer d.to.client.Del(context.WithoutCancel(ctx), name)
	if complete, err := c.assemble(ctx, d, p.from, name); !complete || err != nil {
		return err // The next pass sees what became of the value.
	}
	exists := redis.NewIntCmd(ctx, "exists", name)
	err = d.to.transact(ctx, append([]redis.Cmder{exists}, publish(ctx, name, p)...)...)
	if err == nil && exists.Val() == 0 {
		return errPartLost
	}
	return err
}

func (c *copier) assemble(ctx context.Context, d database, e *entry, name string) (complete bool, err error) {
	begun := false
	return d.from.chunks(ctx, e, func(part chunk) (bool, error) {
		c.advance(0, part.bytes())
		// Zeros are implied, but for the last, which give a string its length.
		if e.kind == kindString && part.offset+chunkBytes < e.size && strings.Count(part.text, "\x00") == len(part.text) {
			return true, nil
		}
		exists := redis.NewIntCmd(ctx, "exists", name)
		err := d.to.transact(ctx, exists, put(ctx, name, part), redis.NewBoolCmd(ctx, "pexpire", name, partLifetime.Milliseconds()))
		if err == nil && begun && exists.Val() == 0 {
			err = errPartLost
		}
		begun = true
		return true, err
	})
}

// removeParts deletes what a killed import left.
func (c *copier) removeParts(ctx context.Context, d database) error {
	if c.DryRun || d.to.keys == 0 {
		return nil
	}
	return d.to.walk(ctx, partPrefix+"*", func(ctx context.Context, keys []string) error {
		return d.to.blame(d.to.client.Del(ctx, keys...).Err())
	})
}
