package storage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/storage/backup"
	"github.com/bitroll/bitroll/storage/internal/disk"
	"github.com/bitroll/bitroll/storage/internal/folder"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

// victim is a folder to damage, with what it must answer.
type victim struct {
	dir      string
	database []byte
	facts    facts
}

// newVictim has branches, free pages with stale content and, unless stopped, a journal.
func newVictim(t *testing.T, stopped bool) victim {
	f := newFixture(t, Options{})
	f.saveSample()
	for round := range 3 {
		for i := round; i < 400; i += 1 + 40*round {
			f.put(fmt.Sprint("filler", i), strings.Repeat(fmt.Sprint(round), 100), 0)
		}
		f.addMembers(0, "crowd", 1500*round, 1500*(round+1))
		f.must(f.Checkpoint())
	}
	f.journalSample()
	v := victim{dir: f.image(), facts: f.facts()}
	size := f.disk.Size()
	if stopped {
		f.restart()
		v.dir, size = f.dir, f.disk.Size()
		f.must(f.Close())
	}
	data, err := os.ReadFile(filepath.Join(v.dir, folder.DatabaseFile))
	f.must(err)
	v.database = data[:min(len(data), int(size)+4*os.Getpagesize())]
	return v
}

// spoilPage damages one page of a bbolt file. It favours the headers, which
// are few bytes and do the most harm.
func spoilPage(data []byte, rng *rand.Rand) string {
	size := os.Getpagesize()
	pages := len(data) / size
	n := rng.IntN(pages)
	// Half the time it looks for a page that is no leaf: a meta page, a branch or a free list.
	for tries := rng.IntN(2) * pages; tries > 0 && !slices.Contains([]uint16{1, 4, 16}, binary.NativeEndian.Uint16(data[n*size+8:])); tries-- {
		n = rng.IntN(pages)
	}
	page := data[n*size:][:size]
	switch how := rng.IntN(8); how {
	case 0:
		clear(page)
		return fmt.Sprintf("page %d zeroed", n)
	case 1:
		from := rng.IntN(pages)
		copy(page, data[from*size:])
		return fmt.Sprintf("page %d overwritten with page %d", n, from)
	default:
		bit := rng.IntN(8 * []int{16, 16, 64, 128, 512, size}[how-2])
		page[bit/8] ^= 1 << (bit % 8)
		return fmt.Sprintf("bit %d of page %d flipped", bit, n)
	}
}

// trial uses a damaged folder, and notes whether any use failed.
type trial struct {
	*testing.T
	damage  string
	dir     string
	facts   facts
	refused bool
}

func (t *trial) failed(err error) bool {
	t.Helper()
	if err != nil {
		t.refused = true
		known := errors.Is(err, disk.ErrDamaged) && strings.Contains(err.Error(), "backup") || errors.Is(err, disk.ErrFormat)
		if !known || !strings.Contains(err.Error(), filepath.Join(t.dir, folder.DatabaseFile)) {
			t.Fatalf("%s: the error lacks the file or the way out: %v", t.damage, err)
		}
	}
	return err != nil
}

func (t *trial) askAll(tx *Tx) {
	t.Helper()
	for question, want := range t.facts {
		if got, err := ask(tx, question); !t.failed(err) && got != want {
			t.Fatalf("%s: %q is %.100q, not %.100q", t.damage, question, got, want)
		}
	}
}

// session reads everything, rewrites some keys over two checkpoints, and reads again.
func (t *trial) session(rng *rand.Rand) {
	s, err := Open(t.dir, Options{})
	if t.failed(err) {
		return
	}
	defer func() { t.failed(s.Close()) }()
	tx := s.NewTx()
	t.askAll(tx)
	for range 2 {
		for range 20 {
			key := fmt.Sprint("filler", rng.IntN(400))
			var answer string
			err := run(tx, 0, Write, func(tx *Tx) error {
				stringtype.Put(tx.Key([]byte(key)), []byte(incompressible(rng, 1+rng.IntN(2)*rng.IntN(2000))), 0)
				answer = describe(tx.Key([]byte(key)))
				return nil
			}, key)
			if !t.failed(err) && !t.failed(tx.Sync()) {
				t.facts["0 key "+key] = answer
			}
		}
		t.failed(s.Checkpoint())
	}
	t.askAll(tx)
}

