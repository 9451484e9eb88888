package server

import (
	"context"
	"errors"
	"io"
)

// Backup writes a backup of all databases to w, with every write that was
// acknowledged before the call. `bitroll restore` makes a data folder of it.
//
// Commands carry on meanwhile. The backup is first copied to a temporary file in
// the data folder, and a server makes one at a time. The end of ctx or of the
// server is noticed before that copy and between writes to w. After an error, what
// w has received is no backup.
func (s *Server) Backup(ctx context.Context, w io.Writer) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !s.join() {
		return ErrClosed
	}
	defer s.users.Done()
	snapshot, err := s.store.Snapshot()
	if err != nil {
		return err
	}
	_, err = io.Copy(backupWriter{w, ctx, s.running}, snapshot)
	return errors.Join(err, snapshot.Close())
}

// A backupWriter fails once the caller or the server has stopped.
type backupWriter struct {
	to              io.Writer
	caller, running context.Context
}

func (w backupWriter) Write(p []byte) (int, error) {
	if err := w.caller.Err(); err != nil {
		return 0, err
	}
	if w.running.Err() != nil {
		return 0, ErrClosed
	}
	return w.to.Write(p)
}
