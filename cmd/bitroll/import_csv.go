package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/boardcsv"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/endpoint"
	"github.com/bitroll/bitroll/internal/phrase"
)

// csvImport is one run of import on a file.
type csvImport struct {
	to     endpoint.Place
	file   string // - for standard input
	board  string
	db     int
	dryRun bool
	format boardcsv.Format

	store  *endpoint.Store // nil while there is no folder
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
		err = errors.Join(err, job.store.Close())
	}
	if err == nil {
		_, err = fmt.Fprintln(stdout, report)
	}
	return err
}

func parseCSVImport(args []string) (*csvImport, error) {
	job := new(csvImport)
	flags := cli.NewFlags("bitroll import checkins.csv --board daily")
	job.to.Declare(flags)
	flags.StringVar(&job.board, "board", "", "")
	db := flags.Uint("db", 0, "")
	flags.BoolVar(&job.dryRun, "dry-run", false, "")
	flags.BoolVar(&job.format.Verbatim, "verbatim", false, "")
	flags.Var(&job.format.Columns, "columns", "")
	flags.Func("date-order", "", job.format.Dates.SetOrder)
	flags.Func("tz", "", job.format.Dates.SetZone)
	words, err := flags.Words(args)
	switch {
	case err != nil:
		return nil, err
	case len(words) != 1 || words[0] == "":
		return nil, flags.Wrong("import takes one redis:// URL, one CSV file, or - for standard input")
	case isRedisFile(words[0]):
		return nil, cli.UsageError("import does not read Redis's files; start Redis on them, then try: " + copyExample)
	case cli.HasExtension(words[0], ".resp"):
		return nil, cli.UsageError("an export is loaded by a client, into a running server; try: redis-cli --pipe < " + words[0])
	case job.board == "":
		return nil, flags.Wrong("a CSV file needs --board to name its board, and a Redis server needs redis:// before its address")
	case *db > math.MaxUint16:
		return nil, flags.Wrong("--db takes a number from 0 to 65535")
	}
	job.file, job.db, job.to.Databases = words[0], int(*db), int(*db)+1
	return job, nil
}

func (job *csvImport) run(ctx context.Context) (report string, err error) {
	if err := job.askBoard(ctx); err != nil {
		return "", cli.Interrupted(ctx, err, "nothing was loaded")
	}
	spool := boardcsv.NewSpool()
	defer spool.Close()
	keep := spool.Add
	if job.dryRun {
		keep = func(boardcsv.Row) error { return nil }
	}
	summary, err := boardcsv.ReadFile(ctx, job.file, job.format, keep, job.stderr)
	switch {
	case err != nil:
		return "", cli.Interrupted(ctx, err, "nothing was loaded")
	case summary.Rows == 0:
		return "the file has a header and no rows; nothing was loaded", nil
	case job.dryRun:
		return "would load " + job.describe(summary) + job.notes(summary), nil
	}
	if job.store == nil {
		if job.store, err = job.to.Open(ctx, true); err != nil {
			return "", err
		}
	}
	added, err := boardcsv.Load(ctx, job.store.Client(job.db), job.board, spool, summary.Rows, job.stderr)
	return fmt.Sprintf("loaded %s: %s%s", job.describe(summary), phrase.Plural(added, "new check-in"), job.notes(summary)), err
}

// askBoard learns the board's calendar. It makes no folder, as the file may be bad.
func (job *csvImport) askBoard(ctx context.Context) (err error) {
	local, err := machineZone()
	if err != nil {
		return err
	}
	calendar := boardcsv.LocalCalendar(local)
	if job.to.Exists() {
		if job.store, err = job.to.Open(ctx, true); err != nil {
			return err
		}
		if calendar, err = boardcsv.AskCalendar(ctx, job.store.Client(job.db), job.board); err != nil {
			return fmt.Errorf("board %q: %w", job.board, err)
		}
	}
	job.zone = calendar.Zone
	return job.format.Dates.SetBoard(calendar.Today, calendar.Zone, calendar.DayStart)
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
