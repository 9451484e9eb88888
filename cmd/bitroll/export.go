package main

import (
	"context"
	"errors"
	"fmt"
	"io"
)

const boardExportExample = "bitroll export daily.csv --board daily"

// exportOptions is the command line of export.
type exportOptions struct {
	from      place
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
	from, err := opts.from.open(ctx, false)
	if err != nil {
		return err
	}
	job := exportCommands
	if opts.board != "" {
		job = exportBoard
	}
	return errors.Join(job(ctx, from, opts, stdout, stderr), from.close())
}

func parseExport(args []string, stdout io.Writer) (*exportOptions, error) {
	opts := &exportOptions{file: "-"}
	flags := newToolFlags("bitroll export data.resp --dir bitroll-data")
	opts.from.declare(flags)
	flags.Func("db", "", addDatabases(&opts.databases))
	flags.StringVar(&opts.match, "match", "*", "")
	flags.Func("board", "", nonEmpty(&opts.board))
	flags.BoolVar(&opts.verbatim, "verbatim", false, "")
	words, err := flags.parse(args)
	if len(words) > 0 {
		opts.file = words[0]
	}
	switch {
	case err != nil:
		return nil, err
	case len(words) > 1 || opts.file == "":
		return nil, flags.wrong("export takes one file to write, or - for standard output")
	case isRedisFile(opts.file):
		return nil, flags.wrong("export writes commands for redis-cli --pipe, not Redis's own files")
	case opts.board != "" && (len(opts.databases) > 1 || opts.match != "*"):
		return nil, usageError("--board goes with one --db and no --match; try: " + boardExportExample)
	case opts.board == "" && (opts.verbatim || hasExtension(opts.file, ".csv")):
		return nil, usageError("a CSV file holds one board, which --board names; try: " + boardExportExample)
	case opts.file == "-" && isTerminal(stdout) && (opts.board == "" || opts.verbatim):
		return nil, flags.wrong("an export is not for a terminal")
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
		return interrupted(ctx, writeNewFile(o.file, fill), "no file was made")
	}
	if err := fill(stdout); err != nil {
		return interrupted(ctx, fmt.Errorf("%w; the output is incomplete", err), "the output is incomplete")
	}
	return nil
}
