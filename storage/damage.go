package storage

import (
	"fmt"
	"sync/atomic"
	"time"
)

// damageLogInterval keeps clients that retry from flooding the log.
const damageLogInterval = 10 * time.Second

// damageLog counts the reads that the database file could not serve. Only the
// client that asked would learn of them otherwise.
type damageLog struct {
	reads    atomic.Int64
	loggedAt atomic.Pointer[time.Time]
}

// DamagedReads returns how many reads have found the database file damaged since
// the store was opened. The store goes on serving all that is sound.
func (s *Store) DamagedReads() int64 { return s.damage.reads.Load() }

// noteDamage reports a read that failed on one of the keys, which may be unknown.
func (s *Store) noteDamage(err error, keys []handle) {
	reads, now, last := s.damage.reads.Add(1), time.Now(), s.damage.loggedAt.Load()
	if last != nil && now.Sub(*last) < damageLogInterval || !s.damage.loggedAt.CompareAndSwap(last, &now) {
		return
	}
	log := s.opts.Log.With("error", err, "damaged_reads", reads)
	if len(keys) == 1 {
		log = log.With("db", keys[0].DB(), "key", fmt.Sprintf("%.128s", keys[0].Name()))
	}
	log.Error("a read met damage")
}
