package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/internal/info"
	"github.com/bitroll/bitroll/internal/phrase"
	"github.com/bitroll/bitroll/storage"
)

// exportCommands writes the commands that rebuild the chosen keys in Redis.
func exportCommands(ctx context.Context, from *store, opts *exportOptions, stdout, stderr io.Writer) error {
	databases, err := filledDatabases(ctx, from.client(0), opts.databases)
	if err != nil {
		return interrupted(ctx, err, "nothing was written")
	}
	e := &exporter{stderr: stderr, progress: newProgress(stderr, "exporting")}
	err = opts.write(ctx, stdout, func(to io.Writer) error {
		defer e.progress.finish()
		e.out = script{w: bufio.NewWriterSize(to, 1<<16)}
		return e.writeDatabases(ctx, from, databases, opts.match)
	})
	if err != nil {
		return err
	}
	e.summarize(from.folder == nil)
	if n := e.boards + e.tooLong + e.mixed; n > 0 {
		return incompleteError("the export has no exact copy of " + phrase.Plural(n, "key") + ", named above")
	}
	return nil
}

// filledDatabases lists the databases that have keys: all of them, if none is chosen.
func filledDatabases(ctx context.Context, client *redis.Client, chosen []int) ([]info.Database, error) {
	text, err := client.Info(ctx, "keyspace").Result()
	unwanted := func(db info.Database) bool { return len(chosen) > 0 && !slices.Contains(chosen, db.Number) }
	return slices.DeleteFunc(info.Parse(text).Databases, unwanted), err
}

// An exporter turns keys into commands, one database after another.
type exporter struct {
	out      script
	stderr   io.Writer
	progress *progress
	db       int
	client   *redis.Client // of db

	strings, sets   int64 // written
	boards, tooLong int64 // left out
	mixed           int64 // written, but changed meanwhile
}

func (e *exporter) writeDatabases(ctx context.Context, from *store, databases []info.Database, match string) error {
	var done, total int64
	for _, db := range databases {
		total += int64(db.Keys)
	}
	for _, db := range databases {
		e.db, e.client = db.Number, from.client(db.Number)
		e.out.use(db.Number)
		err := e.writeMatching(ctx, match, func(share float64) { e.progress.update(done+int64(share*float64(db.Keys)), total) })
		if err != nil {
			return err
		}
		_ = e.client.Close() // There may be more databases than a server takes clients.
		done += int64(db.Keys)
	}
	return e.out.w.Flush()
}

func (e *exporter) writeMatching(ctx context.Context, match string, reached func(share float64)) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	batches := make(chan *keyBatch, batchesAhead)
	go e.readAhead(ctx, match, batches)
	for b := range batches { // to the end even after a failure, so that no read outlives the store
		if err = cmp.Or(err, <-b.done); err == nil {
			reached(storage.ShareBefore(b.cursor))
			err = e.writeBatch(ctx, b)
		}
		if err != nil {
			stop()
		}
	}
	return err
}

// name reports a key that has no exact copy.
func (e *exporter) name(key, what string) {
	e.progress.finish()
	_, _ = fmt.Fprintf(e.stderr, "%q in database %d %s\n", key, e.db, what)
}

func (e *exporter) summarize(live bool) {
	say := func(when bool, format string, args ...any) {
		if when {
			_, _ = fmt.Fprintf(e.stderr, format+"\n", args...)
		}
	}
	say(true, "exported %s (strings and bitmaps: %s, sets: %s); load them with: redis-cli --pipe < FILE",
		phrase.Plural(e.strings+e.sets, "key"), phrase.Count(e.strings), phrase.Count(e.sets))
	say(e.out.selected >= usualDatabases, "load them only into a server with at least %d databases; with fewer, SELECT fails and keys land in the wrong one",
		e.out.selected+1)
	say(live, "the server was running, so this is a copy of one moment only if nothing wrote to it meanwhile")
	say(e.mixed > 0, "keys that kept changing: %d; stop the writers, or export a restored backup", e.mixed)
	say(e.boards > 0, "boards left out: %d; write each with: bitroll export board.csv --board KEY --db N", e.boards)
	say(e.tooLong > 0, "bitmaps left out: %d; write each as a Roaring file with: redis-cli -n N --raw -D '' BITMAP.EXPORT KEY 64 > bitmap.bin", e.tooLong)
}
