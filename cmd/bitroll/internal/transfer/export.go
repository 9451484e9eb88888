package transfer

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/tidwall/redcon"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/internal/info"
	"github.com/bitroll/bitroll/internal/phrase"
	"github.com/bitroll/bitroll/storage"
)

// describedAtOnce bounds the first pages of large values that an export holds.
const describedAtOnce = 32

// A gap is enough zeros to pay for another command.
var gap = strings.Repeat("\x00", 128)

// An Export copies keys from a Bitroll into a file of commands. The first command
// for each key replaces it, so loading the file twice does no harm.
type Export struct {
	Source    Connect
	Databases []info.Database
	Match     string
	Stderr    io.Writer // gets the progress, and each key that has no exact copy

	progress *cli.Progress
	from     *side
	out      *bufio.Writer
	err      error // of the first write that failed
	selected int   // the file's last database, or -1

	written         census
	boards, tooLong int64 // left out
	mixed           int64 // written, but changed meanwhile
}

// Run writes the file.
func (x *Export) Run(ctx context.Context, to io.Writer) error {
	x.out, x.selected, x.progress = bufio.NewWriterSize(to, 1<<16), -1, cli.NewProgress(x.Stderr, "exporting")
	defer x.progress.Finish()
	var done, total int64
	for _, db := range x.Databases {
		total += int64(db.Keys)
	}
	for _, db := range x.Databases {
		x.from = &side{server: new(server), client: x.Source(db.Number), db: db.Number, keys: int64(db.Keys), exact: true}
		if err := x.writeDatabase(ctx, done, total); err != nil {
			return err
		}
		_ = x.from.client.Close() // There may be more databases than a server takes clients.
		done += x.from.keys
	}
	return x.out.Flush()
}

// writeDatabase reads batches side by side, and writes them in the order of the scan.
func (x *Export) writeDatabase(ctx context.Context, done, total int64) error {
	type batch struct {
		keys           []string
		cursor         uint64
		turn, nextTurn chan struct{}
	}
	return share(ctx, func(ctx context.Context, b batch) error {
		entries, others, err := x.from.readShort(ctx, b.keys)
		if err != nil {
			return err
		}
		select {
		case <-b.turn:
		case <-ctx.Done():
			return ctx.Err()
		}
		x.progress.Update(done+int64(storage.ShareBefore(b.cursor)*float64(x.from.keys)), total)
		if err = x.writeBatch(ctx, entries, others); err == nil {
			close(b.nextTurn)
		}
		return err
	}, func(ctx context.Context, batches chan<- batch) error {
		b := batch{nextTurn: make(chan struct{})}
		close(b.nextTurn)
		return x.from.scan(ctx, x.Match, func(keys []string, cursor uint64) {
			b = batch{keys, cursor, b.nextTurn, make(chan struct{})}
			batches <- b
		})
	})
}

func (x *Export) writeBatch(ctx context.Context, entries []entry, others []*entry) error {
	for i := range entries {
		if e := &entries[i]; e.loaded {
			if err := x.writeKey(ctx, e); err != nil {
				return err
			}
		}
	}
	for group := range slices.Chunk(others, describedAtOnce) {
		if err := x.from.describe(ctx, group); err != nil {
			return err
		}
		for _, e := range group {
			if err := x.writeKey(ctx, e); err != nil {
				return err
			}
			*e = entry{} // The batch may hold many groups.
		}
	}
	return nil
}

func (x *Export) writeKey(ctx context.Context, e *entry) error {
	var err error
	if e.needsMoreReads() {
		err = x.writeWatched(ctx, e)
	} else {
		err = x.writeValue(ctx, e)
	}
	switch {
	case err != nil:
		return err
	case e.kind == kindNone:
	case !e.copyable():
		x.boards++
		x.name(e.key, "is left out: Redis has no check-in boards")
	case e.tooLong():
		x.tooLong++
		x.name(e.key, "is left out: Redis has no bitmaps of more than 2^32 bits")
	default:
		x.written.of(e.kind).Add(1)
	}
	return x.err
}

