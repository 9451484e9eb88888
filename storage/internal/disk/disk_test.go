package disk

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/internal/folder"
)

const (
	testSpace SpaceID = 1
	testFile          = "test.db"
)

type fixture struct {
	*DB
	t *testing.T
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{DB: &DB{dir: folder.OS(t.TempDir())}, t: t}
	f.must(Create(f.dir, testFile, 1))
	f.open()
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) open() {
	db, err := Open(f.dir, testFile)
	f.must(err)
	f.DB = db
}

func (f *fixture) reopen() {
	f.must(errors.Join(f.Close(), checkFile(f.path)))
	f.open()
}

func (f *fixture) stage(records ...Record) *Stage {
	stage := f.NewStage(f.state.Epoch + 1)
	f.add(stage, records...)
	return stage
}

func (f *fixture) add(stage *Stage, records ...Record) {
	var batch Batch
	for i := range records {
		batch.Add(&records[i])
	}
	f.must(stage.AddBatch(testSpace, &batch))
}

func (f *fixture) publish(stage *Stage) {
	state := f.State()
	state.Spaces = []Space{{ID: testSpace}}
	f.must(stage.Publish(state))
}

func (f *fixture) finish(stage *Stage) (released []piece.ID) {
	f.publish(stage)
	released, err := f.Merge()
	f.must(err)
	return released
}

func (f *fixture) flush() {
	flushed := f.State()
	flushed.Spaces = nil
	f.must(f.SetState(flushed))
}

func (f *fixture) value(hash uint64, key string) (value []byte, err error) {
	err = f.Get(testSpace, hash, []byte(key), func(r Record) error {
		value = append([]byte{}, r.Value...)
		return nil
	})
	return value, err
}

func (f *fixture) entriesIn(bucket []byte) (n int) {
	f.must(f.view(func(r *reader) error { n = r.tx.Bucket(bucket).Stats().KeyN; return nil }))
	return n
}

type textPiece struct {
	piece.Piece
	text string
}

func (p textPiece) Encode(dst []byte, children []piece.ID) []byte {
	if children != nil {
		dst = wire.AppendBytes(dst, piece.NewList(children))
	}
	return append(dst, p.text...)
}

func TestMergeAgreesWithMap(t *testing.T) {
	f := newFixture(t)
	rng := rand.New(rand.NewPCG(3, 4))
	// Keys collide in threes, and some lie at the ends of the range or side by side.
	hash := func(n int) uint64 {
		if n < 30 {
			return uint64(n/3 - 5)
		}
		return uint64(n/3) * 0x9e3779b97f4a7c15
	}
	want := map[int][]byte{}
	for round := range 24 {
		var changes []Record
		for _, n := range rng.Perm(1500)[:[]int{1200, 10, 1500}[round%3]] {
			r := Record{Hash: hash(n), Key: fmt.Append(nil, n)}
			if delete(want, n); rng.IntN(12) > round%12 {
				r.Type, r.Value = 1, bytes.Repeat([]byte{byte(round)}, 1+rng.IntN(8)+rng.IntN(20)/19*3000)
				want[n] = r.Value
			}
			changes = append(changes, r)
		}
		f.finish(f.stage(changes...))
		for n := range 1500 {
			if got, err := f.value(hash(n), fmt.Sprint(n)); err != nil || !bytes.Equal(got, want[n]) {
				t.Fatalf("round %d, key %d: %d bytes, %v; want %d", round, n, len(got), err, len(want[n]))
			}
		}
		var hashes []uint64
		f.must(f.Range(testSpace, 0, math.MaxUint64, func(r Record) bool { hashes = append(hashes, r.Hash); return true }))
		counts, err := f.Counts(testSpace)
		if err != nil || len(hashes) != len(want) || counts.Keys != int64(len(want)) || !slices.IsSorted(hashes) {
			t.Fatalf("round %d: %d records, counts %v, %v; want %d in order", round, len(hashes), counts, err, len(want))
		}
	}
}

