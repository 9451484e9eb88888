package journal

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/bitroll/bitroll/storage/internal/folder"
)

var testIdentity = Identity{Database: 7, Run: 3}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T) (*Journal, folder.OS) {
	t.Helper()
	dir := folder.OS(t.TempDir())
	j, err := Create(dir, testIdentity, 0)
	must(t, err)
	t.Cleanup(func() { _ = j.Close() })
	return j, dir
}

func syncEach(t *testing.T, j *Journal, records ...string) {
	t.Helper()
	for _, record := range records {
		must(t, j.Sync(j.Append(0, []byte(record))))
	}
}

func replay(dir folder.Folder, from Mark) (records []string, outcome Outcome, err error) {
	outcome, err = Replay(dir, testIdentity, from, func(record []byte) error {
		records = append(records, string(record))
		return nil
	})
	return records, outcome, err
}

func requireRecords(t *testing.T, dir folder.Folder, from Mark, torn bool, want ...string) {
	t.Helper()
	got, outcome, err := replay(dir, from)
	if err != nil || !slices.Equal(got, want) || outcome.Torn != torn {
		t.Errorf("replayed %.20q, torn %v, error %v; want %.20q, torn %v", got, outcome.Torn, err, want, torn)
	}
}

func spoil(t *testing.T, dir folder.OS, record string) {
	t.Helper()
	path := dir.Path(fileNames[0])
	data, err := os.ReadFile(path)
	must(t, err)
	data[bytes.Index(data, []byte(record))] ^= 1
	must(t, os.WriteFile(path, data, 0o600))
}

func TestReplayFollowsRotationAndSkipsStaleFrames(t *testing.T) {
	j, dir := create(t)
	large := string(make([]byte, LargeRecord))
	syncEach(t, j, "old 1", "old 2", "old 3")
	first, err := j.Rotate()
	must(t, err)
	j.Append(0, []byte("before"))
	j.Append(0, []byte(large))
	syncEach(t, j, "after")
	requireRecords(t, dir, Mark{}, false, "old 1", "old 2", "old 3", "before", large, "after")

	second, err := j.Rotate()
	must(t, err)
	requireRecords(t, dir, second, false)
	syncEach(t, j, "new 1")
	requireRecords(t, dir, first, false, "before", large, "after", "new 1")
	requireRecords(t, dir, second, false, "new 1")
}

func TestUnsyncedDamageIsATornTail(t *testing.T) {
	j, dir := create(t)
	syncEach(t, j, "synced")
	must(t, j.Write(j.Append(0, []byte("torn"))))
	must(t, j.Write(j.Append(0, []byte("beyond the tear"))))
	spoil(t, dir, "torn")
	requireRecords(t, dir, Mark{}, true, "synced")
}

func TestSyncedDamageIsAnError(t *testing.T) {
	for _, record := range []string{"first", "last"} {
		j, dir := create(t)
		syncEach(t, j, "first", "last")
		if record == "last" {
			must(t, j.Confirm())
		}
		spoil(t, dir, record)
		if _, _, err := replay(dir, Mark{}); !errors.Is(err, ErrDamaged) {
			t.Errorf("damage in the %s frame: %v", record, err)
		}
	}
}

func TestWrongFilesAreRefused(t *testing.T) {
	j, dir := create(t)
	syncEach(t, j, "record")
	other := Identity{Database: 8, Run: 3}
	if _, err := Replay(dir, other, Mark{}, nil); !errors.Is(err, ErrForeign) {
		t.Errorf("another database: %v", err)
	}
	must(t, CheckSpent(dir, testIdentity))
	for _, id := range []Identity{other, {Database: 7, Run: 2}} {
		if err := CheckSpent(dir, id); !errors.Is(err, ErrForeign) {
			t.Errorf("CheckSpent(%v): %v", id, err)
		}
	}
	must(t, j.Close())
	must(t, dir.Remove(fileNames[1]))
	if _, _, err := replay(dir, Mark{}); !errors.Is(err, ErrMissing) {
		t.Errorf("missing file: %v", err)
	}
}

func TestConcurrentWritersKeepTheirOrder(t *testing.T) {
	const writers, each = 8, 50
	j, dir := create(t)
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			for i := range each {
				if err := j.Sync(j.Append(0, fmt.Append(nil, w, i))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	records, _, err := replay(dir, Mark{})
	must(t, err)
	var next [writers]int
	for _, record := range records {
		w := int(record[0] - '0')
		if record != fmt.Sprint(w, next[w]) {
			t.Fatalf("got %q after %d of that writer", record, next[w])
		}
		next[w]++
	}
	if len(records) != writers*each {
		t.Errorf("%d records", len(records))
	}
}

type failingOnce struct {
	folder.File
	failed bool
}

func (f *failingOnce) Sync() error {
	if !f.failed {
		f.failed = true
		return errors.New("input/output error")
	}
	return f.File.Sync()
}

func TestFailedSyncIsNeverRetried(t *testing.T) {
	j, _ := create(t)
	j.files[0].File = &failingOnce{File: j.files[0].File}
	position := j.Append(0, []byte("lost"))
	for attempt := range 2 {
		if j.Sync(position) == nil {
			t.Errorf("attempt %d succeeded", attempt)
		}
	}
}

func TestCoverageHasExactlyTheRecordsOfItsEpochs(t *testing.T) {
	j, _ := create(t)
	epochs := []uint64{1, 1, 2, 2, 1, 2, 1, 1, 2}
	for _, epoch := range epochs {
		j.Append(epoch, nil)
	}
	for ended := uint64(1); ended <= 2; ended++ {
		for i, epoch := range epochs {
			if covered := j.Coverage(ended); covered.Has(Index(i+1)) != (epoch <= ended) {
				t.Errorf("%+v after epoch %d, where record %d has epoch %d", covered, ended, i+1, epoch)
			}
		}
	}
	if both := j.Coverage(1).With(Coverage{Through: 4}); both.Through != 5 || !slices.Equal(both.Also, []Index{7, 8}) {
		t.Errorf("%+v", both)
	}
}

func TestTailReadsWhatIsSyncedUntilItIsOverwritten(t *testing.T) {
	j, _ := create(t)
	rotate := func() { _, err := j.Rotate(); must(t, err) }
	read := func(tail *Tail) (got string, err error) {
		err = tail.Read(func(i Index, record []byte) error { got += fmt.Sprint(i, string(record)); return nil })
		return got, err
	}
	j.Append(0, []byte("a"))
	syncEach(t, j, "b")
	prompt, err := j.Tail(1)
	must(t, err)
	slow, err := j.Tail(1)
	must(t, err)
	rotate()
	syncEach(t, j, "c")
	must(t, j.Write(j.Append(0, []byte("d"))))
	for _, want := range []string{"2b3c", "4d", ""} {
		if got, err := read(prompt); got != want || err != nil {
			t.Errorf("read %q, %v; want %q", got, err, want)
		}
		rotate()
	}
	_, tooOld := j.Tail(1)
	_, tooNew := j.Tail(5)
	_, overtaken := read(slow)
	_, err = j.Restart(100)
	must(t, err)
	syncEach(t, j, "e")
	_, restarted := read(prompt)
	for i, err := range []error{tooOld, tooNew, overtaken, restarted} {
		if !errors.Is(err, ErrGone) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}
