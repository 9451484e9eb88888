package storage

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/storage/dump"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/types/boardtype"
	"github.com/bitroll/bitroll/storage/types/hashtype"
	"github.com/bitroll/bitroll/storage/types/listtype"
	"github.com/bitroll/bitroll/storage/types/settype"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/types/zsettype"
	"github.com/bitroll/bitroll/storage/value"
)

const (
	sampleDay = checkin.Day(20_000)
	farFuture = 32_503_680_000_000 // the year 3000
)

func (f *fixture) on(db int, key string, fn func(tx *Tx, key []byte) error, others ...string) {
	f.t.Helper()
	f.must(run(f.tx, db, Write, func(tx *Tx) error { return fn(tx, []byte(key)) }, append(others, key)...))
}

func (f *fixture) setBits(key string, count int, offset func(i uint64) uint64) {
	offsets := make([]uint64, count)
	for i := range offsets {
		offsets[i] = offset(uint64(i))
	}
	f.on(0, key, func(tx *Tx, key []byte) error { return ignore(stringtype.SetBits(tx.Key(key), offsets, true)) })
}

func (f *fixture) addMembers(db int, key string, from, to int) {
	var members [][]byte
	for i := from; i < to; i++ {
		members = append(members, fmt.Append(nil, "m", i))
	}
	f.on(db, key, func(tx *Tx, key []byte) error { return ignore(settype.Add(tx.Key(key), members)) })
}

// onBoard returns a function that applies what a constructor of changes returns.
func (f *fixture) onBoard(key string) func(checkin.Change, error) {
	return func(change checkin.Change, err error) {
		f.must(err)
		f.on(0, key, func(tx *Tx, key []byte) error { return ignore(boardtype.Change(tx.Key(key), change)) })
	}
}

