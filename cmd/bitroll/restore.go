package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/backup"
)

func restore(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := cli.NewFlags("bitroll restore monday.backup --dir new-folder")
	dir := flags.String("dir", cli.DefaultDir, "")
	words, err := flags.Words(args)
	if err != nil {
		return err
	}
	if len(words) != 1 || *dir == "" {
		return flags.Wrong("restore takes one backup file, or - for standard input, and the folder after --dir")
	}
	file := os.Stdin
	if words[0] != "-" {
		if file, err = os.Open(words[0]); err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
	}
	p := cli.NewProgress(stderr, "restoring")
	err = backup.Restore(ctx, *dir, file, p.Update)
	p.Finish()
	switch {
	case errors.Is(err, backup.ErrOccupied), errors.Is(err, storage.ErrInUse):
		return fmt.Errorf("%w; restore never overwrites, so choose another --dir", err)
	case errors.Is(err, backup.ErrBadBackup):
		return fmt.Errorf("%s: %w; nothing was restored", file.Name(), err)
	case err != nil:
		return cli.Interrupted(ctx, err, "nothing was restored")
	}
	_, err = fmt.Fprintf(stdout, "restored; serve it with: bitroll --dir %s\n", *dir)
	return err
}
