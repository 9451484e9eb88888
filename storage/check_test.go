package storage

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/storage/backup"
	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

type harm func(dir string) error

func editing(name string, edit func(data []byte) []byte) harm {
	return func(dir string) error {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), edit(data), 0o600)
	}
}

func replacing(name, old, replacement string) harm {
	return editing(name, func(data []byte) []byte { return bytes.ReplaceAll(data, []byte(old), []byte(replacement)) })
}

func truncating(name string, size int) harm {
	return editing(name, func(data []byte) []byte { return data[:size] })
}

func removing(name string) harm {
	return func(dir string) error { return os.Remove(filepath.Join(dir, name)) }
}

func (f *fixture) filesOf(dir string) map[string][]byte {
	entries, err := os.ReadDir(dir)
	f.must(err)
	files := map[string][]byte{}
	for _, entry := range entries {
		if entry.Name() != folder.LockFile {
			files[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name()))
			f.must(err)
		}
	}
	return files
}

func requireText(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) || strings.Contains(err.Error(), "\n") {
			t.Fatalf("got %v; want one line with %q", err, word)
		}
	}
}

// requireRefusal expects Check and Open to say the same, again and again, and to change nothing.
func (f *fixture) requireRefusal(dir string, words ...string) {
	f.t.Helper()
	before := f.filesOf(dir)
	for _, err := range []error{ignore(backup.Check(f.t.Context(), dir, nil)), ignore(Open(dir, Options{})), ignore(Open(dir, Options{}))} {
		requireText(f.t, err, words...)
	}
	if !reflect.DeepEqual(before, f.filesOf(dir)) {
		f.t.Fatal("the damaged folder was changed")
	}
}

func TestDamagedDatabaseIsRefused(t *testing.T) {
	f, page := newFixture(t, Options{}), os.Getpagesize()
	f.saveSample()
	unfinished := f.image()
	f.must(f.Close())
	for _, c := range []struct {
		harm
		why, wayOut string
	}{
		{truncating(folder.DatabaseFile, 0), "it is empty", "backup"},
		{truncating(folder.DatabaseFile, 50), "meta pages", "backup"},
		{truncating(folder.DatabaseFile, page), "cut short", "backup"},
		{truncating(folder.DatabaseFile, 5*page), "cut short", "backup"},
		{editing(folder.DatabaseFile, func(data []byte) []byte { clear(data[:2*page]); return data }), "meta pages", "backup"},
		{editing(folder.DatabaseFile, func(data []byte) []byte { clear(data[2*page:]); return data }), "malformed", "backup"},
		{replacing(folder.DatabaseFile, "counts", "countt"), "counts is missing", "backup"},
		{replacing(folder.DatabaseFile, "format2", "format3"), "(3, not 2)", "version that wrote it"},
		{removing(folder.DatabaseFile), "is missing", "backup"},
	} {
		for _, original := range []string{unfinished, f.dir} {
			dir := copyFolder(t, original)
			f.must(c.harm(dir))
			f.requireRefusal(dir, filepath.Join(dir, folder.DatabaseFile), c.why, c.wayOut)
		}
	}
}

func TestOneMetaPageIsEnough(t *testing.T) {
	f, page := newFixture(t, Options{}), os.Getpagesize()
	f.saveSample()
	f.journalSample()
	want, originals := f.facts(), []string{f.image(), f.dir}
	f.must(f.Close())
	for i := range 4 {
		dir := copyFolder(t, originals[i/2])
		f.must(editing(folder.DatabaseFile, func(data []byte) []byte { clear(data[i%2*page:][:page]); return data })(dir))
		if _, err := backup.Check(t.Context(), dir, nil); !errors.Is(err, disk.ErrDamaged) {
			t.Errorf("the check says %v", err)
		}
		f.reopenAt(dir)
		f.requireFacts(want)
		f.must(errors.Join(f.Close(), ignore(backup.Check(t.Context(), dir, nil))))
	}
}

