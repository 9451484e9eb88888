package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/boardcsv"
	"github.com/bitroll/bitroll/internal/phrase"
)

// csvImport is one run of import on a file.
type csvImport struct {
	to     place
	file   string // - for standard input
	board  string
	db     int
	dryRun bool
	format boardcsv.Format

	store  *store // nil while there is no folder
	zone   *time.Location
	stderr io.Writer
}

func importCSV(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	job, err := parseCSVImport(args)
	if err != nil {
		return err
	}
	job.stderr = stderr
	report, err := job.run(ctx)
	if job.store != nil {
		err = errors.Join(err, job.store.close())
	}
	if err == nil {
		_, err = fmt.Fprintln(stdout, report)
	}
	return err
}

func parseCSVImport(args []string) (*csvImport, error) {
	job := new(csvImport)
	flags := newToolFlags("bitroll import checkins.csv --board daily")
	job.to.declare(flags)
	flags.StringVar(&job.board, "board", "", "")
	db := flags.Uint("db", 0, "")
	flags.BoolVar(&job.dryRun, "dry-run", false, "")
	flags.BoolVar(&job.format.Verbatim, "verbatim", false, "")
	flags.Var(&job.format.Columns, "columns", "")
	flags.Func("date-order", "", job.format.Dates.SetOrder)
	flags.Func("tz", "", job.format.Dates.SetZone)
	words, err := flags.parse(args)
	switch {
	case err != nil:
		return nil, err
	case len(words) != 1 || words[0] == "":
		return nil, flags.wrong("import takes one redis:// URL, one CSV file, or - for standard input")
	case isRedisFile(words[0]):
		return nil, usageError("import does not read Redis's files; start Redis on them, then try: " + copyExample)
	case hasExtension(words[0], ".resp"):
		return nil, usageError("an export is loaded by a client, into a running server; try: redis-cli --pipe < " + words[0])
	case job.board == "":
		return nil, flags.wrong("a CSV file needs --board to name its board, and a Redis server needs redis:// before its address")
	case *db > math.MaxUint16:
		return nil, flags.wrong("--db takes a number from 0 to 65535")
	}
	job.file, job.db, job.to.databases = words[0], int(*db), int(*db)+1
	return job, nil
}

func (job *csvImport) run(ctx context.Context) (report string, err error) {
	if err := job.askBoard(ctx); err != nil {
		return "", interrupted(ctx, err, "nothing was loaded")
	}
	spool := boardcsv.NewSpool()
	defer spool.Close()
	keep := spool.Add
	if job.dryRun {
		keep = func(boardcsv.Row) error { return nil }
	}
	summary, err := job.read(ctx, keep)
	switch {
	case err != nil:
		return "", interrupted(ctx, err, "nothing was loaded")
	case summary.Rows == 0:
		return "the file has a header and no rows; nothing was loaded", nil
	case job.dryRun:
		return "would load " + job.describe(summary) + job.notes(summary), nil
	}
	if job.store == nil {
		if job.store, err = job.to.open(ctx, true); err != nil {
			return "", err
		}
	}
	added, err := job.load(ctx, spool, summary.Rows)
	return fmt.Sprintf("loaded %s: %s%s", job.describe(summary), phrase.Plural(added, "new check-in"), job.notes(summary)), err
}

// askBoard learns the board's calendar. It makes no folder, as the file may be bad.
func (job *csvImport) askBoard(ctx context.Context) (err error) {
	local, err := machineZone()
	if err != nil {
		return err
	}
	calendar := localCalendar(local)
	if job.to.exists() {
		if job.store, err = job.to.open(ctx, true); err != nil {
			return err
		}
		if calendar, err = askCalendar(ctx, job.store.client(job.db), job.board); err != nil {
			return fmt.Errorf("board %q: %w", job.board, err)
		}
	}
	job.zone = calendar.zone
	return job.format.Dates.SetBoard(calendar.today, calendar.zone, calendar.dayStart)
}

func (job *csvImport) read(ctx context.Context, keep func(boardcsv.Row) error) (summary boardcsv.Summary, err error) {
	file, name := os.Stdin, "standard input"
	if job.file != "-" {
		if file, err = os.Open(job.file); err != nil {
			return summary, err
		}
		defer file.Close()
		name = job.file
	}
	text := untilDone(ctx, file)
	defer text.Close()
	watched := &watchedFile{file: text, progress: newProgress(job.stderr, "checking")}
	defer watched.progress.finish()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		watched.size = info.Size()
	}
	if summary, err = boardcsv.Read(watched, job.format, keep); err != nil {
		err = fmt.Errorf("nothing was loaded from %s:\n  %s", name, strings.ReplaceAll(err.Error(), "\n", "\n  "))
	}
	return summary, err
}

func (job *csvImport) describe(s boardcsv.Summary) string {
	return fmt.Sprintf("%s (%s, %s) into board %q", phrase.Plural(s.Rows, "row"), phrase.Plural(s.MadeUp, "make-up"), s.Period, job.board)
}

// notes names what was assumed.
func (job *csvImport) notes(s boardcsv.Summary) (lines string) {
	if !s.HasFlag {
		lines += "\nthere is no column is_backup, so every row counts as signed; --columns can name another"
	}
	if s.Instants > 0 {
		zone := job.zone.String()
		if job.zone == time.Local {
			zone = describeZone(job.zone)
		}
		lines += fmt.Sprintf("\nthe board's zone, %s, gave the day of %s", zone, phrase.Plural(s.Instants, "timestamp"))
	}
	return lines
}

// untilDone reads a file until ctx ends, even if that file is a silent pipe.
func untilDone(ctx context.Context, file io.Reader) io.ReadCloser {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(w, file)
		w.CloseWithError(cmp.Or(ctx.Err(), err)) // The signal may have ended the pipe's writer too, which is no true end.
	}()
	return r
}

// watchedFile shows how much has been read.
type watchedFile struct {
	file       io.Reader
	progress   *progress
	done, size int64 // A pipe has size 0.
}

func (w *watchedFile) Read(p []byte) (int, error) {
	n, err := w.file.Read(p)
	if w.done += int64(n); w.size > 0 {
		w.progress.update(w.done, w.size)
	} else {
		w.progress.count(w.done>>20, "MiB")
	}
	return n, err
}
