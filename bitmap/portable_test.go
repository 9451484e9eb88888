package bitmap

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func allOnes(b *Bitmap) []uint64 { return slices.Collect(b.Ones(0, MaxOffset)) }

func checkImport(t *testing.T, payload []byte, format Format, want []uint64) {
	t.Helper()
	b := succeed(Import(payload, format))
	clear(payload)
	checkDirectory(t, &b)
	var length uint64
	if len(want) > 0 {
		length = want[len(want)-1]/8 + 1
	}
	short := b.long == nil
	if !slices.Equal(allOnes(&b), want) || b.Count() != uint64(len(want)) || b.Len() != length || short != (length <= maxShort) {
		t.Fatalf("imported %d bits in %d bytes, want %d in %d", b.Count(), b.Len(), len(want), length)
	}
}

func TestPortableFormatsMatchTheLibraries(t *testing.T) {
	for seed := range 60 {
		r := seeded(seed)
		b := FromBytes(patchwork(r, pick(r, 0, 5, maxShort, maxShort+1, chunkBytes, 3*chunkBytes, 9*chunkBytes+70)))
		want, narrow := allOnes(&b), roaring.New()
		payload := succeed(b.Export(Portable32, math.MaxInt))
		succeed(narrow.ReadFrom(bytes.NewReader(payload)))
		if !slices.EqualFunc(narrow.ToArray(), want, func(a uint32, b uint64) bool { return uint64(a) == b }) {
			t.Fatalf("seed %d: roaring reads other bits", seed)
		}
		checkImport(t, payload, Portable32, want)
		narrow = roaring.BitmapOf(narrow.ToArray()...)
		checkImport(t, succeed(narrow.ToBytes()), Portable32, want)
		narrow.RunOptimize()
		checkImport(t, succeed(narrow.ToBytes()), Portable32, want)
		if !bytes.Equal(succeed(b.Export(Portable32, math.MaxInt)), succeed(narrow.ToBytes())) {
			t.Fatalf("seed %d: the export differs from roaring's smallest", seed)
		}

		for range r.IntN(3) {
			b.SetRange(pick[uint64](r, 1<<29-100, 1<<40, 1<<60-2*chunkBytes), patchwork(r, 2*chunkBytes))
			b.SetBit(r.Uint64N(MaxOffset), true)
		}
		want, wide := allOnes(&b), roaring64.New()
		payload = succeed(b.Export(Portable64, math.MaxInt))
		succeed(wide.ReadFrom(bytes.NewReader(payload)))
		if !slices.Equal(wide.ToArray(), want) {
			t.Fatalf("seed %d: roaring64 reads other bits", seed)
		}
		checkImport(t, payload, Portable64, want)
		wide = roaring64.BitmapOf(want...)
		checkImport(t, succeed(wide.ToBytes()), Portable64, want)
		wide.RunOptimize()
		checkImport(t, succeed(wide.ToBytes()), Portable64, want)
	}
}

func TestExportKeepsRunsAndItsLimit(t *testing.T) {
	full := roaring64.New()
	full.AddRange(0, 1<<34)
	full.RunOptimize()
	payload := succeed(full.ToBytes())
	b := succeed(Import(payload, Portable64))
	if got := succeed(b.Export(Portable64, len(payload))); !bytes.Equal(got, payload) {
		t.Errorf("exported %d bytes that differ from the %d imported", len(got), len(payload))
	}
	if _, err := b.Export(Portable64, len(payload)-1); !errors.Is(err, ErrExportTooLong) {
		t.Errorf("one byte past the limit: %v", err)
	}
	if checkDirectory(t, &b); b.Footprint() > 3*len(payload) {
		t.Errorf("%d bytes of full runs take %d", len(payload), b.Footprint())
	}
}

