package disk

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
)

const testPieceSize = 8 << 10

// stageValues adds a record for each hash in a range, with four new pieces of text.
func (f *fixture) stageValues(stage *Stage, space SpaceID, first, end uint64, text string) *Stage {
	var batch Batch
	for hash := first; hash < end; hash++ {
		ids := make([]piece.ID, 4)
		for i := range ids {
			var err error
			ids[i], err = stage.AddPiece(textPiece{text: strings.Repeat(text, testPieceSize/len(text))}, nil)
			f.must(err)
		}
		batch.Add(&Record{Hash: hash, Type: 1, Pieces: piece.NewList(ids)})
	}
	f.must(stage.AddBatch(space, &batch))
	return stage
}

func (f *fixture) freeBytes() int64 {
	pages, err := lastCommit(f.file)
	f.must(err)
	free, err := pages.freeBytes()
	f.must(err)
	return free
}

// What a flush or a delete leaves is swept when its room is needed: the free list
// stays short, and the file does not grow.
func TestGarbageIsSweptAsItsRoomIsNeeded(t *testing.T) {
	const records, step = 1200, 30
	for name, remove := range map[string]func(*fixture) SpaceID{
		"flushed": func(f *fixture) SpaceID { f.flush(); return testSpace + 1 },
		"deleted": func(f *fixture) SpaceID {
			gone := make([]Record, records)
			for i := range gone {
				gone[i].Hash = uint64(i)
			}
			f.finish(f.stage(gone...))
			return testSpace
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.reserve, f.bolt.NoSync = 4<<20, true
			f.finish(f.stageValues(f.stage(), testSpace, 0, records, "old"))
			f.must(f.sweep())
			full, space := f.Size(), remove(f)
			for first := uint64(0); first < records; first += step {
				stage := f.stageValues(f.stage(), space, first, first+step, "new")
				state := f.State()
				state.Spaces = []Space{{ID: space}}
				f.must(stage.Publish(state))
				_, err := f.Merge()
				f.must(err)
				if free, size := f.freeBytes(), f.Size(); free > full/4 || size > full+full/10 {
					t.Fatalf("after %d records %d of %d bytes are free; the file had %d", first, free, size, full)
				}
			}
			f.reopen()
		})
	}
}

func TestCopyLeavesUnsweptGarbageBehind(t *testing.T) {
	f := newFixture(t)
	stage := f.stage()
	shared, err := stage.AddPiece(textPiece{text: "shared"}, nil)
	f.must(err)
	holder := func(hash uint64) Record {
		return Record{Hash: hash, Type: 1, Pieces: piece.NewList([]piece.ID{shared})}
	}
	f.stageValues(stage, testSpace, 0, 10, "deleted")
	f.add(stage, holder(10), holder(11), holder(12))
	f.stageValues(stage, testSpace+1, 0, 10, "flushed")
	var batch Batch
	batch.Add(new(holder(10)))
	f.must(stage.AddBatch(testSpace+1, &batch))
	state := f.State()
	state.Spaces = []Space{{ID: testSpace}, {ID: testSpace + 1}}
	f.must(stage.Publish(state))
	_, err = f.Merge()
	f.must(err)
	gone := make([]Record, 11)
	for i := range gone {
		gone[i].Hash = uint64(i)
	}
	f.finish(f.stage(gone...))
	if n := f.entriesIn(piecesBucket); n != 81 {
		t.Fatalf("%d pieces are there to be left behind", n)
	}

	frozen, err := f.Freeze()
	f.must(err)
	path := filepath.Join(t.TempDir(), "copy")
	err = frozen.CopyTo(path, func(_, _ int64) error { return nil })
	frozen.Close()
	f.must(errors.Join(err, checkFile(path)))
	copied, err := os.ReadFile(path)
	f.must(err)
	for text, want := range map[string]bool{"shared": true, "deleted": false, "flushed": false} {
		if bytes.Contains(copied, []byte(text)) != want {
			t.Errorf("the copy has what was %s: %t", text, !want)
		}
	}
}

func TestDamagedGarbageDoesNotStopACheckpoint(t *testing.T) {
	f := newFixture(t)
	f.finish(f.stage(Record{Type: 1, Value: []byte("precious")}))
	f.flush()
	f.must(f.Close())
	data, err := os.ReadFile(f.path)
	f.must(err)
	f.must(os.WriteFile(f.path, bytes.ReplaceAll(data, []byte("precious"), []byte("qrecious")), 0o600))
	f.open()
	stage := f.stageValues(f.stage(), testSpace+1, 0, 1, "new")
	f.must(stage.Publish(f.State()))
	if !errors.Is(stage.Damage, ErrDamaged) {
		t.Errorf("the stage reports %v", stage.Damage)
	}
}
