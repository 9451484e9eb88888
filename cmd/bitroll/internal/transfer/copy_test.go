package transfer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/internal/info"
	"github.com/bitroll/bitroll/server/servertest"
)

var testNow = time.Date(2024, 10, 5, 12, 0, 0, 0, time.UTC)

// rig is a Bitroll that stands in for Redis, and a destination.
type rig struct {
	t        *testing.T
	from, to *servertest.Server
	options  Options
	// atStage runs when a stage begins, and atStep whenever it shows progress.
	atStage, atStep func(stage string)
}

func newRig(t *testing.T, source ...string) *rig {
	r := &rig{t: t, from: servertest.Start(t, testNow), to: servertest.Start(t, testNow), atStage: func(string) {}, atStep: func(string) {}}
	r.options.Progress = func(stage string) Meter {
		r.atStage(stage)
		return Meter{Show: func(_, _, _ int64) { r.atStep(stage) }, Finish: func() {}}
	}
	r.do(r.from, source...)
	return r
}

func splitCommand(line string) (command []any) {
	for word := range strings.FieldsSeq(line) {
		command = append(command, word)
	}
	return command
}

func (r *rig) do(s *servertest.Server, lines ...string) {
	r.t.Helper()
	for _, line := range lines {
		if err := s.Do(splitCommand(line)...).Err(); err != nil {
			r.t.Errorf("%s: %v", line, err)
		}
	}
}

// expect takes commands for the destination, each followed by its reply.
func (r *rig) expect(pairs ...string) {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got, err := r.to.Do(splitCommand(pairs[i])...).Text(); got != pairs[i+1] {
			r.t.Errorf("%s = %q, %v; want %q", pairs[i], got, err, pairs[i+1])
		}
	}
}

func (r *rig) connect(s *servertest.Server) Connect {
	return func(db int) *redis.Client {
		client := redis.NewClient(&redis.Options{Dialer: s.Dial, DB: db, Protocol: 2, ReadTimeout: -1})
		r.t.Cleanup(func() { client.Close() })
		return client
	}
}

func (r *rig) source() Source {
	source, err := Examine(r.t.Context(), r.connect(r.from))
	if err != nil {
		r.t.Fatal(err)
	}
	return source
}

func (r *rig) copy(policy Policy, outcome error, want ...string) {
	r.t.Helper()
	report, err := Copy(r.t.Context(), r.source(), r.connect(r.to), r.options, policy)
	r.judge(report, err, outcome, want)
}

func (r *rig) judge(report *Report, err, outcome error, want []string) {
	r.t.Helper()
	if report == nil || !errors.Is(err, outcome) {
		r.t.Fatalf("the outcome is %v, want %v\n%v", err, outcome, report)
	}
	for _, line := range want {
		if text := fmt.Sprint(report, err); !strings.Contains(text, line) {
			r.t.Errorf("no %q in:\n%s", line, text)
		}
	}
}

func TestCopyLeavesOtherDataUnlessTold(t *testing.T) {
	r := newRig(t, "SET new 1", "SET value 1", "SET expiry 1", "SADD members a b", "SET type 1", "SETBIT large 9000000 1")
	r.do(r.to, "SET value 2", "SET expiry 1 EX 100", "SADD members a c", "SADD type 1", "SETBIT large 9000001 1", "SET own 1")
	r.copy(Policy{Exclusive: true}, ErrIncomplete, "copied: 1 new key", "NOT copied: 5 keys", "kept: 1 key", "add --replace")
	r.expect("GET new", "1", "GET value", "2", "TTL expiry", "100", "SISMEMBER members c", "1", "TYPE type", "set", "BITPOS large 1", "9000001")

	r.options.DryRun = true
	r.copy(Policy{Replace: true, Prune: true}, nil, "would replace: 5 keys", "would delete: 1 key")
	r.expect("GET value", "2", "GET own", "1", "BITPOS large 1", "9000001")

	r.options.DryRun = false
	r.copy(Policy{Replace: true}, nil, "replaced: 5 keys", "verified: 5 strings and 1 set")
	r.expect("GET value", "1", "TTL expiry", "-1", "SISMEMBER members c", "0", "GET type", "1", "BITCOUNT large", "1", "BITPOS large 1", "9000000", "GET own", "1")
	r.copy(Policy{Prune: true}, nil, "copied: 0 new keys", "deleted: 1 key")
	r.expect("DBSIZE", "6")
}

