package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
)

const defaultDir = "bitroll-data"

// toolFlags is the command line of a subcommand.
type toolFlags struct {
	*flag.FlagSet
	example string // a right call
}

func newToolFlags(example string) toolFlags {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return toolFlags{flags, example}
}

// parse returns the arguments that are not options, wherever they stand.
func (f toolFlags) parse(args []string) (words []string, err error) {
	for {
		if err := f.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, config.ErrHelp
		} else if err != nil {
			return nil, f.wrong(strings.NewReplacer("flag provided but not defined: -", "unknown option --", "flag -", "--", "flag needs an argument: -", "no value for --").Replace(err.Error()))
		}
		if f.NArg() == 0 {
			return words, nil
		}
		words, args = append(words, f.Arg(0)), f.Args()[1:]
	}
}

func (f toolFlags) wrong(why string) error { return usageError(why + "; try: " + f.example) }

// addDatabases reads the value of --db.
func addDatabases(to *[]int) func(list string) error {
	return func(list string) error {
		for word := range strings.SplitSeq(list, ",") {
			db, err := strconv.ParseUint(strings.TrimSpace(word), 10, 16)
			if err != nil {
				return errors.New("it takes numbers from 0 to 65535, such as 0 or 0,2")
			}
			*to = append(*to, int(db))
		}
		return nil
	}
}

// interrupted replaces the error of work that a signal ended.
func interrupted(ctx context.Context, err error, outcome string) error {
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted; " + outcome)
	}
	return err
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}
