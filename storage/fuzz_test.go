package storage

import (
	"bytes"
	"errors"
	"maps"
	"testing"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

// FuzzValue replaces the head and one piece of a saved value, as damage that
// passed the checksums would. What is not refused must be fit for use.
func FuzzValue(f *testing.F) {
	values, _ := readSample(f, releasedSample)
	present := newFixture(f, Options{})
	present.saveSample()
	present.onBoard("small")(checkin.Sign([]byte("user"), sampleDay))
	present.must(present.Close())
	more, _ := readSample(f, present.dir)
	values = append(values, more...)
	for i, v := range values {
		f.Add(uint8(i), v.Value, uint8(0), []byte{})
		for k, id := range v.Pieces.IDs() {
			f.Add(uint8(i), v.Value, uint8(k), v.pieces[id])
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, head []byte, whichPiece uint8, data []byte) {
		v := values[int(which)%len(values)]
		v.Value, v.pieces = head, maps.Clone(v.pieces)
		if ids := v.Pieces.IDs(); len(ids) > 0 && len(data) > 0 {
			v.pieces[ids[int(whichPiece)%len(ids)]] = data
		}
		if types.IsShort(&v.Record) || v.verify() != nil {
			return
		}
		var k, twin value.Key
		record := &value.Record{Seed: v.seed}
		k.Open(nil, 0, false, record)
		twin.Open(nil, 1, true, record)
		if err := types.Load(&k, &v.Record, v.source()); err != nil {
			t.Fatal(err)
		}
		if b, _, err := stringtype.Get(&k); err == nil && b.Len() > 0 {
			ones := uint64(0)
			for range b.Ones(0, 8*b.Len()-1) {
				ones++
			}
			if ones != b.Count() {
				t.Fatalf("%d bits are set, but the count is %d", ones, b.Count())
			}
		}
		want := describe(&k)
		if k.Copy(&twin); describe(&twin) != want {
			t.Fatal("its copy reads otherwise")
		}
	})
}

// FuzzJournalRecord parses what a frame's checksum let through.
func FuzzJournalRecord(f *testing.F) {
	_, records := readSample(f, releasedSample)
	for _, record := range records {
		f.Add(record)
		f.Add(record[:len(record)-1])
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		_, err := new(types.Parser).Parse(record)
		if err != nil && !errors.Is(err, wire.ErrMalformed) {
			t.Fatal(err)
		}
		if err != nil || len(record) == 0 {
			return
		}
		// An operation knows where it ends, whatever follows it.
		if _, err := new(types.Parser).Parse(append(bytes.Clone(record), record...)); err != nil {
			t.Fatalf("twice in a row: %v", err)
		}
		if _, err := new(types.Parser).Parse(record[:len(record)-1]); err == nil {
			t.Fatal("it parses without its last byte")
		}
	})
}
