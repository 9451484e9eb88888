package boardcsv

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

type userDay struct {
	user string
	day  checkin.Day
}

// drainAsABoard keeps the first that it hears of each check-in, and whether that was a make-up.
func drainAsABoard(t *testing.T, spool *Spool) map[userDay]bool {
	t.Helper()
	board := map[userDay]bool{}
	keep := func(user string, days []checkin.Day, madeUp bool) {
		for _, day := range days {
			if _, known := board[userDay{user, day}]; !known {
				board[userDay{user, day}] = madeUp
			}
		}
	}
	if err := spool.Drain(func(h History) error { keep(h.User, h.Signed, false); keep(h.User, h.MadeUp, true); return nil }); err != nil {
		t.Fatal(err)
	}
	return board
}

func TestASignedDayWinsInBatchesOfAnySize(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	for _, size := range []int{1, 7, 1000, batchRows} {
		spool, want, r := &Spool{batch: newBatch(size)}, map[userDay]bool{}, rand.New(rand.NewPCG(8, 0))
		for range 3000 {
			row := Row{strconv.Itoa(r.IntN(50)), checkin.MaxDay - checkin.Day(r.IntN(40)), r.IntN(2) == 0}
			madeUp, known := want[userDay{row.User, row.Day}]
			want[userDay{row.User, row.Day}] = row.MadeUp && (madeUp || !known)
			if err := spool.Add(row); err != nil {
				t.Fatal(err)
			}
		}
		if got := drainAsABoard(t, spool); !maps.Equal(got, want) {
			t.Errorf("batches of %d give %d check-ins that differ from the %d added", size, len(got), len(want))
		}
		spool.Close()
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestSpoolNeedsATemporaryFolderOnlyPastOneBatch(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	t.Setenv("TMP", missing)
	spool := &Spool{batch: newBatch(1)}
	defer spool.Close()
	if err := spool.Add(Row{User: "7"}); err != nil {
		t.Fatal(err)
	}
	if err := spool.Add(Row{User: "8"}); err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
		t.Errorf("Add = %v", err)
	}
}
