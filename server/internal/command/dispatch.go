package command

import "github.com/bitroll/bitroll/storage"

const (
	errNoAuth  replyError = "NOAUTH Authentication required."
	errNoMulti replyError = "ERR Command not allowed inside a transaction"
)

// Execute runs one request, a command's name and then its arguments, and
// appends the reply. It keeps no reference to the request.
func (s *Session) Execute(request [][]byte) {
	s.AppendPushes()
	switch cmd, err := s.admit(request); {
	case err != nil:
		s.reject(cmd, err)
	case s.queue.open && cmd.flags&immediate == 0:
		s.enqueue(cmd, request)
	default:
		s.perform(cmd, request, false)
	}
	// CLIENT CACHING covers the next command, or the next whole transaction.
	if s.tracker != nil && !s.queue.open && !is(request[0], "CLIENT") {
		s.tracker.caching = false
	}
}

// admit finds a request's command, and checks that it may run now.
func (s *Session) admit(request [][]byte) (*command, error) {
	cmd, err := s.commands.resolve(request)
	s.last = cmd
	switch {
	case err != nil:
		return cmd, err
	case s.NeedsAuth() && cmd.flags&noAuth == 0:
		return cmd, errNoAuth
	case s.queue.open && cmd.flags&noMulti != 0:
		return cmd, errNoMulti
	}
	return cmd, nil
}

// reject answers a request that will not run, which dooms an open transaction.
// cmd is nil if it is unknown.
func (s *Session) reject(cmd *command, err error) {
	if cmd != nil {
		s.meter.countRejection(cmd)
	}
	if cmd != nil && cmd.name == "EXEC" {
		s.endTransaction()
		err = execAborted(err)
	} else if s.queue.open {
		s.queue = queue{open: true, doomed: true}
	}
	s.call.reply.Error(errorText(err))
}

// perform runs a command and leaves its reply. Inside EXEC its keys are already claimed.
func (s *Session) perform(cmd *command, request [][]byte, claimed bool) {
	reply := s.call.reply
	start := reply.Mark()
	s.startTiming(cmd, request)
	var err error
	switch {
	case claimed || cmd.flags&(write|readOnly) == 0:
		err = s.handle(cmd, request)
	case cmd.oneKey && cmd.onlyReads(request) && s.tracker == nil: // Tracking must begin under a claim.
		err = s.call.tx.Glance(s.db, request[1], func() error { return s.runBounded(cmd, request) })
	default:
		s.declareKeys(cmd, request, s.db)
		err = s.call.tx.Run(s.db, func() error { return s.handle(cmd, request) })
		s.endTrackedRun()
	}
	if err != nil {
		reply.Rewind(start)
		reply.Error(errorText(err))
		s.meter.countFailure(cmd)
	}
	s.processed++
	s.meter.count(cmd, s.endTiming(cmd, request))
}

func (s *Session) handle(cmd *command, request [][]byte) error {
	if s.tracker != nil {
		s.track(cmd, request)
	}
	switch {
	case !cmd.onlyReads(request):
	case cmd.oneKey:
		s.call.tx.CountRead(s.db, request[1])
	default:
		cmd.eachKey(request, s.db, s.call.databases, func(db int, key []byte, _ storage.Access) { s.call.tx.CountRead(db, key) })
	}
	return s.runBounded(cmd, request)
}
