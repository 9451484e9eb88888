package transfer

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

// write stores loaded values, each together with its deadline. It leaves alone
// a key that has appeared since it was inspected; the next pass judges that.
func (s *side) write(ctx context.Context, pairs []*pair) error {
	var plain, others []*pair
	for _, p := range pairs {
		if p.from.kind == kindString && p.from.deadline == 0 && p.to.kind == kindNone {
			plain = append(plain, p)
		} else {
			others = append(others, p)
		}
	}
	if len(plain) > 0 {
		args := append(make([]any, 0, 1+2*len(plain)), "msetnx")
		for _, p := range plain {
			args = append(args, p.from.key, p.from.text)
		}
		all := redis.NewBoolCmd(ctx, args...)
		if err := s.send(ctx, all); err != nil {
			return err
		} else if !all.Val() {
			others = append(others, plain...)
		}
	}
	return s.writeEach(ctx, others)
}

func (s *side) writeEach(ctx context.Context, pairs []*pair) error {
	var singles, atomic []redis.Cmder
	name := newPartName()
	for _, p := range pairs {
		if p.from.kind == kindString {
			singles = append(singles, setString(ctx, p))
		} else {
			atomic = append(append(atomic, redis.NewCmd(ctx, p.from.whole().add(name)...)), publish(ctx, name, p)...)
		}
	}
	if err := s.send(ctx, singles...); err != nil {
		return err
	}
	return s.transact(ctx, atomic...)
}

func setString(ctx context.Context, p *pair) redis.Cmder {
	args := p.from.set()
	if p.to.kind == kindNone {
		args = append(args, "nx")
	}
	return redis.NewBoolCmd(ctx, args...)
}

// publish makes the steps of a transaction that moves the value under name to its key.
func publish(ctx context.Context, name string, p *pair) []redis.Cmder {
	lifetime := redis.NewBoolCmd(ctx, "persist", name)
	if p.from.deadline != 0 {
		lifetime = redis.NewBoolCmd(ctx, p.from.expire(name)...)
	}
	verb := "rename"
	if p.to.kind == kindNone {
		verb = "renamenx"
	}
	return []redis.Cmder{lifetime, redis.NewBoolCmd(ctx, verb, name, p.from.key), redis.NewIntCmd(ctx, "del", name)}
}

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
	if err := c.begin(); err != nil {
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
	start := e.reset(name)
	return d.from.chunks(ctx, e, func(part chunk) (bool, error) {
		c.advance(0, part.bytes())
		if start == nil && part.isZeros() {
			return true, nil
		}
		exists := redis.NewIntCmd(ctx, "exists", name)
		steps := []redis.Cmder{exists}
		for _, words := range append(start, part.add(name), command{"pexpire", name, partLifetime.Milliseconds()}) {
			steps = append(steps, redis.NewCmd(ctx, words...))
		}
		err := d.to.transact(ctx, steps...)
		if err == nil && start == nil && exists.Val() == 0 {
			err = errPartLost
		}
		start = nil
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
