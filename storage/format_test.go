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

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/internal/journal"
)

var writeSample = flag.Bool("write-sample", false, "write the sample folder in testdata anew")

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
	f.must(f.journal.Settle())
	image := folder.OS(f.image())
	f.must(os.Truncate(image.Path(databaseFile), f.disk.Size()))
	for _, name := range journal.FileNames() {
		data, err := os.ReadFile(image.Path(name))
		f.must(err)
		const zerosOfLastFrame = 64
		f.must(os.Truncate(image.Path(name), int64(len(bytes.TrimRight(data, "\x00"))+zerosOfLastFrame)))
	}
	f.must(os.Remove(image.Path(lockFile)))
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
	dir := copyFolder(t, sampleFolder())
	if report, err := Check(t.Context(), dir, nil); err != nil || !report.Unfinished || report.Transactions != 21 || report.Keys != 15 {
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
	pieces pieceBytes
}

// pieceBytes is a source that holds its pieces by ID.
type pieceBytes map[piece.ID][]byte

func (p pieceBytes) Read(id piece.ID, decode func([]byte) error) error { return decode(p[id]) }
func (pieceBytes) Crowded() bool                                       { return false }
func (pieceBytes) Loaded(piece.Piece, int)                             {}

func readSample(t testing.TB) (values []savedValue, records [][]byte) {
	f := &fixture{t: t}
	dir := folder.OS(sampleFolder())
	db, err := disk.Inspect(dir.Path(databaseFile), nil)
	f.must(err)
	defer func() { f.must(db.Close()) }()
	state := db.State()
	f.must(db.Range(state.Spaces[0].ID, 0, math.MaxUint64, func(r disk.Record) bool {
		v := savedValue{disk.Record{Key: slices.Clone(r.Key), Type: r.Type, Value: slices.Clone(r.Value), Pieces: slices.Clone(r.Pieces)}, pieceBytes{}}
		for _, id := range r.Pieces.IDs() {
			f.must(db.ReadPiece(id, func(data []byte) error { v.pieces[id] = slices.Clone(data); return nil }))
		}
		values = append(values, v)
		return true
	}))
	_, err = journal.Replay(dir, state.Identity(), state.Mark, func(record []byte) error {
		records = append(records, slices.Clone(record))
		return nil
	})
	f.must(err)
	return values, records
}

func TestSampleFolderHasEveryForm(t *testing.T) {
	values, records := readSample(t)
	operations, forms, types := map[opcode]bool{}, map[byte]bool{}, map[byte]bool{}
	for _, record := range records {
		operations[opcode(record[1])] = true
	}
	for _, v := range values {
		types[v.Type] = true
		for _, data := range v.pieces {
			if Kind(v.Type&kindMask) == KindString {
				forms[data[0]] = true
			}
		}
		// The head ends in a patch: the first piece, one flip, at offset zero.
		if string(v.Key) == "patched" && !bytes.HasSuffix(v.Value, []byte{0, 1, 0}) {
			t.Errorf("no patch in %x", v.Value)
		}
	}
	past := wire.NewReader(nil)
	if len(operations) != int(opFill) || new(Store).NewTx().parseOperation(opFill+1, 0, nil, &past) != nil {
		t.Errorf("the journal has only the operations %v", operations)
	}
	if len(forms) != 4 || len(types) != 6 {
		t.Errorf("forms of pieces %v, types of records %v", forms, types)
	}
}
