package storage

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

type modelKey struct {
	db   int
	name string
}

type modelValue struct {
	data     []byte
	deadline int64
}

// modelRun applies random operations to a store and to plain maps.
type modelRun struct {
	*fixture
	rng   *rand.Rand
	names []string
	want  map[modelKey]modelValue
}

func TestAgreesWithModel(t *testing.T) {
	configurations := map[string]Options{
		"defaults":      {},
		"tiny journal":  {CheckpointBytes: 8 << 10, Sync: SyncEverySecond},
		"tiny budget":   {MaxMemory: 256 << 10, Sync: SyncEverySecond},
		"no room to do": {MaxMemory: 16 << 10, Sync: SyncEverySecond},
	}
	for name, opts := range configurations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := &modelRun{fixture: newFixture(t, opts), rng: rand.New(rand.NewPCG(1, uint64(len(name)))), want: map[modelKey]modelValue{}}
			m.names = []string{"", "\x00\xff", strings.Repeat("long", 10_000)}
			for i := range 150 {
				m.names = append(m.names, fmt.Sprint("key:", i))
			}
			for range 12 {
				for range 250 {
					m.step()
				}
				m.verify()
				[]func(){m.restart, m.crash, func() { m.must(m.Checkpoint()) }}[m.rng.IntN(3)]()
				m.verify()
			}
		})
	}
}

func (m *modelRun) live(key modelKey) (modelValue, bool) {
	if expired(m.want[key].deadline, m.clock.Load()) {
		delete(m.want, key)
	}
	value, ok := m.want[key]
	return value, ok
}

func (m *modelRun) step() {
	db := m.rng.IntN(2)
	names := make([]string, 3)
	for i := range names {
		names[i] = m.names[m.rng.IntN(1+m.rng.IntN(len(m.names)))]
		m.tx.Declare(db, []byte(names[i]), Read)
	}
	m.tx.Declare(db, []byte(names[0]), Write)
	flush := m.rng.IntN(400) == 0
	if flush {
		m.tx.DeclareDatabase(db, Write)
	}
	m.must(m.tx.Run(db, func() error {
		for range 1 + m.rng.IntN(2) {
			if flush {
				m.flush(db)
			}
			if err := m.operate(db, names); err != nil {
				return err
			}
		}
		return nil
	}))
	m.clock.Add(int64(m.rng.IntN(3)))
}

func (m *modelRun) flush(db int) {
	m.tx.Flush(db)
	for key := range m.want {
		if key.db == db {
			delete(m.want, key)
		}
	}
}

func (m *modelRun) operate(db int, names []string) (err error) {
	key, name := modelKey{db, names[0]}, []byte(names[0])
	value, exists := m.live(key)
	scale := []int{4, 4, 200, 30_000}[m.rng.IntN(4)]
	switch m.rng.IntN(8) {
	case 0:
		if m.tx.Key(name).Delete() != exists {
			m.t.Errorf("Delete(%q) = %v", name, !exists)
		}
		delete(m.want, key)
		return nil
	case 1:
		if !exists {
			return nil
		}
		value.deadline = m.clock.Load() + int64(m.rng.IntN(500))
		m.tx.Key(name).SetDeadline(value.deadline)
	case 2:
		value = modelValue{data: m.randomBytes(scale)}
		stringtype.Put(m.tx.Key(name), value.data, 0)
	case 3:
		start, p := m.rng.IntN(scale), append(m.randomBytes(scale), 1)
		value.data = padded(value.data, start+len(p))
		copy(value.data[start:], p)
		err = stringtype.SetRange(m.tx.Key(name), uint64(start), p)
	case 4:
		a, _ := m.live(modelKey{db, names[1]})
		b, _ := m.live(modelKey{db, names[2]})
		value = modelValue{data: padded(a.data, len(b.data))}
		for i := range b.data {
			value.data[i] ^= b.data[i]
		}
		_, err = stringtype.Combine(bitmap.Xor, m.tx.Key(name), m.tx.Keys([][]byte{[]byte(names[1]), []byte(names[2])}))
		if len(value.data) == 0 {
			delete(m.want, key)
			return err
		}
	default:
		offset := m.rng.IntN(8 * scale)
		value.data = padded(value.data, offset/8+1)
		value.data[offset/8] |= 0x80 >> (offset % 8)
		_, err = stringtype.SetBit(m.tx.Key(name), uint64(offset), true)
	}
	m.want[key] = value
	return err
}

func (m *modelRun) randomBytes(limit int) []byte {
	p := make([]byte, m.rng.IntN(limit))
	for i := range p {
		p[i] = byte(m.rng.Uint32())
	}
	return p
}

// padded returns a copy of p with at least n bytes.
func padded(p []byte, n int) []byte {
	return append(slices.Clone(p), make([]byte, max(0, n-len(p)))...)
}

func (m *modelRun) verify() {
	m.t.Helper()
	for db := range 2 {
		var count int64
		for _, name := range m.names {
			want, wanted := m.live(modelKey{db, name})
			count += int64(one(wanted))
			m.must(run(m.tx, db, Read, func(tx *Tx) error {
				got, exists, err := contents(tx, name)
				if deadline := tx.Key([]byte(name)).Deadline(); exists != wanted || !bytes.Equal(got, want.data) || deadline != want.deadline {
					m.t.Errorf("db %d key %.20q: exists %v, %d bytes, deadline %d; want %v, %d bytes, %d",
						db, name, exists, len(got), deadline, wanted, len(want.data), want.deadline)
				}
				return err
			}, name))
		}
		eventually(m.t, fmt.Sprintf("db %d has %d keys", db, count), func() bool { return m.size(db) == count })
	}
}
