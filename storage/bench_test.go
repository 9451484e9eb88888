package storage

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

// BenchmarkColdBit reads a bit of a key of which nothing is in memory.
func BenchmarkColdBit(b *testing.B) {
	for _, pieces := range []uint64{153, 1525, 15_250} {
		b.Run(fmt.Sprint(pieces, " pieces"), func(b *testing.B) {
			f, key := newFixture(b, Options{}), []byte("k")
			f.setBits("k", int(pieces*655), func(i uint64) uint64 { return i * 100 })
			f.restart()
			f.tx.traceless = true // The key is not cached.
			for b.Loop() {
				f.tx.Declare(0, key, Read)
				f.must(f.tx.Run(0, func() error { f.tx.Key(key).Text().Bit(rand.Uint64N(pieces * 65_500)); return nil }))
			}
		})
	}
}

// BenchmarkScatteredFills fills 100 bits at each of many random offsets of one key.
func BenchmarkScatteredFills(b *testing.B) {
	for _, fills := range []int{25_000, 250_000} {
		b.Run(fmt.Sprint(fills), func(b *testing.B) {
			f, key := newFixture(b, Options{Sync: SyncEverySecond}), []byte("k")
			for b.Loop() {
				f.remove("k")
				for range fills {
					first := rand.Uint64N(bitmap.MaxOffset - 100)
					f.tx.Declare(0, key, Write)
					f.must(f.tx.Run(0, func() error { return ignore(stringtype.Fill(f.tx.Key(key), first, first+99, true)) }))
				}
			}
		})
	}
}