func TestOpenDropsOrFinishesAStage(t *testing.T) {
	for _, published := range []bool{false, true} {
		f := newFixture(t)
		stage := f.stage()
		id, err := stage.AddPiece(textPiece{text: "piece"}, nil)
		f.must(err)
		f.add(stage, Record{Key: []byte("k"), Type: 1, Value: []byte("v"), Pieces: piece.NewList([]piece.ID{id})})
		f.must(errors.Join(stage.endRun(), stage.flush()))
		if published {
			f.publish(stage)
		}
		f.reopen()
		value, err := f.value(0, "k")
		if err != nil || (value != nil) != published || (f.entriesIn(piecesBucket) == 1) != published || f.entriesIn(stageBucket) != 0 {
			t.Errorf("published %v: value %q, error %v, %d pieces", published, value, err, f.entriesIn(piecesBucket))
		}
	}
}

func TestPieceLivesWhileARecordRefersToIt(t *testing.T) {
	f := newFixture(t)
	stage := f.stage()
	id, err := stage.AddPiece(textPiece{text: "shared"}, nil)
	f.must(err)
	holder := func(n uint64) Record { return Record{Hash: n, Type: 1, Pieces: piece.NewList([]piece.ID{id, id})} }
	f.add(stage, holder(1))
	f.finish(stage)
	f.finish(f.stage(holder(2), holder(3)))
	for _, changes := range [][]Record{{{Hash: 1}}, {{Hash: 2}}} {
		if released := f.finish(f.stage(changes...)); !slices.Equal(released, []piece.ID{id}) {
			t.Errorf("released %v", released)
		}
		f.must(f.sweep())
		f.must(f.ReadPiece(id, func([]byte) error { return nil }))
	}

	f.flush()
	f.must(f.sweep())
	for _, bucket := range bucketNames[1:] {
		if n := f.entriesIn(bucket); n != 0 {
			t.Errorf("%d entries left in %s", n, bucket)
		}
	}
}

// bbolt itself would return the flipped bit, and open the empty file as new.
func TestDamageIsReported(t *testing.T) {
	f := newFixture(t)
	f.finish(f.stage(Record{Key: []byte("k"), Type: 1, Value: []byte("precious")}))
	f.must(f.Close())
	data, err := os.ReadFile(f.path)
	f.must(err)
	f.must(os.WriteFile(f.path, bytes.ReplaceAll(data, []byte("precious"), []byte("qrecious")), 0o600))
	f.open()
	if _, err := f.value(0, "k"); !errors.Is(err, ErrDamaged) {
		t.Errorf("flipped bit: %v", err)
	}
	f.must(errors.Join(f.Close(), os.Truncate(f.path, 0)))
	if _, err := Open(f.dir, testFile); !errors.Is(err, ErrDamaged) {
		t.Errorf("empty file: %v", err)
	}
}

func TestPagesKeepWhatLiesBelowThem(t *testing.T) {
	f := newFixture(t)
	stage := f.stage()
	add := func(children ...piece.ID) piece.ID {
		id, err := stage.AddPiece(textPiece{text: "x"}, children)
		f.must(err)
		return id
	}
	holder := func(hash uint64, root piece.ID) Record {
		return Record{Hash: hash, Type: 1, Pieces: piece.NewList([]piece.ID{root})}
	}
	common, replaced := add(), add()
	kept, changed := add(common, common), add(common, replaced)
	root := add(kept, changed)
	f.add(stage, holder(1, root))
	f.finish(stage)

	stage = f.stage()
	add(add(add()))
	f.must(stage.flush())
	if f.reopen(); f.entriesIn(piecesBucket) != 5 {
		t.Errorf("%d pieces after a stage that was never published", f.entriesIn(piecesBucket))
	}

	stage = f.stage()
	f.add(stage, holder(1, add(kept, add(add()))))
	if released := f.finish(stage); !slices.Equal(released, []piece.ID{common, replaced, changed, root}) {
		t.Errorf("released %x", released)
	}
	f.must(f.sweep())
	f.must(f.ReadPiece(common, func([]byte) error { return nil }))
	if f.reopen(); f.entriesIn(piecesBucket) != 5 {
		t.Errorf("%d pieces after a change", f.entriesIn(piecesBucket))
	}
	f.flush()
	if f.must(f.sweep()); f.entriesIn(piecesBucket) != 0 {
		t.Errorf("%d pieces after a flush", f.entriesIn(piecesBucket))
	}
}