// runsPayload has buckets in which every chunk starts with a run of that length.
func runsPayload(buckets int, length uint64) []byte {
	narrow := roaring.New()
	for first := uint64(0); first < bucketBits; first += chunkBits {
		narrow.AddRange(first, first+length)
	}
	narrow.RunOptimize()
	bucket := succeed(narrow.ToBytes())
	payload := binary.LittleEndian.AppendUint64(make([]byte, 0, 8+buckets*(4+len(bucket))), uint64(buckets))
	for key := range uint32(buckets) {
		payload = append(binary.LittleEndian.AppendUint32(payload, key), bucket...)
	}
	return payload
}

func TestImportBoundsItsMemory(t *testing.T) {
	for _, length := range []uint64{crowd - 1, 4 * crowd, chunkBits - 1} {
		b := succeed(Import(runsPayload(1, length), Portable64))
		tooMany := maxImportedBytes / b.Footprint() * 5 / 4
		if err := checkPayload(runsPayload(tooMany*3/5, length), Portable64); err != nil {
			t.Errorf("runs of %d in three quarters of the limit: %v", length, err)
		}
		if _, err := Import(runsPayload(tooMany, length), Portable64); !errors.Is(err, ErrImportTooLarge) {
			t.Errorf("runs of %d past the limit: %v", length, err)
		}
	}
}

type samplePayload struct {
	format     Format
	hex, cause string
}

func (s samplePayload) bytes() []byte {
	return succeed(hex.DecodeString(strings.ReplaceAll(s.hex, " ", "")))
}

func samplePayloads() []samplePayload {
	const five = "3a300000 01000000 00000000 10000000 0500"
	return []samplePayload{
		{32, five, ""},
		{32, "3b300000 01 00000300 0200 00000100 02000100", ""}, // runs that touch
		{64, "0200000000000000 00000000 3a300000 00000000 ffffff7f" + five, ""},
		{32, "", "cut short"},
		{32, "68656c6c6f", "cookie"},
		{32, "3a300000 ffffffff", "more than 65536"},
		{32, "3a300000 00000100", "cut short"},
		{32, five + "00", "ends at byte 18 of 19"},
		{32, "3a300000 01000000 00000000 11000000 0500", "not where"},
		{32, "3a300000 01000000 00000100 10000000 0500 0500", "array"},
		{32, "3b300100 00 01000000 01000000 0500 0500", "containers are not in"},
		{32, "3b300000 01 00000300 0200 00000100 01000100", "overlap"},
		{32, "3b300000 01 00000100 0100 ffff0100", "reaches past"},
		{32, "3b300000 01 00000000 0000", "cardinality"},
		{32, "3b300000 00 00000010" + strings.Repeat("00", chunkBytes), "cardinality"},
		{32, "0100000000000000 00000000" + five, "other portable format"},
		{64, five, "other portable format"},
		{64, "ffffffffffffffff", "count of buckets"},
		{64, "0100000000000000 00000080" + five, "above 2^63-1"},
		{64, "0200000000000000 01000000" + five + "01000000" + five, "buckets are not in"},
	}
}

func TestImportNamesWhatIsWrong(t *testing.T) {
	for _, s := range samplePayloads() {
		payload := s.bytes()
		if _, err := Import(payload, s.format); (err == nil) != (s.cause == "") || (err != nil && !strings.Contains(err.Error(), s.cause)) {
			t.Errorf("%.80s: %v, want %q", s.hex, err, s.cause)
		}
		for n := range len(payload) * one(s.cause == "") {
			if _, err := Import(payload[:n], s.format); !errors.Is(err, ErrDamagedPayload) {
				t.Errorf("%d bytes of %s: %v", n, s.hex, err)
			}
		}
	}
}

func FuzzImport(f *testing.F) {
	for _, s := range samplePayloads() {
		f.Add(s.bytes(), s.format == Portable64)
	}
	f.Fuzz(func(t *testing.T, payload []byte, wide bool) {
		format := Portable32 << one(wide)
		b, err := Import(payload, format)
		if err != nil {
			return
		}
		checkDirectory(t, &b)
		again := succeed(Import(succeed(b.Export(format, math.MaxInt)), format))
		if again.Len() != b.Len() || CountCombined(Xor, &b, &again) != 0 {
			t.Fatal("export and import change the bitmap")
		}
	})
}
