package command

import (
	"time"

	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// Options configures an Engine.
type Options struct {
	// Zone decides what day it is for check-in commands. Nil means time.Local.
	Zone *time.Location
}

// An Engine holds what all connections share.
type Engine struct {
	store    *storage.Store
	zone     *time.Location
	commands *table
}

// NewEngine returns an engine that runs commands against store.
func NewEngine(store *storage.Store, opts Options) *Engine {
	if opts.Zone == nil {
		opts.Zone = time.Local
	}
	return &Engine{store: store, zone: opts.Zone, commands: newTable(allCommands())}
}

// A Session runs the commands of one connection, on one goroutine at a time.
type Session struct {
	commands *table
	call     call
	db       int
}

// NewSession returns a session that appends its replies to w.
func (e *Engine) NewSession(w *resp.Writer) *Session {
	return &Session{
		commands: e.commands,
		call:     call{tx: e.store.NewTx(), reply: w, zone: e.zone, databases: e.store.Databases()},
	}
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
	cmd := s.commands.find(request[0])
	switch {
	case cmd == nil:
		return unknownCommand(request)
	case !cmd.accepts(len(request)):
		return wrongArity(cmd.name)
	case cmd.flags&(write|readOnly) == 0:
		return cmd.run(&s.call, request[1:])
	}
	s.declareKeys(cmd, request)
	return s.call.tx.Run(s.db, func() error { return cmd.run(&s.call, request[1:]) })
}

func (s *Session) declareKeys(cmd *command, request [][]byte) {
	if cmd.flags&wholeStore != 0 {
		s.call.tx.DeclareAll(storage.Write)
	}
	for _, keys := range cmd.keys {
		for _, key := range keys.in(request) {
			s.call.tx.Declare(s.db, key, keys.access)
		}
	}
}

// Sync blocks until all that the pending replies reveal is durable. Call it
// before sending them, and send none of them if it fails.
func (s *Session) Sync() error { return s.call.tx.Sync() }

// Closing reports whether the connection should send its pending replies and close.
func (s *Session) Closing() bool { return s.call.closing }

// Close ends the session, which must not be used again.
func (s *Session) Close() { s.call = call{closing: true} }
