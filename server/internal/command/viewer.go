package command

import (
	"bytes"
	"fmt"
	"time"

	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// A Viewer is a session that can only read. It belongs to one goroutine.
type Viewer struct {
	session *Session
	replies resp.Writer
}

// NewViewer returns a viewer, which the slow log knows by name.
func (e *Engine) NewViewer(name string) *Viewer {
	v := new(Viewer)
	v.session = e.NewLocalSession(&v.replies)
	v.session.name = name
	return v
}

// Err returns the reason why the store refuses all work, or nil.
func (e *Engine) Err() error { return e.store.Err() }

// Databases returns the number of databases.
func (e *Engine) Databases() int { return e.store.Databases() }

// Now reads the server's clock.
func (e *Engine) Now() time.Time { return e.options.Now() }

// Run returns the reply, in RESP2, of INFO or of a command that only reads keys.
// It refuses all others.
func (v *Viewer) Run(db int, request [][]byte) ([]byte, error) {
	s := v.session
	cmd, err := s.commands.resolve(request)
	if err != nil {
		return nil, err
	}
	if cmd.flags&readOnly == 0 && cmd.name != "INFO" {
		return nil, fmt.Errorf("a viewer may not run %s", cmd.name)
	}
	s.db = db
	s.stopwatch.stop()
	s.Execute(request)
	reply := bytes.NewBuffer(make([]byte, 0, v.replies.Len()))
	_, err = v.replies.WriteTo(reply)
	return reply.Bytes(), err
}

// Summarize is [storage.Tx.Summarize].
func (v *Viewer) Summarize(db int, key []byte, maxPieces int) (storage.Summary, error) {
	return v.session.call.tx.Summarize(db, key, maxPieces)
}

// CursorAt returns the cursor from which SCAN meets key first.
func (v *Viewer) CursorAt(key []byte) uint64 { return v.session.call.tx.CursorAt(key) }

// Close ends the viewer once all that it saw is durable. If that fails, none of
// it may be shown.
func (v *Viewer) Close() error {
	defer v.session.Close()
	return v.session.Sync()
}