// saveSample writes every form of value, and checkpoints.
func (f *fixture) saveSample() {
	noise := make([]byte, 3000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	f.put("", "the empty key", 0)
	f.put("short", "\x00\xffbytes", farFuture)
	f.put("doomed", "x", 0)
	f.put("dense", string(noise), farFuture+1)
	f.put("patched", string(noise[:2000]), 0)
	f.setBit("embedded", 1<<40)
	f.setBits("list", 100, func(i uint64) uint64 { return i << 50 })
	f.setBits("array", 1100, func(i uint64) uint64 { return 1<<20 + 53*i })
	f.on(0, "runs", func(tx *Tx, key []byte) error { return ignore(stringtype.Fill(tx.Key(key), 1000, 300_000, true)) })
	f.on(0, "array", func(tx *Tx, key []byte) error { tx.Key(key).Copy(tx.KeyIn(0, []byte("twin"))); return nil }, "twin")
	f.addMembers(0, "few", 0, 3)
	f.addMembers(0, "many", 0, 800)
	f.addMembers(1, "few", 5, 9)
	f.addMembers(2, "flushed", 0, 1)
	apply := f.onBoard("board")
	apply(checkin.Configure(checkin.Settings{Zone: "Asia/Tokyo", DayStart: 240, Window: 7, Quota: 3, Weekend: 0b1000001}))
	apply(checkin.Holiday((sampleDay + 3).Period(), checkin.Rest))
	for i := range checkin.Day(70) {
		apply(checkin.SignDays(fmt.Append(nil, int(i)), []checkin.Day{sampleDay + i%5, sampleDay + 4}))
	}
	apply(checkin.MakeUp([]byte("1"), sampleDay))
	apply(checkin.Excuse([]byte("2"), (sampleDay + 1).Period()))
	f.must(f.Checkpoint())

	f.cache.thrashUntil.Store(f.epoch.Load() + 1) // Only a thrashing cache patches.
	f.on(0, "patched", func(tx *Tx, key []byte) error { return ignore(stringtype.SetBit(tx.Key(key), 0, noise[0] < 0x80)) })
	f.must(f.Checkpoint())
}

// journalSample follows saveSample with every operation of format 1.
func (f *fixture) journalSample() {
	const ofFormat1 = 21
	for _, step := range f.journalSteps()[:ofFormat1] {
		step()
	}
}

// journalSteps follow saveSample, with a transaction for each operation.
func (f *fixture) journalSteps() []func() {
	portable := bitmap.FromBytes([]byte("portable"))
	payload, err := portable.Export(bitmap.Portable32, 1<<10)
	f.must(err)
	return []func(){
		func() { f.put("put", "value", farFuture+2) },
		func() { f.setBit("list", 77) },
		func() { f.setBits("bits", 9, func(i uint64) uint64 { return i * i << 20 }) },
		func() { f.addMembers(0, "many", 790, 810) },
		func() { f.onBoard("board")(checkin.Sign([]byte("900"), sampleDay+5)) },
		func() { f.on(0, "doomed", func(tx *Tx, key []byte) error { tx.Key(key).Delete(); return nil }) },
		func() {
			f.on(0, "runs", func(tx *Tx, key []byte) error { tx.Key(key).SetDeadline(farFuture + 3); return nil })
		},
		func() {
			f.on(0, "runs", func(tx *Tx, key []byte) error { return ignore(stringtype.SetBit(tx.Key(key), 2000, false)) })
		},
		func() {
			f.on(0, "filled", func(tx *Tx, key []byte) error { return ignore(stringtype.Fill(tx.Key(key), 5, 50, true)) })
		},
		func() {
			f.on(1, "field", func(tx *Tx, key []byte) error { return stringtype.SetField(tx.Key(key), 3, 12, 0xabc) })
		},
		func() { f.on(1, "field", func(tx *Tx, key []byte) error { return stringtype.Grow(tx.Key(key), 20) }) },
		func() {
			f.on(0, "short", func(tx *Tx, key []byte) error { return stringtype.SetRange(tx.Key(key), 4, []byte("range")) })
		},
		func() {
			f.on(0, "few", func(tx *Tx, key []byte) error { return ignore(settype.Remove(tx.Key(key), [][]byte{[]byte("m1")})) })
		},
		func() {
			f.on(0, "put", func(tx *Tx, key []byte) error { tx.Key(key).Rename(tx.KeyIn(0, []byte("renamed"))); return nil }, "renamed")
		},
		func() {
			f.on(0, "few", func(tx *Tx, key []byte) error { tx.Key(key).Copy(tx.KeyIn(0, []byte("copied"))); return nil }, "copied")
		},
		func() {
			f.on(0, "import", func(tx *Tx, key []byte) error {
				return ignore(stringtype.Import(tx.Key(key), payload, bitmap.Portable32))
			})
		},
		func() {
			f.on(0, "bits", func(tx *Tx, key []byte) error {
				return ignore(stringtype.MergeImport(tx.Key(key), payload, bitmap.Portable32))
			})
		},
		func() {
			f.on(0, "xor", func(tx *Tx, key []byte) error {
				return ignore(stringtype.Combine(bitmap.Xor, tx.Key(key), tx.Keys(bytes.Fields([]byte("dense runs absent")))))
			}, "dense", "runs", "absent")
		},
		func() {
			f.on(0, "both", func(tx *Tx, key []byte) error {
				return ignore(settype.Combine(set.Intersection, tx.Key(key), tx.Keys(bytes.Fields([]byte("few many")))))
			}, "few", "many")
		},
		func() {
			f.on(0, "ids", func(tx *Tx, key []byte) error {
				return ignore(boardtype.Store(tx.Key(key), tx.Key([]byte("board")), checkin.SignedAny(sampleDay.Period())))
			}, "board")
		},
		func() {
			f.tx.DeclareDatabase(2, Write)
			f.must(f.tx.Run(2, func() error { f.tx.Flush(2); return nil }))
		},
		f.onKey("hash", func(k *value.Key) error { return addElements(k, hashtype.Type, 0, 600) }),
		f.onKey("hash", func(k *value.Key) error { return ignore(hashtype.Delete(k, []byte("e7"))) }),
		f.onKey("zset", func(k *value.Key) error { return addElements(k, zsettype.Type, 0, 300) }),
		f.onKey("zset", func(k *value.Key) error { return ignore(zsettype.Remove(k, []byte("e7"))) }),
		f.onKey("zset", func(k *value.Key) error { return zsettype.RemoveRange(k, 100, 140) }),
		f.onKey("queue", func(k *value.Key) error { return addElements(k, listtype.Type, 0, 300) }),
		f.onKey("queue", func(k *value.Key) error { return listtype.Set(k, 200, []byte("e7")) }),
		f.onKey("queue", func(k *value.Key) error { return listtype.RemoveEqual(k, 0, 300, []byte("e7")) }),
		f.onKey("queue", func(k *value.Key) error { return listtype.Remove(k, 3, 150) }),
		f.onKey("board", func(k *value.Key) error {
			payload, err := dump.Write(k)
			return errors.Join(err, dump.Read(k, payload))
		}),
	}
}

func (f *fixture) onKey(key string, change func(*value.Key) error) func() {
	return func() { f.on(0, key, func(tx *Tx, key []byte) error { return change(tx.Key(key)) }) }
}

func addElements(k *value.Key, t *value.Type, from, to int) (err error) {
	for i := from; i < to && err == nil; i++ {
		err = t.Collection.Add(k, value.Element{Name: fmt.Append(nil, "e", i), Value: fmt.Append(nil, i*i), Score: float64(i % 7)})
	}
	return err
}

const sampleDatabases = 3

// facts are answers about a store, by question: "0 size", "0 keys", "0 key short".
type facts map[string]string

func ask(tx *Tx, question string) (answer string, err error) {
	db, topic := int(question[0]-'0'), question[2:]
	if topic == "import" {
		return fmt.Sprint(tx.store.ImportState()), nil
	}
	if key, ok := strings.CutPrefix(topic, "key "); ok {
		err = run(tx, db, Read, func(tx *Tx) error { answer = describe(tx.Key([]byte(key))); return nil }, key)
		return answer, err
	}
	err = tx.Run(db, func() error {
		if topic == "size" {
			answer = fmt.Sprint(tx.Size())
			return nil
		}
		var keys []string
		_, err := tx.Scan(0, 1<<30, func(key []byte, _ value.Kind) { keys = append(keys, string(key)+"\n") })
		answer = strings.Join(slices.Sorted(slices.Values(keys)), "")
		return err
	})
	return answer, err
}

func (f *fixture) facts() facts {
	f.t.Helper()
	known := facts{}
	learn := func(question string) string {
		answer, err := ask(f.tx, question)
		f.must(err)
		known[question] = answer
		return answer
	}
	learn("0 import")
	for db := range sampleDatabases {
		learn(fmt.Sprint(db, " size"))
		learn(fmt.Sprint(db, " key doomed"))
		for key := range strings.Lines(learn(fmt.Sprint(db, " keys"))) {
			learn(fmt.Sprint(db, " key ", strings.TrimSuffix(key, "\n")))
		}
	}
	return known
}

func (f *fixture) requireFacts(want facts) {
	f.t.Helper()
	got := f.facts()
	for _, question := range slices.Sorted(maps.Keys(want)) {
		if got[question] != want[question] {
			f.t.Fatalf("%q: %.200q, want %.200q", question, got[question], want[question])
		}
	}
}

// describe reads all of a value.
func describe(k *value.Key) string {
	var content []byte
	switch k.Kind() {
	case value.None:
	case stringtype.Kind:
		b, _, _ := stringtype.Get(k)
		content = fmt.Append(b.AppendRange(nil, 0, min(b.Len(), 1<<16)), b.Len(), b.Count())
		if b.Len() > 1<<16 {
			content = fmt.Append(content, slices.Collect(b.Ones(1<<19, 8*b.Len()-1)))
		}
	case settype.Kind:
		s, _ := settype.Get(k)
		var members []string
		s.Each(func(member []byte) { members = append(members, fmt.Sprint(string(member), s.Has(member))) })
		content = fmt.Append(nil, s.Len(), slices.Sorted(slices.Values(members)))
	case boardtype.Kind:
		b, _ := boardtype.Get(k)
		week := checkin.Period{First: sampleDay, Last: sampleDay + 6}
		content = fmt.Append(nil, b.Settings(), b.UserCount(), b.Daily(week, week.Last))
		users, _ := b.Scan(checkin.SignedAny(week), 0, 1000)
		for _, name := range users {
			content = b.User([]byte(name)).AppendCalendar(append(content, name...), week, week.Last)
		}
	default:
		var elements []string
		types.Of(k.Kind()).Collection.Each(k.Value(), func(e value.Element) { elements = append(elements, fmt.Sprint(e)) })
		if k.Kind() == hashtype.Kind { // Its order depends on the seed.
			slices.Sort(elements)
		}
		content = fmt.Append(nil, elements)
	}
	return fmt.Sprint(k.Kind(), " ", k.Deadline(), " ", len(content), " ", crc32.ChecksumIEEE(content))
}
