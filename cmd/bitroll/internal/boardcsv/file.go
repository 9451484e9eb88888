package boardcsv

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
)

// ReadFile is [Read] on a file, or on standard input if path is "-". It shows its progress, and stops when ctx ends.
func ReadFile(ctx context.Context, path string, format Format, keep func(Row) error, stderr io.Writer) (summary Summary, err error) {
	file, name := os.Stdin, "standard input"
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return summary, err
		}
		defer file.Close()
		name = path
	}
	text := untilDone(ctx, file)
	defer text.Close()
	watched := &watchedFile{file: text, progress: cli.NewProgress(stderr, "checking")}
	defer watched.progress.Finish()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		watched.size = info.Size()
	}
	if summary, err = Read(watched, format, keep); err != nil {
		err = fmt.Errorf("nothing was loaded from %s:\n  %s", name, strings.ReplaceAll(err.Error(), "\n", "\n  "))
	}
	return summary, err
}

// untilDone reads a file until ctx ends, even if that file is a silent pipe.
func untilDone(ctx context.Context, file io.Reader) io.ReadCloser {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(w, file)
		w.CloseWithError(cmp.Or(ctx.Err(), err)) // The signal may have ended the pipe's writer too, which is no true end.
	}()
	return r
}

// watchedFile shows how much has been read.
type watchedFile struct {
	file       io.Reader
	progress   *cli.Progress
	done, size int64 // A pipe has size 0.
}

func (w *watchedFile) Read(p []byte) (int, error) {
	n, err := w.file.Read(p)
	if w.done += int64(n); w.size > 0 {
		w.progress.Update(w.done, w.size)
	} else {
		w.progress.Count(w.done>>20, "MiB")
	}
	return n, err
}
