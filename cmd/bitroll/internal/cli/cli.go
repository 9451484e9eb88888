// Package cli holds what the subcommands share towards their user: options, the
// errors that choose an exit status, progress and output files. It touches no
// server and no data folder.
package cli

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

const (
	// DefaultDir is the data folder when --dir is not given.
	DefaultDir = "bitroll-data"
	// UsualDatabases is how many databases Redis and Bitroll have by default.
	UsualDatabases = 16
)

// UsageError is a wrong call. Its text suggests the right one.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// IncompleteError ends work that left something out and did all the rest.
type IncompleteError string

func (e IncompleteError) Error() string { return string(e) }

// Flags is the command line of a subcommand.
type Flags struct {
	*flag.FlagSet
	example string // a right call
}

func NewFlags(example string) Flags {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return Flags{flags, example}
}

// Words returns the arguments that are not options, wherever they stand.
func (f Flags) Words(args []string) (words []string, err error) {
	for {
		if err := f.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, config.ErrHelp
		} else if err != nil {
			return nil, f.Wrong(strings.NewReplacer("flag provided but not defined: -", "unknown option --", "flag -", "--", "flag needs an argument: -", "no value for --").Replace(err.Error()))
		}
		if f.NArg() == 0 {
			return words, nil
		}
		words, args = append(words, f.Arg(0)), f.Args()[1:]
	}
}

func (f Flags) Wrong(why string) error { return UsageError(why + "; try: " + f.example) }

// AddDatabases reads the value of --db.
func AddDatabases(to *[]int) func(list string) error {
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

// Interrupted replaces the error of work that a signal ended.
func Interrupted(ctx context.Context, err error, outcome string) error {
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted; " + outcome)
	}
	return err
}

func HasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}
