package disk

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
)

// newFilled has records of two pages each, which all hold the first piece.
func newFilled(t *testing.T) *fixture {
	f := newFixture(t)
	stage := f.stage()
	id, err := stage.AddPiece(textPiece{text: "piece"}, nil)
	f.must(err)
	var records []Record
	for i := range uint64(20) {
		records = append(records, Record{Hash: i << 59, Type: 1, Pieces: piece.NewList([]piece.ID{id}), Value: bytes.Repeat([]byte("v"), os.Getpagesize())})
	}
	f.add(stage, records...)
	f.finish(stage)
	return f
}

func checkFile(path string) error {
	db, err := Inspect(path, func(_, _ int64) error { return nil })
	if err != nil {
		return err
	}
	_, err = db.Check(func(Record) error { return nil }, func(_, _ int64) error { return nil })
	return errors.Join(err, db.Close())
}

// bbolt would overflow the stack on the first, overwrite live data after the
// next two, and use up memory freeing the last.
func TestPagesThatWouldMisleadBbolt(t *testing.T) {
	f := newFilled(t)
	pages, err := lastCommit(f.file)
	f.must(err)
	var root uint64
	f.must(f.view(func(r *reader) error { root = uint64(r.tx.Bucket(blocksBucket).Root()); return nil }))
	top, err := pages.node(root, bounds{})
	f.must(errors.Join(err, f.Close()))
	sound, err := os.ReadFile(f.path)
	f.must(errors.Join(err, checkFile(f.path)))
	leaf := top.child(top.count() - 1)
	for name, c := range map[string]struct {
		page, offset uint64
		content      []byte
	}{
		"a branch is its own child": {root, headerSize + 8, native.AppendUint64(nil, root)},
		"a leaf is free":            {pages.freeList, headerSize, native.AppendUint64(nil, leaf)},
		"a leaf's end is free":      {pages.freeList, headerSize, native.AppendUint64(nil, leaf+1)},
		"a leaf has no end":         {leaf, 12, native.AppendUint32(nil, 1<<31)},
	} {
		data := bytes.Clone(sound)
		copy(data[c.page*pages.pageSize+c.offset:], c.content)
		f.must(os.WriteFile(f.path, data, 0o600))
		checked := checkFile(f.path)
		db, err := Open(f.dir, "test.db")
		if err == nil {
			f.DB = db
			f.publish(f.stage(Record{Hash: math.MaxUint64, Type: 1}))
			_, err = f.Merge()
			err = errors.Join(err, f.Close())
		}
		if !errors.Is(checked, ErrDamaged) || !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: the check says %v, and using it %v", name, checked, err)
		}
	}
}

// Checksums cannot catch what a bug wrote.
func TestCheckFindsBrokenInvariants(t *testing.T) {
	space, first := newKey(uint64(testSpace)), newKey(1)
	for want, spoil := range map[string]func(w *writer) error{
		"but counts 7":       func(w *writer) error { return w.put(w.counts, space, Counts{Keys: 7}.encode(newValue(0))) },
		"to no database":     func(w *writer) error { return w.counts.Delete(space) },
		"piece 1 is missing": func(w *writer) error { return w.pieces.Delete(first) },
		"has no count":       func(w *writer) error { return w.refs.Delete(first) },
		"are wrong":          func(w *writer) error { return w.setReferences(first, 19) },
		"does not follow":    func(w *writer) error { return w.blocks.Delete(newKey(uint64(testSpace), 0)) },
		"entry is missing":   func(w *writer) error { return w.blocks.Delete(newKey(uint64(testSpace), math.MaxUint64)) },
		"out of place": func(w *writer) error {
			return w.putBlocks(testSpace, block{entries: (&Record{Hash: 1, Type: 1}).appendEntry(nil)})
		},
	} {
		f := newFilled(t)
		f.must(errors.Join(f.update(spoil), f.Close()))
		if err := checkFile(f.path); !errors.Is(err, ErrDamaged) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}
