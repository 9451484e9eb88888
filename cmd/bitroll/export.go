package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/boardcsv"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/endpoint"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/transfer"
)

const boardExportExample = "bitroll export daily.csv --board daily"

// exportOptions is the command line of export.
type exportOptions struct {
	from      endpoint.Place
	file      string // - for standard output
	databases []int  // none for all
	match     string
	board     string // if set, the output is CSV
	verbatim  bool
}

func export(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	opts, err := parseExport(args, stdout)
	if err != nil {
		return err
	}
	from, err := opts.from.Open(ctx, false)
	if err != nil {
		return err
	}
	job := exportCommands
	if opts.board != "" {
		job = exportBoard
	}
	return errors.Join(job(ctx, from, opts, stdout, stderr), from.Close())
}

func parseExport(args []string, stdout io.Writer) (*exportOptions, error) {
	opts := &exportOptions{file: "-"}
	flags := cli.NewFlags("bitroll export data.resp --dir bitroll-data")
	opts.from.Declare(flags)
	flags.Func("db", "", cli.AddDatabases(&opts.databases))
	flags.StringVar(&opts.match, "match", "*", "")
	flags.Func("board", "", nonEmpty(&opts.board))
	flags.BoolVar(&opts.verbatim, "verbatim", false, "")
	words, err := flags.Words(args)
	if len(words) > 0 {
		opts.file = words[0]
	}
	switch {
	case err != nil:
		return nil, err
	case len(words) > 1 || opts.file == "":
		return nil, flags.Wrong("export takes one file to write, or - for standard output")
	case isRedisFile(opts.file):
		return nil, flags.Wrong("export writes commands for redis-cli --pipe, not Redis's own files")
	case opts.board != "" && (len(opts.databases) > 1 || opts.match != "*"):
		return nil, cli.UsageError("--board goes with one --db and no --match; try: " + boardExportExample)
	case opts.board == "" && (opts.verbatim || cli.HasExtension(opts.file, ".csv")):
		return nil, cli.UsageError("a CSV file holds one board, which --board names; try: " + boardExportExample)
	case opts.file == "-" && cli.IsTerminal(stdout) && (opts.board == "" || opts.verbatim):
		return nil, flags.Wrong("an export is not for a terminal")
	}
	return opts, nil
}

// nonEmpty sets an option that an unset shell variable must not switch off.
func nonEmpty(option *string) func(string) error {
	return func(value string) error {
		if *option = value; value == "" {
			return errors.New("it takes a name")
		}
		return nil
	}
}

// write gives fill standard output, or a new file that appears only if fill succeeds.
func (o *exportOptions) write(ctx context.Context, stdout io.Writer, fill func(io.Writer) error) error {
	if o.file != "-" {
		return cli.Interrupted(ctx, cli.WriteNewFile(o.file, fill), "no file was made")
	}
	if err := fill(stdout); err != nil {
		return cli.Interrupted(ctx, fmt.Errorf("%w; the output is incomplete", err), "the output is incomplete")
	}
	return nil
}

// exportCommands writes the commands that rebuild the chosen keys in Redis.
func exportCommands(ctx context.Context, from *endpoint.Store, opts *exportOptions, stdout, stderr io.Writer) error {
	databases, err := from.FilledDatabases(ctx, opts.databases)
	if err != nil {
		return cli.Interrupted(ctx, err, "nothing was written")
	}
	job := transfer.Export{Source: from.Client, Databases: databases, Match: opts.match, Stderr: stderr}
	if err := opts.write(ctx, stdout, func(to io.Writer) error { return job.Run(ctx, to) }); err != nil {
		return err
	}
	return job.Summarize(!from.IsFolder())
}

// exportBoard writes a board's check-ins as CSV.
func exportBoard(ctx context.Context, from *endpoint.Store, opts *exportOptions, stdout, stderr io.Writer) error {
	db := 0
	if len(opts.databases) > 0 {
		db = opts.databases[0]
	}
	job := boardcsv.Export{Client: from.Client(db), Board: opts.board, Verbatim: opts.verbatim}
	if err := job.CheckExists(ctx); err != nil {
		return cli.Interrupted(ctx, err, "nothing was written")
	}
	err := opts.write(ctx, stdout, func(to io.Writer) error { return job.Run(ctx, to, stderr) })
	if err == nil {
		_, _ = io.WriteString(stderr, job.Report())
	}
	return err
}
