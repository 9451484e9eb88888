package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/migrate"
	"github.com/bitroll/bitroll/internal/phrase"
)

const (
	copyExample = "bitroll import redis://127.0.0.1:6379 --dir bitroll-data"
	foldExample = "bitroll import redis://127.0.0.1:6379 --board daily --template 'sign.{user}.{yyyy}-{MM}' --day-one-bit 1"
)

// redisImport is the command line of an import from Redis.
type redisImport struct {
	from    source
	to      place
	options migrate.Options
	policy  migrate.Policy
	layout  *migrate.Layout // nil for a plain copy
}

func importRedis(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	job, err := parseRedisImport(args, stdout)
	if err != nil {
		return err
	}
	job.options.Progress = func(stage string) migrate.Meter { return meterOf(newProgress(stderr, stage)) }
	defer job.from.close()
	defer context.AfterFunc(ctx, job.from.close)()
	from, err := migrate.Examine(ctx, job.from.client)
	if err != nil {
		return interrupted(ctx, explainSource(err), "nothing was changed")
	}
	if job.options.DryRun && !job.to.exists() { // An empty stand-in, so that no folder is made.
		if job.to.dir, err = os.MkdirTemp("", "bitroll-dry-run"); err != nil {
			return err
		}
		defer os.RemoveAll(job.to.dir)
	}
	if _, err := machineZone(); err != nil && job.layout != nil && !job.to.isServer() {
		return err
	}
	job.to.databases = from.Databases(job.options.Databases)
	isNew := !job.to.exists()
	to, err := job.to.open(ctx, true)
	if err != nil {
		return err
	}
	report, outcome := job.run(ctx, from, to)
	unused := isNew && to.isEmpty(ctx)
	if err := to.close(); err != nil {
		return err
	}
	if unused {
		job.to.removeData() // or a server would start on it, empty, beside Redis's files
	}
	if report == nil {
		return interrupted(ctx, explainSource(outcome), migrate.Unfinished)
	}
	if _, err := fmt.Fprint(stdout, report); err != nil {
		return err
	}
	if needed := job.to.databases; needed > usualDatabases && to.folder != nil {
		_, _ = fmt.Fprintf(stdout, "serve this folder with --databases %d or more\n", needed)
	}
	if errors.Is(outcome, migrate.ErrIncomplete) {
		return incompleteError(outcome.Error())
	}
	return outcome
}

func (r *redisImport) run(ctx context.Context, from migrate.Source, to *store) (*migrate.Report, error) {
	if r.layout != nil {
		return migrate.Fold(ctx, from, to.client, r.options, *r.layout)
	}
	r.policy.Exclusive = to.folder != nil
	return migrate.Copy(ctx, from, to.client, r.options, r.policy)
}

func (s *store) isEmpty(ctx context.Context) bool {
	filled, err := filledDatabases(context.WithoutCancel(ctx), s.client(0), nil)
	return err == nil && len(filled) == 0
}

// removeData deletes the files of a folder that was closed cleanly.
func (p *place) removeData() {
	for _, name := range []string{"bitroll.db", "bitroll.lock"} {
		_ = os.Remove(filepath.Join(p.folder(), name))
	}
}

func meterOf(p *progress) migrate.Meter {
	return migrate.Meter{Finish: p.finish, Show: func(keys, total, largeBytes int64) {
		p.show(func() string {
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
	flags := newToolFlags(copyExample)
	r.from.declare(flags)
	r.to.declare(flags)
	flags.Func("db", "", addDatabases(&r.options.Databases))
	flags.StringVar(&r.options.Match, "match", "", "")
	flags.BoolVar(&r.options.DryRun, "dry-run", false, "")
	flags.BoolVar(&r.policy.Replace, "replace", false, "")
	flags.BoolVar(&r.policy.Prune, "prune", false, "")
	list := flags.Bool("list", false, "")
	board, template, dayOneBit := flags.String("board", "", ""), flags.String("template", "", ""), flags.String("day-one-bit", "", "")
	words, err := flags.parse(args)
	if err != nil {
		return nil, err
	} else if len(words) != 1 {
		return nil, flags.wrong("import takes one URL, and a pattern needs quotes")
	}
	if *list {
		r.options.List = stdout
	}
	inURL, err := r.from.parse(words[0])
	switch {
	case err != nil:
		return nil, err
	case inURL != nil && r.options.Databases != nil:
		return nil, usageError("name the database in the URL or with --db, not both")
	case inURL != nil:
		r.options.Databases = inURL
	}
	if *board+*template+*dayOneBit == "" {
		return r, nil
	} else if r.policy.Replace || r.policy.Prune {
		return nil, usageError("folding only adds check-ins, so it goes without --replace and --prune")
	}
	r.layout, err = parseLayout(*board, *template, *dayOneBit)
	return r, err
}

func parseLayout(board, pattern, dayOneBit string) (*migrate.Layout, error) {
	wrong := newToolFlags(foldExample).wrong
	template, err := migrate.ParseTemplate(pattern)
	bit := slices.Index([]string{"0", "1"}, dayOneBit)
	switch {
	case board == "" || pattern == "":
		return nil, wrong("folding needs --board, --template and --day-one-bit")
	case err != nil:
		return nil, wrong("--template " + err.Error())
	case bit < 0:
		return nil, wrong("--day-one-bit must be 1 if the application calls SETBIT with the day, or 0 if with the day minus 1")
	}
	return &migrate.Layout{Board: board, Template: template, DayOneBit: bit}, nil
}
