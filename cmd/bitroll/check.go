package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/internal/phrase"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/backup"
)

func check(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := cli.NewFlags("bitroll check --dir " + cli.DefaultDir)
	dir := flags.String("dir", cli.DefaultDir, "")
	mayCut := flags.Bool("cut-journal", false, "")
	switch words, err := flags.Words(args); {
	case err != nil:
		return err
	case len(words) > 0:
		return cli.UsageError("check takes its folder after --dir; try: bitroll check --dir " + words[0])
	case *dir == "":
		return flags.Wrong("--dir is empty")
	}
	p := cli.NewProgress(stderr, "checking")
	var cut backup.Cut
	var err error
	if *mayCut {
		cut, err = backup.CutJournal(ctx, *dir, storage.Recover, p.Update)
	} else {
		cut.Report, err = backup.Check(ctx, *dir, p.Update)
	}
	p.Finish()
	switch {
	case errors.Is(err, storage.ErrInUse):
		return fmt.Errorf("%w; stop that server first", err)
	case err != nil:
		return cli.Interrupted(ctx, err, "the data is as it was")
	case cut.Damage != nil:
		_, err = fmt.Fprintf(stdout, "%v\nkept: the database file, and %d transactions of the journal\n"+
			"given up: every later write, even if it was acknowledged\nthe journal as it was is in %s\n",
			cut.Damage, cut.Transactions, cut.Originals)
	default:
		_, err = fmt.Fprintf(stdout, "%s is sound: %d keys in %s%s\n", *dir, cut.Keys, phrase.Size(cut.Bytes), leftToRecover(cut.Report))
	}
	return err
}

func leftToRecover(r backup.Report) string {
	if !r.Unfinished {
		return ""
	}
	text := fmt.Sprintf("\nit was not stopped cleanly; the next start recovers %d transactions from the journal", r.Transactions)
	if r.Torn {
		text += ", and drops a torn one that was never synced"
	}
	return text
}
