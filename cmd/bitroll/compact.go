package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/internal/phrase"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/backup"
)

func compact(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := cli.NewFlags("bitroll compact --dir " + cli.DefaultDir)
	dir := flags.String("dir", cli.DefaultDir, "")
	switch words, err := flags.Words(args); {
	case err != nil:
		return err
	case len(words) > 0:
		return cli.UsageError("compact takes its folder after --dir; try: bitroll compact --dir " + words[0])
	case *dir == "":
		return flags.Wrong("--dir is empty")
	}
	p := cli.NewProgress(stderr, "compacting")
	sizes, err := backup.Compact(ctx, *dir, storage.Recover, p.Update)
	p.Finish()
	switch {
	case errors.Is(err, storage.ErrInUse):
		return fmt.Errorf("%w; stop that server first", err)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; name the data folder with --dir", err)
	case err != nil:
		return cli.Interrupted(ctx, err, "the data is as it was")
	}
	_, err = fmt.Fprintf(stdout, "compacted %s from %s to %s\n", *dir, phrase.Size(sizes.Before), phrase.Size(sizes.After))
	return err
}
