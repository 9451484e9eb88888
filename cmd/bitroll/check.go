package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/bitroll/bitroll/internal/phrase"
	"github.com/bitroll/bitroll/storage"
)

func check(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := newToolFlags("bitroll check --dir " + defaultDir)
	dir := flags.String("dir", defaultDir, "")
	mayCut := flags.Bool("cut-journal", false, "")
	switch words, err := flags.parse(args); {
	case err != nil:
		return err
	case len(words) > 0:
		return usageError("check takes its folder after --dir; try: bitroll check --dir " + words[0])
	case *dir == "":
		return flags.wrong("--dir is empty")
	}
	p := newProgress(stderr, "checking")
	var cut storage.Cut
	var err error
	if *mayCut {
		cut, err = storage.CutJournal(ctx, *dir, p.update)
	} else {
		cut.Report, err = storage.Check(ctx, *dir, p.update)
	}
	p.finish()
	switch {
	case errors.Is(err, storage.ErrInUse):
		return fmt.Errorf("%w; stop that server first", err)
	case err != nil:
		return interrupted(ctx, err, "the data is as it was")
	case cut.Damage != nil:
		_, err = fmt.Fprintf(stdout, "%v\nkept: the database file, and %d transactions of the journal\n"+
			"given up: every later write, even if it was acknowledged\nthe journal as it was is in %s\n",
			cut.Damage, cut.Transactions, cut.Originals)
	default:
		_, err = fmt.Fprintf(stdout, "%s is sound: %d keys in %s%s\n", *dir, cut.Keys, phrase.Size(cut.Bytes), leftToRecover(cut.Report))
	}
	return err
}

func leftToRecover(r storage.Report) string {
	if !r.Unfinished {
		return ""
	}
	text := fmt.Sprintf("\nit was not stopped cleanly; the next start recovers %d transactions from the journal", r.Transactions)
	if r.Torn {
		text += ", and drops a torn one that was never synced"
	}
	return text
}
