package command

import "github.com/bitroll/bitroll/internal/prefetch"

// Prefetch prepares for requests that are about to be executed. Call it whenever
// input has come, even without a whole request: it ends the session's idle time.
func (s *Session) Prefetch(requests [][][]byte) {
	s.client.idleSince.Store(busy)
	s.stopwatch.stop()
	const worthwhile = 4
	if len(requests) < worthwhile {
		return
	}
	for _, request := range requests {
		// Nearly every command has its key first, and a wrong guess does no harm.
		if len(request) > 1 && len(request[1]) <= maxPrefetchedKey {
			s.call.tx.Hint(s.db, request[1])
		}
	}
	s.call.tx.Prefetch()
}

// maxPrefetchedKey is the length from which hashing a key twice costs more than a miss.
const maxPrefetchedKey = 512

// Touches adds the memory of its own that a short command uses.
func (s *Session) Touches(lines *prefetch.Set) {
	lines.Add(s, s.client, s.memory.lease)
	s.call.tx.Touches(lines)
}
