package storage

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/bitroll/bitroll/storage/internal/journal"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

// ledger is a series of transactions over several keys, in which one that is
// lost, torn or repeated changes the result.
type ledger struct {
	rng    *rand.Rand
	huge   bool                // whether some records are large enough to be written in parts
	states []map[string]string // the keys after each number of transactions
}

var ledgerKeys = []string{"count", "mask", "sum", "large", "moved"}

func newLedger(rng *rand.Rand) *ledger {
	return &ledger{rng: rng, states: []map[string]string{{}}}
}

func (l *ledger) begun() int { return len(l.states) - 1 }

func (l *ledger) random(size int) []byte {
	p := make([]byte, size)
	for i := range p {
		p[i] = byte(l.rng.Uint32())
	}
	return p
}

// next runs one more transaction.
func (l *ledger) next(tx *Tx) error {
	state := maps.Clone(l.states[l.begun()])
	l.states = append(l.states, state)
	mask := l.random(1 + l.rng.IntN(2000))
	sum := padded([]byte(state["sum"]), len(mask))
	for i := range mask {
		sum[i] ^= mask[i]
	}
	state["count"], state["mask"], state["sum"] = strconv.Itoa(l.begun()), string(mask), string(sum)
	large := l.begun()%3 == 0
	if large {
		size := 20_000
		if l.huge && l.begun()%2 == 0 {
			size = journal.LargeRecord
		}
		state["moved"], state["large"] = state["large"], string(l.random(size))
	}
	return run(tx, 0, Write, func(tx *Tx) error {
		stringtype.Put(tx.Key([]byte("count")), []byte(state["count"]), 0)
		stringtype.Put(tx.Key([]byte("mask")), mask, 0)
		if large {
			tx.Key([]byte("large")).Rename(tx.KeyIn(0, []byte("moved")))
			stringtype.Put(tx.Key([]byte("large")), []byte(state["large"]), 0)
		}
		return xorInto(tx, "sum", "mask")
	}, ledgerKeys...)
}

// audit returns how many transactions a reader is told of, and an error unless
// it sees exactly their result.
func (l *ledger) audit(s *Store) (count int, err error) {
	tx, got := s.NewTx(), map[string]string{}
	err = run(tx, 0, Read, func(tx *Tx) error {
		for _, key := range ledgerKeys {
			value, _, err := contents(tx, key)
			if got[key] = string(value); err != nil {
				return err
			}
		}
		return nil
	}, ledgerKeys...)
	if err := errors.Join(err, tx.Sync()); err != nil {
		return 0, err
	}
	count = slices.IndexFunc(l.states, func(state map[string]string) bool { return state["count"] == got["count"] })
	for _, key := range ledgerKeys {
		if count < 0 || got[key] != l.states[count][key] {
			return 0, fmt.Errorf("%s is not what %q transactions make it", key, got["count"])
		}
	}
	return count, nil
}

// auditFolder opens a folder twice, and must find the same transactions, at
// least the promised number.
func (l *ledger) auditFolder(dir string, promised int) error {
	var counts [2]int
	for i := range counts {
		s, err := Open(dir, Options{Databases: 1, Seed: 1})
		if err != nil {
			return err
		}
		counts[i], err = l.audit(s)
		if err := errors.Join(err, s.Close()); err != nil {
			return err
		}
	}
	if counts[0] < promised || counts[1] != counts[0] {
		return fmt.Errorf("%d transactions were promised, but two starts found %v", promised, counts)
	}
	return nil
}
