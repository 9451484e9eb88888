package command

import (
	"github.com/bitroll/bitroll/server/internal/resp"
)

// A Session runs the commands of one connection, on one goroutine at a time.
type Session struct {
	commands *table
	call     call
	db       int
}

// NewSession returns a session that appends its replies to w.
func (e *Engine) NewSession(w *resp.Writer) *Session {
	s := &Session{commands: e.commands}
	s.call = call{tx: e.store.NewTx(), reply: w, zone: e.zone, session: s, engine: e, databases: e.store.Databases()}
	return s
}

// Execute runs one request, a command's name and then its arguments, and
// appends the reply. It keeps no reference to the request.
func (s *Session) Execute(request [][]byte) {
	reply := s.call.reply
	start := reply.Mark()
	if err := s.dispatch(request); err != nil {
		reply.Rewind(start)
		reply.Error(errorText(err))
	}
}

func (s *Session) dispatch(request [][]byte) error {
	cmd, err := s.commands.resolve(request)
	if err != nil {
		return err
	}
	args := request[cmd.words:]
	if cmd.flags&(write|readOnly) == 0 {
		return cmd.run(&s.call, args)
	}
	s.declareKeys(cmd, request, s.db)
	return s.call.tx.Run(s.db, func() error { return cmd.run(&s.call, args) })
}

// Sync blocks until all that the pending replies reveal is durable. Call it
// before sending them, and send none of them if it fails.
func (s *Session) Sync() error { return s.call.tx.Sync() }

// Closing reports whether the connection should send its pending replies and close.
func (s *Session) Closing() bool { return s.call.closing }

// Close ends the session, which must not be used again.
func (s *Session) Close() { s.call = call{closing: true} }
