package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/boardcsv"
	"github.com/bitroll/bitroll/internal/phrase"
)

const recordsPerPage = 1024

// boardExport is one run of export on a board.
type boardExport struct {
	client  *redis.Client
	board   string
	file    *boardcsv.Writer
	excused int64
}

// exportBoard writes a board's check-ins as CSV.
func exportBoard(ctx context.Context, from *store, opts *exportOptions, stdout, stderr io.Writer) error {
	db := 0
	if len(opts.databases) > 0 {
		db = opts.databases[0]
	}
	job := boardExport{client: from.client(db), board: opts.board}
	if err := job.checkExists(ctx); err != nil {
		return interrupted(ctx, err, "nothing was written")
	}
	err := opts.write(ctx, stdout, func(to io.Writer) error {
		job.file = boardcsv.NewWriter(to, opts.verbatim)
		if err := job.writeRows(ctx, newProgress(stderr, "exporting")); err != nil {
			return err
		}
		return job.checkExists(ctx) // One that is deleted meanwhile seems to end early.
	})
	if err == nil {
		_, _ = io.WriteString(stderr, job.report())
	}
	return err
}

func (job *boardExport) checkExists(ctx context.Context) error {
	switch kind, err := job.client.Type(ctx, job.board).Result(); {
	case err != nil:
		return err
	case kind == "none":
		return fmt.Errorf("database %d has no board %q", job.client.Options().DB, job.board)
	case kind != "checkin":
		return fmt.Errorf("%q is a %s, not a board; leave out --board to export it", job.board, kind)
	}
	return nil
}

func (job *boardExport) writeRows(ctx context.Context, p *progress) error {
	defer p.finish()
	for cursor := any("0"); ; {
		page, err := job.client.Do(ctx, "CHECKIN.RECORDS", job.board, cursor, "COUNT", recordsPerPage).Slice()
		if err != nil {
			return err
		}
		for _, record := range page[1].([]any) {
			fields := record.([]any)
			if err := job.file.Write(fields[0].(string), fields[1].(string), fields[2].(string)); err != nil {
				return err
			}
			job.excused += int64(len(strings.Fields(fields[3].(string))))
		}
		p.count(job.file.Rows, "rows")
		if cursor = page[0]; cursor == "0" {
			return job.file.Flush()
		}
	}
}

func (job *boardExport) report() string {
	report := fmt.Sprintf("exported %s of %s\n", phrase.Plural(job.file.Rows, "check-in"), phrase.Plural(job.file.Users, "user"))
	if job.file.Escaped > 0 {
		report += fmt.Sprintf("an apostrophe keeps a spreadsheet from changing %s; "+
			"import removes it, and --verbatim leaves it out for a database\n", phrase.Plural(job.file.Escaped, "id"))
	}
	left := "time zone, other settings, holidays and TTL"
	if job.excused > 0 {
		left = phrase.Plural(job.excused, "excused day") + ", " + left
	}
	return report + "the file has no place for the board's " + left + "; bitroll backup keeps them\n"
}
