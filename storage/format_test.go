package storage

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/storage/backup"
	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/internal/format1"
	"github.com/bitroll/bitroll/storage/internal/journal"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

var writeSample = flag.Bool("write-sample", false, "write the sample folder of the present format, for its release")

// releasedSample was written by the release with format 1.
const releasedSample = "../testdata/format1"

func sampleFolder() string { return fmt.Sprint("../testdata/format", disk.Format) }

func copyFolder(t testing.TB, from string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "copy")
	if err := os.CopyFS(dir, os.DirFS(from)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func (f *fixture) reopenAt(dir string) {
	f.t.Helper()
	f.must(f.Close())
	f.dir = dir
	f.open()
}

func (f *fixture) writeSampleFolder() {
	f.must(f.journal.Confirm())
	image := folder.OS(f.image())
	f.must(os.Truncate(image.Path(folder.DatabaseFile), f.disk.Size()))
	for _, name := range journal.FileNames() {
		data, err := os.ReadFile(image.Path(name))
		f.must(err)
		const zerosOfLastFrame = 64
		f.must(os.Truncate(image.Path(name), int64(len(bytes.TrimRight(data, "\x00"))+zerosOfLastFrame)))
	}
	f.must(os.Remove(image.Path(folder.LockFile)))
	f.must(os.RemoveAll(sampleFolder()))
	f.must(os.CopyFS(sampleFolder(), os.DirFS(string(image))))
}

// If this fails, folders that users have no longer open as they should.
func TestSampleFolderOpens(t *testing.T) {
	f := newFixture(t, Options{})
	f.saveSample()
	f.journalSample()
	if *writeSample {
		f.writeSampleFolder()
	}
	want := f.facts()
	dir := copyFolder(t, releasedSample)
	if report, err := backup.Check(t.Context(), dir, nil); err != nil || !report.Unfinished || report.Transactions != 21 || report.Keys != 15 {
		t.Fatalf("%+v, %v", report, err)
	}
	f.reopenAt(dir)
	f.requireFacts(want)
	f.restart()
	f.requireFacts(want)
}

// savedValue is a record with its pieces.
type savedValue struct {
	disk.Record
	seed   uint64
	pieces pieceBytes
}

// pieceBytes holds pieces by ID.
type pieceBytes map[piece.ID][]byte

func (v *savedValue) source() piece.Source {
	return piece.Uncached(func(id piece.ID, decode func([]byte) error) error { return decode(v.pieces[id]) })
}

func (v *savedValue) verify() error { return types.Verify(&v.Record, v.seed, v.source()) }

// readSample returns the values in a folder, and the operations of its journal's records.
func readSample(t testing.TB, path string) (values []savedValue, records [][]byte) {
	f := &fixture{t: t}
	dir := folder.OS(path)
	db, err := disk.Inspect(dir.Path(folder.DatabaseFile), nil)
	f.must(err)
	defer func() { f.must(db.Close()) }()
	state := db.State()
	f.must(db.Range(state.Spaces[0].ID, 0, math.MaxUint64, func(r disk.Record) bool {
		v := savedValue{disk.Record{Key: slices.Clone(r.Key), Type: r.Type, Value: slices.Clone(r.Value), Pieces: slices.Clone(r.Pieces)}, state.Seed, pieceBytes{}}
		for _, id := range r.Pieces.IDs() {
			f.must(db.ReadPiece(id, func(data []byte) error { v.pieces[id] = slices.Clone(data); return nil }))
		}
		values = append(values, v)
		return true
	}))
	if !state.Journaled {
		return values, nil
	}
	_, err = journal.Replay(dir, state.Identity(), state.Mark, func(record []byte) error {
		records = append(records, slices.Clone(format1.Operations(&state, record)))
		return nil
	})
	f.must(err)
	return values, records
}

// opcodesIn returns the codes of the operations in some records, in order.
func opcodesIn(t testing.TB, records [][]byte) (codes []value.Opcode) {
	for _, record := range records {
		operations, err := new(types.Parser).Parse(record)
		if err != nil {
			t.Fatal(err)
		}
		for _, op := range operations {
			codes = append(codes, op.Code)
		}
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

func TestSampleFolderHasEveryForm(t *testing.T) {
	values, records := readSample(t, releasedSample)
	forms, recordTypes := map[byte]bool{}, map[byte]bool{}
	for _, v := range values {
		recordTypes[v.Type] = true
		for _, data := range v.pieces {
			if types.KindOf(&v.Record) == stringtype.Kind {
				forms[data[0]] = true
			}
		}
		// The head ends in a patch: the first piece, one flip, at offset zero.
		if string(v.Key) == "patched" && !bytes.HasSuffix(v.Value, []byte{0, 1, 0}) {
			t.Errorf("no patch in %x", v.Value)
		}
	}
	if operations := opcodesIn(t, records); len(operations) != 21 {
		t.Errorf("the journal has only the operations %v", operations)
	}
	if len(forms) != 4 || len(recordTypes) != 6 {
		t.Errorf("forms of pieces %v, types of records %v", forms, recordTypes)
	}
}

// Changing a key saves it in the present format, beside those that stay as they are.
func TestReleasedValuesTakeChanges(t *testing.T) {
	f := newFixture(t, Options{})
	f.saveSample()
	f.journalSample()
	change := func() {
		f.setBit("array", 1<<20+1)
		f.setBit("patched", 3)
		f.setBit("embedded", 5)
		f.addMembers(0, "many", 5000, 5010)
		f.onBoard("board")(checkin.Sign([]byte("newcomer"), sampleDay))
	}
	change()
	want := f.facts()
	f.reopenAt(copyFolder(t, releasedSample))
	change()
	f.must(f.Checkpoint())
	f.crash()
	f.requireFacts(want)
	f.restore(f.takeBackup())
	f.requireFacts(want)
}

func TestReleasedFolderIsCompacted(t *testing.T) {
	f := newFixture(t, Options{})
	f.saveSample()
	f.journalSample()
	want, dir := f.facts(), copyFolder(t, releasedSample)
	f.must(ignore(backup.Compact(t.Context(), dir, Recover, nil)))
	f.reopenAt(dir)
	f.requireFacts(want)
}
