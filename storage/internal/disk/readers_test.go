package disk

import (
	"bytes"
	"errors"
	"math/bits"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
)

// newTightlyMapped has one key, and no addresses to spare: as on Windows, or
// under ulimit -v, each doubling of the file needs a remap.
func newTightlyMapped(t *testing.T) *fixture {
	f := newFixture(t)
	f.finish(f.stage(Record{Key: []byte("k"), Type: 1, Value: []byte("v")}))
	size := f.Size()
	f.must(errors.Join(f.Close(), os.Truncate(f.path, size)))
	f.must(f.openBoltWith(&bolt.Options{NoSync: true, NoGrowSync: true}))
	return f
}

// outgrow stores pieces until the file has passed its mapping, whose size is a
// power of two, and returns how many doublings that took. The pieces are many, so
// that a commit has gone on for a while when it needs its remap.
func (f *fixture) outgrow() (remaps int, err error) {
	doublings := func() int { return bits.Len64(uint64(f.Size())) }
	before, text := doublings(), strings.Repeat("x", 1000)
	for doublings() == before && err == nil {
		stage := f.NewStage(f.state.Epoch + 1)
		for i := 0; i < 3000 && err == nil; i++ {
			_, err = stage.AddPiece(textPiece{text: text}, nil)
		}
		err = errors.Join(err, stage.Publish(f.State()))
	}
	return doublings() - before, err
}

func (f *fixture) readKey() {
	if value, err := f.value(0, "k"); err != nil || string(value) != "v" {
		f.t.Errorf("read %q, %v", value, err)
	}
}

// readInCrowd has readers come and go in changing numbers, so that some are idle
// while others are being opened.
func (f *fixture) readInCrowd() (stop func()) {
	stopped := make(chan struct{})
	var readers sync.WaitGroup
	for n := range 8 {
		readers.Go(func() {
			for pause := time.Duration(n) * 100 * time.Microsecond; ; runtime.Gosched() {
				f.must(f.Range(testSpace, 0, 0, func(Record) bool { runtime.Gosched(); return false }))
				for start := time.Now(); time.Since(start) < pause; { // A sleep would leave the cores too free.
					continue
				}
				select {
				case <-stopped:
					return
				default:
					f.readKey()
				}
			}
		})
	}
	return func() { close(stopped); readers.Wait() }
}

func TestSoakRemaps(t *testing.T) {
	remaps := 50
	if os.Getenv("BITROLL_SOAK") != "" {
		remaps = 1000
	}
	for remaps > 0 {
		f := newTightlyMapped(t)
		stop := f.readInCrowd()
		for range 3 {
			forced, err := f.outgrow()
			f.must(err)
			remaps -= forced
		}
		stop()
		f.must(errors.Join(f.Close(), os.Remove(f.path)))
	}
}

func awaitRemap() {
	stacks := make([]byte, 1<<20)
	for !bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("bbolt.(*DB).mmap(")) {
		time.Sleep(time.Millisecond)
	}
}

func TestReadsCarryOnWhileARemapWaitsForACopy(t *testing.T) {
	f := newTightlyMapped(t)
	defer f.readInCrowd()()
	frozen, err := f.Freeze()
	f.must(err)
	grown := make(chan error)
	go func() { _, err := f.outgrow(); grown <- err }()
	awaitRemap()
	var readers sync.WaitGroup
	for range 50 {
		readers.Go(func() {
			f.must(f.Range(testSpace, 0, 0, func(Record) bool { time.Sleep(10 * time.Millisecond); return false }))
			f.readKey()
		})
	}
	readers.Wait()
	frozen.Close()
	f.must(<-grown)
}
