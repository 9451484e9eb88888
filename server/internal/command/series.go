package command

import (
	"bytes"

	"github.com/bitroll/bitroll/storage"
)

// maxSeriesReplies ends a series early, so that the connection can send replies.
const maxSeriesReplies = 64 << 10

// A series is quick commands that follow each other on the same key, such as
// SETBIT and EXPIRE, or many writes to one large value. It claims the key once,
// so connections that share a hot key do not queue for it at every command.
type series struct {
	commands []*command
	items    [][]byte
	access   storage.Access
}

// canBeSerial reports whether a command is quick and uses only its first argument as a key.
func (cmd *command) canBeSerial() bool { return cmd.flags&(fast|instant) != 0 && cmd.oneKey }

// ExecuteSome runs one or more of the requests, from the first on, as Execute
// would, and returns how many.
func (s *Session) ExecuteSome(requests [][][]byte) (done int) {
	if len(requests) > 1 && sameKey(requests[0], requests[1]) && s.findSeries(requests) {
		if done = s.runSeries(requests); done > 0 {
			return done
		}
	}
	s.Execute(requests[0])
	return 1
}

func sameKey(a, b [][]byte) bool { return len(a) > 1 && len(b) > 1 && bytes.Equal(a[1], b[1]) }

func (s *Session) findSeries(requests [][][]byte) bool {
	if s.queue.open || s.tracker != nil || s.NeedsAuth() {
		return false
	}
	run := &s.series
	run.commands, run.access = run.commands[:0], storage.Read
	for _, request := range requests {
		cmd, err := s.commands.resolve(request)
		if err != nil || !cmd.serial || !sameKey(requests[0], request) {
			break
		}
		run.commands, run.access = append(run.commands, cmd), max(run.access, cmd.keys[0].access)
	}
	return len(run.commands) > 1
}

// runSeries returns 0, and has replied nothing, if storage refuses. Either
// nothing was written then or the store has failed, so each command can be
// tried alone and get its own answer.
func (s *Session) runSeries(requests [][][]byte) (done int) {
	tx, reply, commands := s.call.tx, s.call.reply, s.series.commands
	start, processed := reply.Mark(), s.processed
	tx.Declare(s.db, requests[0][1], s.series.access)
	err := tx.Run(s.db, func() error {
		s.prefetchSeries(requests[:len(commands)])
		for ; done < len(commands) && (done == 0 || reply.Len() < maxSeriesReplies); done++ {
			s.last = commands[done]
			s.perform(s.last, requests[done], true)
		}
		return nil
	})
	if err != nil {
		reply.Rewind(start)
		s.processed = processed
		return 0
	}
	return done
}

func (s *Session) prefetchSeries(requests [][][]byte) {
	const worthwhile = 4
	prefetch := s.series.commands[0].prefetch
	if prefetch == nil || len(requests) < worthwhile {
		return
	}
	items := s.series.items[:0]
	for _, request := range requests {
		if len(request) > 2 {
			items = append(items, request[2])
		}
	}
	prefetch(&s.call, requests[0][1], items)
	clear(items)
	s.series.items = items
}
