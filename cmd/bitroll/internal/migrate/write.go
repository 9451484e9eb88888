package migrate

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// write stores loaded values, each together with its deadline. It returns the
// keys that it refused to overwrite because they have appeared since it looked.
func (s *side) write(ctx context.Context, pairs []*pair) (refused []string, err error) {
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
			return nil, err
		} else if !all.Val() {
			others = append(others, plain...)
		}
	}
	return s.writeEach(ctx, others)
}

func (s *side) writeEach(ctx context.Context, pairs []*pair) (refused []string, err error) {
	var singles, atomic []redis.Cmder
	written, name := make([]*redis.BoolCmd, len(pairs)), newPartName()
	for i, p := range pairs {
		if p.from.kind == kindString {
			written[i] = setString(ctx, p)
			singles = append(singles, written[i])
			continue
		}
		steps, rename := publish(ctx, name, p)
		atomic, written[i] = append(append(atomic, put(ctx, name, p.from.whole())), steps...), rename
	}
	if err := s.send(ctx, singles...); err != nil {
		return nil, err
	}
	if err := s.transact(ctx, atomic...); err != nil {
		return nil, err
	}
	for i, p := range pairs {
		if !written[i].Val() {
			refused = append(refused, p.from.key)
		}
	}
	return refused, nil
}

func setString(ctx context.Context, p *pair) *redis.BoolCmd {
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
func publish(ctx context.Context, name string, p *pair) (steps []redis.Cmder, rename *redis.BoolCmd) {
	lifetime := redis.NewBoolCmd(ctx, "persist", name)
	if p.from.deadline != 0 {
		lifetime = redis.NewBoolCmd(ctx, "pexpireat", name, p.from.deadline)
	}
	verb := "rename"
	if p.to.kind == kindNone {
		verb = "renamenx"
	}
	rename = redis.NewBoolCmd(ctx, verb, name, p.from.key)
	return []redis.Cmder{lifetime, rename, redis.NewIntCmd(ctx, "del", name)}, rename
}
