package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"
)

const (
	// groupBytes bounds the values that one worker holds.
	groupBytes = 4 << 20
	// Deadlines this many milliseconds apart are the same: a clock's offset is
	// measured anew by each run.
	deadlineSlack = 1000
)

// Policy says what may happen to the keys that the destination had before.
// A board is never replaced or deleted.
type Policy struct {
	Replace bool // overwrite those that differ from the source's
	Prune   bool // delete those that the source lacks
	// Exclusive promises that nobody else writes to the destination. In a database
	// that was empty every key is then the import's own, to replace or delete.
	Exclusive bool
}

type copier struct {
	*job
	Policy
}

func (c *copier) owns(d database) bool { return c.Exclusive && d.to.keys == 0 }

// prunesFromNothing reports whether an empty source would empty the destination.
// That is a sign of a wrong port, or of a source that restarted without its data.
func (c *copier) prunesFromNothing() bool {
	var theirs, ours int64
	for _, d := range c.databases {
		theirs, ours = theirs+d.from.keys, ours+d.to.keys
	}
	return c.Prune && theirs == 0 && ours > 0
}

// pair is one key on both sides.
type pair struct {
	from, to *entry
	same     bool
}

// Copy brings over the keys of every type that Redis and Bitroll share. If the job ran to its end there is a
// report, even beside an error.
func Copy(ctx context.Context, source Source, destination Connect, options Options, policy Policy) (*Report, error) {
	j, err := newJob(ctx, source, destination, options)
	if err != nil {
		return nil, err
	}
	c := &copier{job: j, Policy: policy}
	if c.prunesFromNothing() {
		return nil, errors.New("the source has no keys in the chosen databases, so --prune would only delete; check the URL and --db, or use FLUSHDB to empty Bitroll")
	}
	for _, d := range c.databases {
		if err := c.removeParts(ctx, d); err != nil {
			return nil, err
		}
	}
	err = c.repeat(ctx, "copying", func(ctx context.Context, d database) error {
		return c.walk(ctx, d.from, func(ctx context.Context, keys []string) error { return c.copyBatch(ctx, d, keys) })
	})
	if err != nil {
		return nil, err
	}
	matched := c.done.Load()
	if err := c.findStrays(ctx); err != nil {
		return nil, err
	}
	if matched == 0 && c.Match != "" && c.report.count(deleted) == 0 {
		return nil, fmt.Errorf("no key in the source matches %q", c.Match)
	}
	return c.report, c.conclude(" with --replace --prune")
}

func (c *copier) copyBatch(ctx context.Context, d database, keys []string) error {
	pairs, err := c.pairUp(ctx, d, keys)
	if err != nil {
		return err
	}
	var group []*pair
	var held int64
	for _, p := range pairs {
		if p.from.large() {
			err = c.copyLarge(ctx, d, p)
		} else if group, held = append(group, p), held+p.from.bytes; held > groupBytes {
			err = c.copyGroup(ctx, d, group)
			group, held = nil, 0
		}
		if err != nil {
			return err
		}
	}
	if err := c.copyGroup(ctx, d, group); err != nil {
		return err
	}
	return c.account(ctx, d, pairs)
}

// pairUp returns the keys that can be copied, and reports the others.
func (c *copier) pairUp(ctx context.Context, d database, keys []string) ([]*pair, error) {
	keys = slices.DeleteFunc(keys, func(key string) bool {
		if len(key) > maxKeyBytes {
			c.report.note(skipped(kindLongKey), d.from, key, "")
		}
		return len(key) > maxKeyBytes
	})
	if len(keys) == 0 {
		return nil, nil
	}
	from, err := d.from.inspect(ctx, keys)
	if err != nil {
		return nil, err
	}
	to, err := c.inspectDestination(ctx, d, keys)
	if err != nil {
		return nil, err
	}
	pairs, now := make([]*pair, 0, len(keys)), d.to.now()
	var stale []*entry
	for i := range from {
		e := &from[i]
		if e.tooLong() {
			e.kind = kindLongBitmap
		} else if found, err := d.from.hasLifetimes(ctx, *e); err != nil {
			return nil, err
		} else if found {
			e.kind = kindLifetimes
		}
		switch {
		case e.kind == kindNone || e.deadline != 0 && e.deadline <= now:
		case e.copyable():
			pairs = append(pairs, &pair{from: e, to: &to[i]})
		default:
			c.report.note(skipped(e.kind), d.from, e.key, "")
			stale = append(stale, &to[i])
		}
	}
	if err := c.dropStrays(ctx, d, stale, shadowed); err != nil {
		return nil, err
	}
	return pairs, d.from.weighElements(ctx, sources(pairs))
}