func TestCopyNeverTouchesABoard(t *testing.T) {
	r := newRig(t, "SET daily 1", "CHECKIN.SIGN theirs 7", "SETBIT far 4294967296 1")
	r.do(r.to, "CHECKIN.SIGN daily 7", "CHECKIN.SIGN ours 7")
	r.copy(Policy{Replace: true, Prune: true}, ErrIncomplete, "RENAME it", "skipped: 1 key (checkin)", "skipped: 1 key (bitmap over 512 MB)")
	r.expect("CHECKIN.COUNT daily 7", "1", "CHECKIN.COUNT ours 7", "1", "DBSIZE", "2")
}

func TestCopyCatchesUpInADatabaseOfItsOwn(t *testing.T) {
	r := newRig(t, "SET changed 1", "SET gone 1", "SADD members a")
	r.atStage = func(stage string) {
		if stage == "verifying" {
			r.do(r.from, "SET changed 2", "DEL gone", "SET late 1", "SADD members b")
		}
	}
	r.copy(Policy{Exclusive: true}, nil, "copied again: 2 keys", "deleted: 1 key", "verified: 2 strings and 1 set")
	r.expect("GET changed", "2", "EXISTS gone", "0", "GET late", "1", "SCARD members", "2")
}

func TestCopySparesWhatClientsWriteMeanwhile(t *testing.T) {
	r := newRig(t, "SET before 1", "SET after 1", "SET brief 1 EX 100", "SADD members a", "SETBIT large 9000000 1", "SET plain 1")
	r.atStage = func(stage string) {
		if stage == "copying" {
			r.do(r.to, "SET before mine", "SET brief mine", "SET members mine", "SET large mine", "SET own mine")
		} else {
			r.do(r.to, "SET after mine")
		}
	}
	r.copy(Policy{}, ErrIncomplete, "NOT copied: 5 keys")
	for _, key := range []string{"before", "after", "brief", "members", "large", "own"} {
		r.expect("GET "+key, "mine")
	}
	r.expect("GET plain", "1", "DBSIZE", "7")
}

func TestCopyDoesNotVerifyASourceThatNeverRests(t *testing.T) {
	r := newRig(t)
	r.do(r.from, "INCR visits")
	r.atStage = func(string) { r.do(r.from, "INCR visits") }
	r.copy(Policy{Exclusive: true}, ErrIncomplete, "NOT verified", "stop its writers")
}

func TestCopyGoesOnAfterAnInterruption(t *testing.T) {
	r := newRig(t, fmt.Sprintf("BITMAP.FILL large 0 %d 1", 8*3*chunkBytes-1), "SET small 1")
	r.do(r.to, "SET "+partPrefix+"killed half")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	steps := 0
	r.atStep = func(string) {
		if steps++; steps == 2 { // between two chunks
			stop()
		}
	}
	if _, err := Copy(ctx, r.source(), r.connect(r.to), r.options, Policy{}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the outcome is %v", err)
	}
	r.expect("DBSIZE", "0")
	r.copy(Policy{}, nil, "verified: 2 strings")
	r.expect("BITCOUNT large", fmt.Sprint(8*3*chunkBytes), "TTL large", "-1", "DBSIZE", "2")
}

func TestCopyKeepsTheRemainingTimeWhenClocksDiffer(t *testing.T) {
	r := newRig(t, "SET brief 1 EX 600")
	r.to.Advance(time.Hour)
	r.copy(Policy{}, nil, "clocks differ")
	if left, err := r.to.Do("TTL", "brief").Int(); left < 590 || left > 610 {
		t.Errorf("TTL = %d, %v", left, err)
	}
}

func TestUnsuitableSources(t *testing.T) {
	for reply, want := range map[string]string{
		"# Cluster\r\ncluster_enabled:1\r\n": "cluster node", "redis_mode:sentinel\r\n": "Sentinel",
		"server_mode:sentinel\r\n": "Sentinel", "role:slave\r\nmaster_link_status:down\r\n": "import from the primary",
	} {
		if err := suitable(info.Parse(reply)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", reply, err)
		}
	}
}

func TestImportRecordsHowFarItHasCome(t *testing.T) {
	r := newRig(t, "SET a 1")
	expect := func(when, want string) {
		t.Helper()
		text, _ := r.to.Do("INFO", "persistence").Text()
		if got := info.Parse(text).Fields["import_state"]; got != want {
			t.Errorf("%s, the state is %q; want %q", when, got, want)
		}
	}
	r.options.DryRun = true
	r.copy(Policy{}, nil)
	expect("after a dry run", "none")

	r.options.DryRun = false
	r.atStage = func(stage string) {
		if stage == "verifying" {
			expect("after the first pass", "unfinished")
		}
	}
	r.copy(Policy{}, nil)
	expect("at the end", "finished")

	r.do(r.to, "SET b 1")
	r.copy(Policy{}, nil)
	expect("after a client's write, and an import with nothing to do", "written_since")
}
