package boardcsv

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/internal/phrase"
)

const recordsPerPage = 1024

// An Export reads a board from a server and writes it as a table.
type Export struct {
	Client   *redis.Client
	Board    string
	Verbatim bool

	file    *Writer
	excused int64
}

// Run writes the table.
func (job *Export) Run(ctx context.Context, to, stderr io.Writer) error {
	job.file = NewWriter(to, job.Verbatim)
	if err := job.writeRows(ctx, cli.NewProgress(stderr, "exporting")); err != nil {
		return err
	}
	return job.CheckExists(ctx) // A board that is deleted meanwhile seems to end early.
}

// CheckExists fails unless the key holds a board.
func (job *Export) CheckExists(ctx context.Context) error {
	switch kind, err := job.Client.Type(ctx, job.Board).Result(); {
	case err != nil:
		return err
	case kind == "none":
		return fmt.Errorf("database %d has no board %q", job.Client.Options().DB, job.Board)
	case kind != "checkin":
		return fmt.Errorf("%q is a %s, not a board; leave out --board to export it", job.Board, kind)
	}
	return nil
}

func (job *Export) writeRows(ctx context.Context, p *cli.Progress) error {
	defer p.Finish()
	for cursor := any("0"); ; {
		page, err := job.Client.Do(ctx, "CHECKIN.RECORDS", job.Board, cursor, "COUNT", recordsPerPage).Slice()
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
		p.Count(job.file.Rows, "rows")
		if cursor = page[0]; cursor == "0" {
			return job.file.Flush()
		}
	}
}

// Report says what a run wrote, and what a table has no place for.
func (job *Export) Report() string {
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