// inspectDestination asks nothing in the first pass over a database that was empty.
// A key that a client has made since is safe, because a key that is believed
// missing is written only if it still is.
func (c *copier) inspectDestination(ctx context.Context, d database, keys []string) ([]entry, error) {
	if c.pass > 1 || d.to.keys > 0 {
		return d.to.inspect(ctx, keys)
	}
	entries := make([]entry, len(keys))
	for i, key := range keys {
		entries[i] = entry{key: key, kind: kindNone}
	}
	return entries, nil
}

func sources(pairs []*pair) []*entry {
	entries := make([]*entry, len(pairs))
	for i, p := range pairs {
		entries[i] = p.from
	}
	return entries
}

func (c *copier) copyGroup(ctx context.Context, d database, group []*pair) error {
	if err := d.from.load(ctx, sources(group)); err != nil {
		return err
	}
	loaded := filter(group, func(p *pair) bool { return p.from.loaded })
	c.unmatched.Add(int64(len(group) - len(loaded)))
	if err := d.to.compare(ctx, loaded); err != nil {
		return err
	}
	wanted := filter(loaded, func(p *pair) bool { return c.decide(d, p) })
	if len(wanted) > 0 {
		if err := c.begin(); err != nil {
			return err
		}
	}
	err := d.to.write(ctx, wanted)
	for _, p := range group {
		p.from.text, p.from.elements = "", elements{} // The batch may hold many groups.
	}
	return err
}

// alike compares all but the values.
func (p *pair) alike() bool {
	a, b := p.from, p.to
	return a.kind == b.kind && a.size == b.size &&
		(a.deadline == 0) == (b.deadline == 0) && max(a.deadline-b.deadline, b.deadline-a.deadline) <= deadlineSlack
}

// compare marks the pairs whose loaded source this side has too.
func (s *side) compare(ctx context.Context, pairs []*pair) error {
	var open []*pair
	for _, p := range pairs {
		if p.alike() && p.to.loaded {
			p.same = p.from.text == p.to.text
		} else if p.alike() {
			open = append(open, p)
		}
	}
	replies, err := ask(ctx, s, open, func(p *pair) redis.Cmder { return askFor(ctx, p.from.key, p.from.whole()) })
	for i, p := range open {
		p.same = holds(replies[i], p.from.whole())
	}
	return err
}

// askFor makes a command that checks whether key has the chunk. holds reads its reply.
func askFor(ctx context.Context, key string, c chunk) redis.Cmder {
	if c.of != nil {
		return c.ask(ctx, key)
	}
	return redis.NewStringCmd(ctx, "getrange", key, c.offset, c.offset+int64(len(c.text))-1)
}

func holds(reply redis.Cmder, c chunk) bool {
	if found, ok := reply.(*redis.SliceCmd); ok {
		return c.heldBy(found)
	}
	return reply.Err() == nil && reply.(*redis.StringCmd).Val() == c.text
}

// decide reports what becomes of a compared key, and returns whether to write it.
func (c *copier) decide(d database, p *pair) bool {
	key := p.from.key
	switch {
	case p.same:
		return false
	case p.to.kind == kindBoard:
		c.report.note(keptBoard, d.to, key, "")
		return false
	case p.to.kind != kindNone && !c.Replace && !c.owns(d):
		c.report.note(keptValue, d.to, key, "")
		return false
	case p.to.kind == kindNone:
		c.report.added.Add(1)
	case c.pass > 1:
		c.report.note(copiedAgain, d.to, key, "")
	default:
		c.report.note(replaced, d.to, key, "")
	}
	c.unmatched.Add(1)
	return !c.DryRun
}

// account adds the keys that are the same on both sides to the report's totals.
// A dry run adds all of them.
func (c *copier) account(ctx context.Context, d database, pairs []*pair) error {
	entries := sources(filter(pairs, func(p *pair) bool { return p.same || c.DryRun }))
	var short, others []string
	var expiring int64
	totals := c.report.totals
	for _, e := range entries {
		totals.keys.of(e.kind).Add(1)
		if e.deadline != 0 {
			expiring++
		}
		if e.bytes < sampledBytes {
			short = append(short, e.key)
		} else {
			others = append(others, e.key)
		}
	}
	totals.expiring.Add(expiring)
	if err := d.from.weigh(ctx, &totals.sourceBytes, short, others); err != nil || c.DryRun {
		return err
	}
	return d.to.weigh(ctx, &totals.ownBytes, short, others)
}
