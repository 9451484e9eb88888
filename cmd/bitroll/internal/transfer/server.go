package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/internal/info"
)

// Clocks that differ by less than sameClock are taken to agree, so that
// deadlines stay the same to the millisecond.
const sameClock = 250 * time.Millisecond

// Connect returns a client of one database. The caller closes it after the job.
type Connect func(db int) *redis.Client

// server is what a job knows of either end.
type server struct {
	role     string // names it in errors; empty if a job has only one server
	connect  Connect
	info     info.Reply
	ahead    time.Duration // how far its clock is ahead of this machine's
	doubt    time.Duration // how wrong that may be
	shift    time.Duration // turns its deadlines into the destination's
	onlyPTTL bool          // Redis before 7 has no PEXPIRETIME
}

// Source is a server that has answered and can be imported from.
type Source struct{ server *server }

// Examine logs in to the source. It is a step of its own so that no folder need
// be created for an import that cannot start.
func Examine(ctx context.Context, connect Connect) (Source, error) {
	s, err := examine(ctx, "the source", connect)
	return Source{s}, err
}

// Databases returns how many databases a destination needs for the chosen ones,
// or if none is chosen, for all that have keys.
func (s Source) Databases(chosen []int) int {
	if len(chosen) == 0 {
		chosen = append(s.server.info.Numbers(), 0)
	}
	return slices.Max(chosen) + 1
}

func examine(ctx context.Context, role string, connect Connect) (*server, error) {
	s := &server{role: role, connect: connect}
	client := connect(0)
	text, err := client.Info(ctx).Result()
	if err != nil {
		return nil, s.blame(err)
	}
	s.info = info.Parse(text)
	if err := suitable(s.info); err != nil {
		return nil, fmt.Errorf("%s %w", role, err)
	}
	major, _, _ := strings.Cut(s.info.Fields["redis_version"], ".")
	version, _ := strconv.Atoi(major)
	s.onlyPTTL = version < 7
	return s, s.readClock(ctx, client)
}

// readClock keeps the quickest of a few readings, which is the most exact.
func (s *server) readClock(ctx context.Context, client *redis.Client) error {
	for i := range 3 {
		asked := time.Now()
		shown, err := client.Time(ctx).Result()
		if err != nil {
			return s.blame(err)
		}
		if half := time.Since(asked) / 2; i == 0 || half < s.doubt {
			s.ahead, s.doubt = shown.Sub(asked.Add(half)), half
		}
	}
	return nil
}

// now is the server's clock, in Unix milliseconds.
func (s *server) now() int64 { return time.Now().Add(s.ahead).UnixMilli() }

func (s *server) blame(err error) error {
	if err == nil || s.role == "" {
		return err
	}
	return fmt.Errorf("%s: %w", s.role, err)
}

func suitable(reply info.Reply) error {
	switch i := reply.Fields; {
	case i["cluster_enabled"] == "1":
		return errors.New("is a cluster node, which holds only part of the data; import needs a standalone server")
	case i["redis_mode"] == "sentinel" || i["server_mode"] == "sentinel":
		return errors.New("is a Sentinel, which holds no data; give the address of the primary that it watches")
	case i["master_link_status"] == "down":
		return errors.New("is a replica that is out of touch with its primary, so its data may be old or missing; import from the primary")
	}
	return nil
}

// newJob checks all that it can before anything is written.
func newJob(ctx context.Context, source Source, destination Connect, options Options) (*job, error) {
	from := source.server
	to, err := examine(ctx, "the destination", destination)
	switch {
	case err != nil:
		return nil, err
	case from.info.Fields["run_id"] == to.info.Fields["run_id"]:
		return nil, errors.New("the source and the destination are the same server; the URL names Redis, and --port or --dir names Bitroll")
	}
	if skew := to.ahead - from.ahead; skew.Abs() > sameClock+from.doubt+to.doubt {
		from.shift = skew
	}
	j := &job{Options: options, report: &Report{dryRun: options.DryRun, list: options.List, shift: from.shift, findings: map[topic]*finding{}}}
	tell := func(step string) error { return to.blame(destination(0).Do(ctx, "import", step).Err()) }
	j.begin, j.end = sync.OnceValue(func() error { return tell("begin") }), func() error { return tell("end") }
	numbers := slices.Clone(options.Databases)
	if len(numbers) == 0 {
		numbers = append(from.info.Numbers(), to.info.Numbers()...)
	}
	slices.Sort(numbers)
	for _, db := range slices.Compact(numbers) {
		var d database
		if d.from, err = from.open(ctx, db); errors.Is(err, errNoDatabase) && len(options.Databases) == 0 {
			continue // only the destination has it
		} else if err != nil {
			return nil, err
		}
		if d.to, err = to.open(ctx, db); errors.Is(err, errNoDatabase) {
			return nil, fmt.Errorf("%w; give Bitroll --databases %d, or choose others with --db", err, db+1)
		} else if err != nil {
			return nil, err
		}
		j.databases = append(j.databases, d)
	}
	return j, nil
}

var errNoDatabase = errors.New("has no database")

func (s *server) open(ctx context.Context, db int) (*side, error) {
	opened := &side{server: s, client: s.connect(db), db: db}
	var err error
	if opened.keys, err = opened.size(ctx); redis.HasErrorPrefix(err, "DB index is out of range") {
		return nil, fmt.Errorf("%s %w %d", s.role, errNoDatabase, db)
	}
	return opened, err
}
