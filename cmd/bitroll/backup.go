package main

import (
	"context"
	"fmt"
	"io"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/endpoint"
	"github.com/bitroll/bitroll/internal/phrase"
	"github.com/bitroll/bitroll/storage/backup"
)

func takeBackup(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := cli.NewFlags("bitroll backup monday.backup --host 127.0.0.1 --port 6379")
	var from endpoint.Server
	from.Declare(flags)
	words, err := flags.Words(args)
	switch {
	case err != nil:
		return err
	case len(words) != 1 || words[0] == "":
		return flags.Wrong("backup takes one file to write, or - for standard output")
	case words[0] == "-" && cli.IsTerminal(stdout):
		return flags.Wrong("a backup is not for a terminal")
	}
	if err := from.Validate(); err != nil {
		return err
	}
	var size int64
	download := func(to io.Writer) (err error) {
		size, err = downloadBackup(ctx, &from, to, stderr)
		return cli.Interrupted(ctx, err, "no backup was made")
	}
	if words[0] == "-" {
		return download(stdout)
	}
	if err := cli.WriteNewFile(words[0], download); err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "wrote %s (%s)\n", words[0], phrase.Size(size))
	return err
}

func downloadBackup(ctx context.Context, from *endpoint.Server, to, stderr io.Writer) (size int64, err error) {
	p := cli.NewProgress(stderr, "backing up")
	defer p.Finish()
	snapshot, size, err := from.Backup(ctx, func() { p.Update(0, 1) })
	if err != nil {
		return 0, err
	}
	defer snapshot.Close()
	return size, backup.Verify(io.TeeReader(snapshot, to), p.Update)
}
