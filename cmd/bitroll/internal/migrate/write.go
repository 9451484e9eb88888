package migrate

import (
	"context"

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
			atomic = append(append(atomic, put(ctx, name, p.from.whole())), publish(ctx, name, p)...)
		}
	}
	if err := s.send(ctx, singles...); err != nil {
		return err
	}
	return s.transact(ctx, atomic...)
}

func setString(ctx context.Context, p *pair) redis.Cmder {
	args := append(make([]any, 0, 6), "set", p.from.key, p.from.text)
	if p.from.deadline != 0 {
		args = append(args, "pxat", p.from.deadline)
	}
	if p.to.kind == kindNone {
		args = append(args, "nx")
	}
	return redis.NewBoolCmd(ctx, args...)
}

// publish makes the steps of a transaction that moves the value under name to its key.
func publish(ctx context.Context, name string, p *pair) []redis.Cmder {
	lifetime := redis.NewBoolCmd(ctx, "persist", name)
	if p.from.deadline != 0 {
		lifetime = redis.NewBoolCmd(ctx, "pexpireat", name, p.from.deadline)
	}
	verb := "rename"
	if p.to.kind == kindNone {
		verb = "renamenx"
	}
	return []redis.Cmder{lifetime, redis.NewBoolCmd(ctx, verb, name, p.from.key), redis.NewIntCmd(ctx, "del", name)}
}
