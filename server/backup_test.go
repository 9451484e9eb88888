package server

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/storage/backup"
)

// hookedWriter calls a function before each write.
type hookedWriter struct {
	bytes.Buffer
	before func() error
}

func (w *hookedWriter) Write(p []byte) (int, error) {
	if err := w.before(); err != nil {
		return 0, err
	}
	return w.Buffer.Write(p)
}

func TestBackupHoldsTheWritesBeforeItAndLetsOthersRun(t *testing.T) {
	s := open(t, Options{})
	s.Do("SETBIT", "k", int64(1<<40), 1)
	w := &hookedWriter{before: func() error { return s.Do("INCR", "later").Err() }}
	if err := s.Backup(t.Context(), w); err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(t.TempDir(), "restored")
	if err := backup.Restore(t.Context(), dir, w, func(_, _ int64) {}); err != nil {
		t.Fatal(err)
	}
	restored := open(t, Options{Dir: dir})
	wantValue(t, restored.Do("BITPOS", "k", 1).Int, 1<<40)
	wantValue(t, restored.Do("DBSIZE").Int, 1)
}

func TestFailedBackupSaysWhyAndMakesRoomForTheNext(t *testing.T) {
	s, full := open(t, Options{}), errors.New("disk full")
	s.Do("SET", "k", strings.Repeat("x", 200_000)) // takes several writes
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, c := range []struct {
		ctx    context.Context
		during func() error
		want   error
	}{
		{t.Context(), func() error { return full }, full},
		{ctx, func() error { cancel(); return nil }, context.Canceled},
		{t.Context(), func() error { return nil }, nil},
		{t.Context(), func() error { s.Do("SHUTDOWN"); return nil }, ErrClosed},
		{t.Context(), func() error { return nil }, ErrClosed},
	} {
		if err := s.Backup(c.ctx, &hookedWriter{before: c.during}); !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v", err, c.want)
		}
	}
	if err := s.Close(); err != nil {
		t.Error(err)
	}
}
