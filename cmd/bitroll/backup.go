package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/bitroll/bitroll/internal/phrase"
	"github.com/bitroll/bitroll/storage"
)

func backup(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := newToolFlags("bitroll backup monday.backup --host 127.0.0.1 --port 6379")
	var from target
	from.declare(flags)
	words, err := flags.parse(args)
	switch {
	case err != nil:
		return err
	case len(words) != 1 || words[0] == "":
		return flags.wrong("backup takes one file to write, or - for standard output")
	case words[0] == "-" && isTerminal(stdout):
		return flags.wrong("a backup is not for a terminal")
	}
	if err := from.validate(); err != nil {
		return err
	}
	var size int64
	download := func(to io.Writer) (err error) {
		size, err = downloadBackup(ctx, &from, to, stderr)
		return interrupted(ctx, err, "no backup was made")
	}
	if words[0] == "-" {
		return download(stdout)
	}
	if err := writeNewFile(words[0], download); err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "wrote %s (%s)\n", words[0], phrase.Size(size))
	return err
}

func downloadBackup(ctx context.Context, from *target, to, stderr io.Writer) (size int64, err error) {
	server, err := from.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer server.close()
	defer context.AfterFunc(ctx, server.close)()
	if err := server.greet(from.password); err != nil {
		return 0, err
	}
	p := newProgress(stderr, "backing up")
	defer p.finish()
	p.update(0, 1)
	snapshot, err := server.takeSnapshot()
	if err != nil {
		return 0, err
	}
	size = snapshot.left
	return size, storage.VerifyBackup(io.TeeReader(snapshot, to), p.update)
}

// writeNewFile makes a private file that appears whole or not at all, and never replaces one.
func writeNewFile(path string, fill func(io.Writer) error) error {
	if err := checkAbsent(path); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	// A link fails where a rename would replace, but some file systems have none.
	if os.Link(file.Name(), path) != nil {
		if err := checkAbsent(path); err != nil {
			return err
		}
		if err := os.Rename(file.Name(), path); err != nil {
			return err
		}
	}
	return syncFolder(filepath.Dir(path))
}

func checkAbsent(path string) error {
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return usageError(fmt.Sprintf("%s is a folder; name a file in it, such as %s", path, filepath.Join(path, "monday")))
	}
	return fmt.Errorf("%s exists, and bitroll never overwrites; choose another name", path)
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // Folders cannot be synced there.
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