func TestDamagedJournalIsRefusedUntilCut(t *testing.T) {
	f, other := newFixture(t, Options{Databases: 40}), newFixture(t, Options{})
	for _, key := range []string{"first", "second", "third"} {
		f.on(30, key, func(tx *Tx, key []byte) error { stringtype.Put(tx.Key(key), key, 0); return nil })
		f.must(f.journal.Confirm())
	}
	original, foreign := f.image(), other.filesOf(other.image())["journal.0"]
	for _, c := range []struct {
		harm
		file, why string
		kept      int
	}{
		{replacing("journal.0", "second", "secpnd"), "journal.0", "damaged", 1},
		{replacing("journal.0", "third", "thjrd"), "journal.0", "damaged", 2},
		{replacing("journal.0", "BITROLLJ", "BITROLLK"), "journal.0", "header", 0},
		{truncating("journal.0", 4096+70), "journal.0", "damaged", 1},
		{truncating("journal.1", 0), "journal.1", "header", 3},
		{removing("journal.0"), "journal.0", "missing", 0},
		{removing("journal.1"), "journal.1", "missing", 3},
		{editing("journal.0", func([]byte) []byte { return foreign }), "journal.0", "does not belong", 0},
	} {
		dir := copyFolder(t, original)
		f.must(c.harm(dir))
		damaged := f.filesOf(dir)
		delete(damaged, folder.DatabaseFile)
		requireText(t, ignore(Open(dir, f.opts)), filepath.Join(dir, c.file), c.why, "--cut-journal")
		requireText(t, ignore(backup.Check(t.Context(), dir, nil)), filepath.Join(dir, c.file), c.why, "--cut-journal")
		cut, err := backup.CutJournal(t.Context(), dir, Recover, nil)
		if err != nil || cut.Damage == nil || cut.Transactions != c.kept || !reflect.DeepEqual(f.filesOf(cut.Originals), damaged) {
			t.Fatalf("%s, %s: %+v, %v", c.file, c.why, cut, err)
		}
		if f.reopenAt(dir); f.size(30) != int64(c.kept) {
			t.Errorf("%s, %s: %d keys are left, not %d", c.file, c.why, f.size(30), c.kept)
		}
	}
}

func TestCheckChangesNothing(t *testing.T) {
	f := newFixture(t, Options{})
	f.saveSample()
	f.journalSample()
	if _, err := backup.Check(t.Context(), f.dir, nil); !errors.Is(err, ErrInUse) {
		t.Errorf("a folder in use: %v", err)
	}
	dir := f.image()
	before, shown := f.filesOf(dir), 0.0
	f.must(ignore(backup.Check(t.Context(), dir, func(done, total int64) {
		if now := float64(done) / float64(total); now < shown || now > 1 {
			t.Errorf("progress went from %v to %v", shown, now)
		}
		shown = float64(done) / float64(total)
	})))
	if cut, err := backup.CutJournal(t.Context(), dir, Recover, nil); err != nil || cut.Damage != nil || shown <= 0.5 || !reflect.DeepEqual(before, f.filesOf(dir)) {
		t.Errorf("%+v, %v, progress %v, or the files changed", cut, err, shown)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := backup.Check(ctx, dir, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled check: %v", err)
	}
}

func TestValueThatDisagreesWithItsHeadFailsTheCheck(t *testing.T) {
	values, _ := readSample(t, releasedSample)
	// Each change leaves a piece that decodes.
	changes := map[string]func(data []byte) []byte{
		"dense": func(data []byte) []byte { data[9] ^= 1; return data },
		"list":  func(data []byte) []byte { return data[:len(data)-8] },
		"array": func(data []byte) []byte { return data[:len(data)-2] },
		"many":  func(data []byte) []byte { data[len(data)-1] ^= 1; return data },
		"board": func(data []byte) []byte { return data[8:] },
	}
	for _, v := range values {
		if change := changes[string(v.Key)]; change != nil {
			first := v.Pieces.IDs()[0]
			if v.pieces[first] = change(v.pieces[first]); v.verify() != nil {
				delete(changes, string(v.Key))
			}
		}
	}
	for key := range changes {
		t.Errorf("%s passed", key)
	}
}
