package storage

import (
	"bytes"
	"errors"
	"maps"
	"testing"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/wire"
)

// FuzzValue replaces the head and one piece of a saved value, as damage that
// passed the checksums would. What is not refused must be fit for use.
func FuzzValue(f *testing.F) {
	values, _ := readSample(f)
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
		if v.Type == byte(KindString) || verifyValue(v.Record, v.pieces) != nil {
			return
		}
		value, err := decodeValue(v.Record, v.pieces)
		if err != nil {
			t.Fatal(err)
		}
		tx := new(Store).NewTx()
		tx.Declare(0, nil, Read)
		tx.handles[0].setObject(value)
		if b, isString := value.(*bitmap.Bitmap); isString && b.Len() > 0 {
			ones := uint64(0)
			for range b.Ones(0, 8*b.Len()-1) {
				ones++
			}
			if ones != b.Count() {
				t.Fatalf("%d bits are set, but the count is %d", ones, b.Count())
			}
		}
		want := describe(tx, nil)
		if tx.handles[0].setObject(clone(value)); describe(tx, nil) != want {
			t.Fatal("its copy reads otherwise")
		}
	})
}

// FuzzJournalRecord parses what a frame's checksum let through.
func FuzzJournalRecord(f *testing.F) {
	_, records := readSample(f)
	for _, record := range records {
		f.Add(record)
		f.Add(record[:len(record)-1])
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		_, err := new(Store).NewTx().parseRecord(record)
		if err != nil && !errors.Is(err, wire.ErrMalformed) {
			t.Fatal(err)
		}
		if err != nil || len(record) == 1 {
			return
		}
		// An operation knows where it ends, whatever follows it.
		if _, err := new(Store).NewTx().parseRecord(append(bytes.Clone(record), record[1:]...)); err != nil {
			t.Fatalf("twice in a row: %v", err)
		}
		if _, err := new(Store).NewTx().parseRecord(record[:len(record)-1]); err == nil {
			t.Fatal("it parses without its last byte")
		}
	})
}