func TestSoakDamagedPages(t *testing.T) {
	seeds, refusals := uint64(16), 0
	if soaking() {
		seeds = 1000
	}
	victims := []victim{newVictim(t, false), newVictim(t, true)}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng, v := rand.New(rand.NewPCG(seed, 6)), victims[seed%2]
			data := slices.Clone(v.database)
			try := trial{T: t, damage: spoilPage(data, rng), dir: copyFolder(t, v.dir), facts: maps.Clone(v.facts)}
			if err := os.WriteFile(filepath.Join(try.dir, folder.DatabaseFile), data, 0o600); err != nil {
				t.Fatal(err)
			}
			_, verdict := backup.Check(t.Context(), try.dir, nil)
			try.session(rng)
			try.session(rng)
			if try.refused && verdict == nil {
				t.Fatalf("%s: the check missed it", try.damage)
			}
			refusals += one(try.refused)
		})
	}
	t.Logf("%d of %d damaged folders gave errors", refusals, seeds)
}

func TestDamageWhileRunning(t *testing.T) {
	v := newVictim(t, true)
	for name, spoil := range map[string]func(path string) error{
		"emptied":   func(path string) error { return os.Truncate(path, 0) },
		"cut short": func(path string) error { return os.Truncate(path, int64(len(v.database)/3)) },
		"zeroed":    func(path string) error { return os.WriteFile(path, make([]byte, len(v.database)), 0o600) },
	} {
		try := trial{T: t, damage: name, dir: copyFolder(t, v.dir), facts: v.facts}
		f := &fixture{t: t, dir: try.dir}
		f.open()
		f.put("filler1", strings.Repeat("1", 100), 0)
		if err := spoil(filepath.Join(try.dir, folder.DatabaseFile)); err != nil {
			t.Skip("this system protects a mapped file:", err)
		}
		try.askAll(f.tx)
		if !try.failed(f.Checkpoint()) || !try.failed(f.Close()) || !try.failed(ignore(Open(try.dir, Options{}))) {
			t.Errorf("%s: a checkpoint, the stop or the next start succeeded", name)
		}
	}
}

// bbolt finds a page in its branch by the page's first key. If the branch has
// another, even one that keeps the order, a write lists the page twice.
func TestLoweredBranchKeyIsDamage(t *testing.T) {
	v, size, noticed := newVictim(t, true), os.Getpagesize(), 0
	for start := 0; start < len(v.database); start += size {
		data := slices.Clone(v.database)
		page := data[start:]
		if binary.NativeEndian.Uint16(page[8:]) != 1 {
			continue
		}
		second := page[32:]
		key := second[binary.NativeEndian.Uint32(second):][:binary.NativeEndian.Uint32(second[4:])]
		if len(key) != 16 { // Only blocks' keys lie far apart.
			continue
		}
		binary.BigEndian.PutUint64(key[8:], binary.BigEndian.Uint64(key[8:])-1)
		try := trial{T: t, damage: fmt.Sprint("branch ", start/size), dir: copyFolder(t, v.dir), facts: maps.Clone(v.facts)}
		if err := os.WriteFile(filepath.Join(try.dir, folder.DatabaseFile), data, 0o600); err != nil {
			t.Fatal(err)
		}
		_, verdict := backup.Check(t.Context(), try.dir, nil)
		rng := rand.New(rand.NewPCG(1, 6))
		try.session(rng)
		try.session(rng)
		if try.refused && verdict == nil {
			t.Errorf("%s: the check missed it", try.damage)
		}
		noticed += one(verdict != nil)
	}
	if noticed == 0 {
		t.Error("no lowered key was noticed")
	}
}