// writeWatched starts over if the key changes between two reads. It does so only
// once, since a busy key may never rest.
func (x *Export) writeWatched(ctx context.Context, e *entry) error {
	write := func(watcher *redis.Tx) error {
		if err := x.from.describe(ctx, []*entry{e}); err != nil {
			return err
		}
		if err := x.writeValue(ctx, e); err != nil {
			return err
		}
		_, err := watcher.TxPipelined(ctx, func(tx redis.Pipeliner) error { return tx.Ping(ctx).Err() })
		return err
	}
	err := x.from.client.Watch(ctx, write, e.key)
	if errors.Is(err, redis.TxFailedErr) {
		x.write(command{"DEL", e.key})
		err = x.from.client.Watch(ctx, write, e.key)
	}
	if errors.Is(err, redis.TxFailedErr) {
		x.mixed++
		x.name(e.key, "kept changing, so its copy may mix old and new parts")
		return nil
	}
	return err
}

// writeValue writes nothing for a key that Redis cannot hold.
func (x *Export) writeValue(ctx context.Context, e *entry) error {
	switch {
	case !e.copyable() || e.tooLong():
		return nil
	case e.loaded && !strings.Contains(e.text, gap):
		x.write(e.set())
		return nil
	}
	x.write(e.reset(e.key)...)
	_, err := x.from.chunks(ctx, e, func(c chunk) (bool, error) {
		x.writeChunk(e.key, c)
		return true, x.err
	})
	if e.deadline != 0 {
		x.write(e.expire(e.key))
	}
	return err
}

// writeChunk leaves out the gaps in a text, and splits elements so that no command nears Redis's limit.
func (x *Export) writeChunk(key string, c chunk) {
	if c.bits != nil {
		x.write(c.add(key))
	}
	start, size := 0, 0
	for i, word := range c.words {
		if size += len(word); (i+1)%c.width() == 0 && (size >= pageBytes || i == len(c.words)-1) {
			x.write(elements{of: c.of, words: c.words[start : i+1]}.add(key))
			start, size = i+1, 0
		}
	}
	for rest := strings.TrimLeft(c.text, "\x00"); rest != ""; rest = strings.TrimLeft(rest, "\x00") {
		part := chunk{offset: c.offset + int64(len(c.text)-len(rest))}
		part.text, rest, _ = strings.Cut(rest, gap)
		x.write(part.add(key))
	}
}

func (x *Export) write(commands ...command) {
	if x.selected != x.from.db {
		x.selected = x.from.db
		x.write(command{"SELECT", x.selected})
	}
	for _, words := range commands {
		request := redcon.AppendArray(x.out.AvailableBuffer(), len(words))
		for _, word := range words {
			request = redcon.AppendAny(request, word)
		}
		_, x.err = x.out.Write(request) // After a failure, every write fails.
	}
}

// name reports a key that has no exact copy.
func (x *Export) name(key, what string) {
	x.progress.Finish()
	_, _ = fmt.Fprintf(x.Stderr, "%q in database %d %s\n", key, x.from.db, what)
}

// Summarize reports on a finished run, and returns an error if a key has no exact
// copy. live says that the source had other clients.
func (x *Export) Summarize(live bool) error {
	say := func(when bool, format string, args ...any) {
		if when {
			_, _ = fmt.Fprintf(x.Stderr, format+"\n", args...)
		}
	}
	say(true, "exported %s (%s); load them with: redis-cli --pipe < FILE", phrase.Plural(x.written.total(), "key"), &x.written)
	say(x.selected >= cli.UsualDatabases, "load them only into a server with at least %d databases; with fewer, SELECT fails and keys land in the wrong one",
		x.selected+1)
	say(live, "the server was running, so this is a copy of one moment only if nothing wrote to it meanwhile")
	say(x.mixed > 0, "keys that kept changing: %d; stop the writers, or export a restored backup", x.mixed)
	say(x.boards > 0, "boards left out: %d; write each with: bitroll export board.csv --board KEY --db N", x.boards)
	say(x.tooLong > 0, "bitmaps left out: %d; write each as a Roaring file with: redis-cli -n N --raw -D '' BITMAP.EXPORT KEY 64 > bitmap.bin", x.tooLong)
	if n := x.boards + x.tooLong + x.mixed; n > 0 {
		return cli.IncompleteError("the export has no exact copy of " + phrase.Plural(n, "key") + ", named above")
	}
	return nil
}
