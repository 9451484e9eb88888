package boardcsv

import (
	"context"
	"fmt"
	"io"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
)

// loadWords is about how many words of commands share a round trip.
const loadWords = 1 << 16

// historyLoader sends histories in pipelines, one after the other so that users
// join in the file's order.
type historyLoader struct {
	pipe     redis.Pipeliner
	board    any
	dates    dateWords
	words    []any // of the queued commands
	progress *cli.Progress

	queued, loaded, rows int64 // days
	added                int64
}

// Load adds the rows of a spool to a board, and returns how many were new.
func Load(ctx context.Context, client *redis.Client, board string, spool *Spool, rows int64, stderr io.Writer) (added int64, err error) {
	l := historyLoader{
		pipe: client.Pipeline(), board: board,
		progress: cli.NewProgress(stderr, "loading"), rows: rows,
	}
	defer l.progress.Finish()
	if err = spool.Drain(func(h History) error { return l.add(ctx, h) }); err == nil {
		err = l.flush(ctx)
	}
	if err != nil {
		outcome := fmt.Sprintf("the load is incomplete, with at least %d of %d rows in the board; "+
			"run the same command again to finish it", l.loaded, rows)
		err = cli.Interrupted(ctx, fmt.Errorf("%w; %s", err, outcome), outcome)
	}
	return l.added, err
}

func (l *historyLoader) add(ctx context.Context, h History) error {
	start := len(l.words)
	l.words = l.dates.Append(append(l.words, "CHECKIN.LOAD", l.board, h.User), h.Signed)
	if len(h.MadeUp) > 0 {
		l.words = l.dates.Append(append(l.words, "MADEUP"), h.MadeUp)
	}
	_ = l.pipe.Process(ctx, redis.NewIntCmd(ctx, l.words[start:]...)) // Exec reports it.
	if l.queued += int64(len(h.Signed) + len(h.MadeUp)); len(l.words) < loadWords {
		return nil
	}
	return l.flush(ctx)
}

func (l *historyLoader) flush(ctx context.Context) error {
	replies, err := l.pipe.Exec(ctx)
	if err != nil {
		return err
	}
	for _, reply := range replies {
		l.added += reply.(*redis.IntCmd).Val()
	}
	l.loaded, l.words = l.queued, l.words[:0]
	l.progress.Update(l.loaded, l.rows)
	return nil
}
