package transfer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/value"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/internal/phrase"
)

const maxExamples = 5

// topic is something that the report has to say of some keys.
type topic struct {
	order      int
	done, plan string // what became of them, and what would in a dry run
	why        string
	weight
}

type weight int

const (
	remark   weight = iota // counted anew by each pass
	omission               // a remark that makes the job incomplete
	event                  // adds up over the passes
)

var (
	readAs       = topic{0, "", "would read", "check the user and the dates", remark}
	replaced     = topic{1, "replaced", "would replace", "had another value or expiry in Bitroll", event}
	copiedAgain  = topic{2, "copied again", "", "changed during the import", event}
	deleted      = topic{3, "deleted", "would delete", "no such key in the source", event}
	keptBoard    = topic{5, "NOT copied", "would NOT copy", "Bitroll has a board of that name", omission}
	keptValue    = topic{6, "NOT copied", "would NOT copy", "another value or expiry in Bitroll, which --replace overwrites", omission}
	onlyHere     = topic{7, "kept", "would keep", "only in Bitroll, where --prune deletes them", event}
	shadowed     = topic{8, "kept", "would keep", "a skipped type in the source but not in Bitroll, where --prune deletes them", remark}
	outsideMonth = topic{9, "NOT folded", "would NOT fold", "these bits lie outside the month; is --day-one-bit right?", omission}
	inFuture     = topic{10, "NOT folded", "would NOT fold", "these bits are days after the board's today", omission}
	misfit       = topic{11, "skipped", "would skip", "the name does not fit the template", omission}
	notString    = topic{12, "skipped", "would skip", "not a string", omission}
)

func skipped(k kind) topic {
	name := strconv.Quote(string(k)) // a module names its own type
	return topic{4, "skipped", "would skip", name[1 : len(name)-1], omission}
}

// Report says what a job did.
type Report struct {
	dryRun, folding, verified bool
	shift                     time.Duration
	list                      io.Writer
	unread                    int64 // keys that do not match
	match                     string

	added  atomic.Int64 // keys or check-ins that the destination lacked
	totals *totals

	mu       sync.Mutex
	pass     int
	findings map[topic]*finding
}

// totals describe the latest pass.
type totals struct {
	keys                  census
	expiring, checkIns    atomic.Int64
	sourceBytes, ownBytes atomic.Int64
}

type finding struct {
	keys     int64
	examples []string
}

func (r *Report) startPass(pass int) {
	r.pass, r.totals = pass, new(totals)
	maps.DeleteFunc(r.findings, func(t topic, _ *finding) bool { return t.weight != event })
}

func (r *Report) leftOut() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(r.findings)), func(t topic) bool { return t.weight == omission })
}

func (r *Report) count(t topic) int64 {
	if f := r.findings[t]; f != nil {
		return f.keys
	}
	return 0
}

func (r *Report) note(t topic, s *side, key, detail string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f := r.findings[t]
	if f == nil {
		f = new(finding)
		r.findings[t] = f
	}
	f.keys++
	listed := r.list != nil && (r.pass == 1 || t.weight == event)
	if !listed && len(f.examples) == maxExamples {
		return
	}
	example := s.name(key)
	if detail != "" {
		example += ": " + detail
	}
	if len(f.examples) < maxExamples {
		f.examples = append(f.examples, example)
	}
	if listed {
		_, _ = fmt.Fprintf(r.list, "%s %s (%s)\n", r.tense(t.done, t.plan), example, t.why)
	}
}

func (r *Report) tense(done, plan string) string {
	if r.dryRun {
		return plan
	}
	return done
}

func (r *Report) String() string {
	lines := r.summary()
	if r.shift != 0 && r.totals.expiring.Load() > 0 {
		lines = append(lines, fmt.Sprintf("clocks differ: deadlines move by %v, so that each key keeps its remaining time", r.shift.Round(time.Millisecond)))
	}
	byOrder := func(a, b topic) int { return cmp.Or(a.order-b.order, strings.Compare(a.why, b.why)) }
	for _, t := range slices.SortedFunc(maps.Keys(r.findings), byOrder) {
		f := r.findings[t]
		lines = append(lines, fmt.Sprintf("%s: %s (%s)", r.tense(t.done, t.plan), phrase.Plural(f.keys, "key"), t.why))
		for _, example := range slices.Sorted(slices.Values(f.examples)) {
			lines = append(lines, "  "+example)
		}
		if more := f.keys - int64(len(f.examples)); more > 0 && r.list == nil {
			lines = append(lines, fmt.Sprintf("  and %d more, which --list names", more))
		} else if more > 0 {
			lines = append(lines, fmt.Sprintf("  and %d more", more))
		}
	}
	if r.unread > 0 {
		lines = append(lines, fmt.Sprintf("not read: %s (no match for %q; --match '*' names them)", phrase.Plural(r.unread, "key"), r.match))
	}
	if r.dryRun {
		lines = append(lines, "dry run: nothing was changed")
	}
	return strings.Join(lines, "\n") + "\n"
}

func (r *Report) summary() []string {
	t := r.totals
	content := fmt.Sprintf("%s, %s with a TTL", &t.keys, phrase.Count(t.expiring.Load()))
	action := r.tense("copied: ", "would copy: ") + phrase.Plural(r.added.Load(), "new key")
	if r.folding {
		content = phrase.Plural(t.checkIns.Load(), "check-in") + " from " + phrase.Plural(t.keys.total(), "monthly key")
		action = "folded: " + phrase.Plural(r.added.Load(), "new check-in")
	}
	source, own := t.sourceBytes.Load(), t.ownBytes.Load()
	switch {
	case r.dryRun && r.folding:
		return []string{"would fold: " + content, "memory: about " + phrase.Size(source) + " in the source"}
	case r.dryRun:
		return []string{"found: " + content, action, "memory: about " + phrase.Size(source) + " in the source"}
	case !r.verified:
		return []string{action, "NOT verified"}
	}
	change := phrase.Size(source-own) + " saved"
	if own > source {
		change = phrase.Size(own-source) + " more"
	}
	return []string{action, "verified: " + content,
		fmt.Sprintf("memory: about %s in the source and %s in Bitroll; %s", phrase.Size(source), phrase.Size(own), change)}
}

// A few samples stand for all of a batch's values under sampledBytes, because
// weighing each would take as long as copying it.
const samples, sampledBytes = 32, 2 << 10

// weigh adds to total the memory that keys take.
func (s *side) weigh(ctx context.Context, total *atomic.Int64, short, others []string) error {
	sample := short[:min(samples, len(short))]
	replies, err := ask(ctx, s, append(slices.Clip(others), sample...), func(key string) *redis.IntCmd {
		return redis.NewIntCmd(ctx, "memory", "usage", key)
	})
	for i, reply := range replies {
		if i < len(others) {
			total.Add(reply.Val())
		} else {
			total.Add(reply.Val() * int64(len(short)) / int64(len(sample)))
		}
	}
	return err
}

// A census counts keys by their type.
type census [value.Kinds]atomic.Int64

func (c *census) of(k kind) *atomic.Int64 { return &c[types.Named(string(k)).Kind] }

func (c *census) total() (keys int64) {
	for i := range c {
		keys += c[i].Load()
	}
	return keys
}

// String names the types that have a key, and strings in any case.
func (c *census) String() string {
	var parts []string
	for _, t := range types.All {
		if n := c[t.Kind].Load(); n > 0 || t.Kind == value.String {
			parts = append(parts, phrase.Plural(n, t.Noun))
		}
	}
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
	return parts[0]
}
