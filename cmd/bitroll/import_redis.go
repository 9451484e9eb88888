package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/endpoint"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/transfer"
	"github.com/bitroll/bitroll/internal/phrase"
)

const (
	copyExample = "bitroll import redis://127.0.0.1:6379 --dir bitroll-data"
	foldExample = "bitroll import redis://127.0.0.1:6379 --board daily --template 'sign.{user}.{yyyy}-{MM}' --day-one-bit 1"
)

// redisImport is the command line of an import from Redis.
type redisImport struct {
	from    endpoint.Source
	to      endpoint.Place
	options transfer.Options
	policy  transfer.Policy
	layout  *transfer.Layout // nil for a plain copy
}

func importRedis(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	job, err := parseRedisImport(args, stdout)
	if err != nil {
		return err
	}
	job.options.Progress = func(stage string) transfer.Meter { return meterOf(cli.NewProgress(stderr, stage)) }
	defer job.from.Close()
	defer context.AfterFunc(ctx, job.from.Close)()
	from, err := transfer.Examine(ctx, job.from.Client)
	if err != nil {
		return cli.Interrupted(ctx, endpoint.ExplainSource(err), "nothing was changed")
	}
	if job.options.DryRun && !job.to.Exists() { // An empty stand-in, so that no folder is made.
		if job.to.Dir, err = os.MkdirTemp("", "bitroll-dry-run"); err != nil {
			return err
		}
		defer os.RemoveAll(job.to.Dir)
	}
	if _, err := machineZone(); err != nil && job.layout != nil && !job.to.IsServer() {
		return err
	}
	job.to.Databases = from.Databases(job.options.Databases)
	isNew := !job.to.Exists()
	to, err := job.to.Open(ctx, true)
	if err != nil {
		return err
	}
	report, outcome := job.run(ctx, from, to)
	unused := isNew && isEmpty(ctx, to)
	if err := to.Close(); err != nil {
		return err
	}
	if unused {
		job.to.RemoveData() // or a server would start on it, empty, beside Redis's files
	}
	if report == nil {
		return cli.Interrupted(ctx, endpoint.ExplainSource(outcome), transfer.Unfinished)
	}
	if _, err := fmt.Fprint(stdout, report); err != nil {
		return err
	}
	if needed := job.to.Databases; needed > cli.UsualDatabases && to.IsFolder() {
		_, _ = fmt.Fprintf(stdout, "serve this folder with --databases %d or more\n", needed)
	}
	if errors.Is(outcome, transfer.ErrIncomplete) {
		return cli.IncompleteError(outcome.Error())
	}
	return outcome
}

func (r *redisImport) run(ctx context.Context, from transfer.Source, to *endpoint.Store) (*transfer.Report, error) {
	if r.layout != nil {
		return transfer.Fold(ctx, from, to.Client, r.options, *r.layout)
	}
	r.policy.Exclusive = to.IsFolder()
	return transfer.Copy(ctx, from, to.Client, r.options, r.policy)
}

func isEmpty(ctx context.Context, s *endpoint.Store) bool {
	filled, err := s.FilledDatabases(context.WithoutCancel(ctx), nil)
	return err == nil && len(filled) == 0
}

func meterOf(p *cli.Progress) transfer.Meter {
	return transfer.Meter{Finish: p.Finish, Show: func(keys, total, largeBytes int64) {
		p.Show(func() string {
			state := phrase.Plural(keys, "key")
			if total >= keys && total > 0 {
				state = fmt.Sprintf("%3d%%", keys*100/total)
			}
			if largeBytes > 0 {
				state += ", " + phrase.Size(largeBytes) + " of large values"
			}
			return state
		})
	}}
}

func parseRedisImport(args []string, stdout io.Writer) (*redisImport, error) {
	r := new(redisImport)
	flags := cli.NewFlags(copyExample)
	r.from.Declare(flags)
	r.to.Declare(flags)
	flags.Func("db", "", cli.AddDatabases(&r.options.Databases))
	flags.StringVar(&r.options.Match, "match", "", "")
	flags.BoolVar(&r.options.DryRun, "dry-run", false, "")
	flags.BoolVar(&r.policy.Replace, "replace", false, "")
	flags.BoolVar(&r.policy.Prune, "prune", false, "")
	list := flags.Bool("list", false, "")
	board, template, dayOneBit := flags.String("board", "", ""), flags.String("template", "", ""), flags.String("day-one-bit", "", "")
	words, err := flags.Words(args)
	if err != nil {
		return nil, err
	} else if len(words) != 1 {
		return nil, flags.Wrong("import takes one URL, and a pattern needs quotes")
	}
	if *list {
		r.options.List = stdout
	}
	inURL, err := r.from.Parse(words[0])
	switch {
	case err != nil:
		return nil, err
	case inURL != nil && r.options.Databases != nil:
		return nil, cli.UsageError("name the database in the URL or with --db, not both")
	case inURL != nil:
		r.options.Databases = inURL
	}
	if *board+*template+*dayOneBit == "" {
		return r, nil
	} else if r.policy.Replace || r.policy.Prune {
		return nil, cli.UsageError("folding only adds check-ins, so it goes without --replace and --prune")
	}
	r.layout, err = parseLayout(*board, *template, *dayOneBit)
	return r, err
}

func parseLayout(board, pattern, dayOneBit string) (*transfer.Layout, error) {
	wrong := cli.NewFlags(foldExample).Wrong
	template, err := transfer.ParseTemplate(pattern)
	bit := slices.Index([]string{"0", "1"}, dayOneBit)
	switch {
	case board == "" || pattern == "":
		return nil, wrong("folding needs --board, --template and --day-one-bit")
	case err != nil:
		return nil, wrong("--template " + err.Error())
	case bit < 0:
		return nil, wrong("--day-one-bit must be 1 if the application calls SETBIT with the day, or 0 if with the day minus 1")
	}
	return &transfer.Layout{Board: board, Template: template, DayOneBit: bit}, nil
}
