package dump

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/types/boardtype"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

// roomy is a scratch that keeps everything in memory.
type roomy struct{}

func (roomy) Admit(int) bool                                   { return true }
func (roomy) Write(func([]byte) []byte) func() ([]byte, error) { panic("nothing spills") }

func newKey(seed uint64) *value.Key {
	k := new(value.Key)
	k.Open([]byte("k"), 0, true, &value.Record{Seed: seed, Scratch: roomy{}})
	return k
}

func sealed(body []byte) []byte {
	payload := binary.LittleEndian.AppendUint16(slices.Clip(body), writtenVersion)
	return binary.LittleEndian.AppendUint64(payload, checksum(payload))
}

// describe lists a value, in an order that depends on no seed.
func describe(t testing.TB, k *value.Key) string {
	kind := types.Of(k.Kind())
	if kind.Collection == nil {
		payload, err := kind.Whole.Write(k, maxPayload)
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf("%s %x", kind.Name, payload)
	}
	var elements []string
	kind.Collection.Each(k.Value(), func(e value.Element) { elements = append(elements, fmt.Sprintf("%s=%s%v", e.Name, e.Value, e.Score)) })
	if kind.Collection.Commands.Range == "" {
		slices.Sort(elements)
	}
	return kind.Name + " " + strings.Join(elements, " ")
}

func samples(t testing.TB, elements int) (keys []*value.Key) {
	for _, kind := range types.All {
		k := newKey(1)
		for i := range elements {
			var err error
			switch {
			case kind.Collection != nil:
				err = kind.Collection.Add(k, value.Element{Name: fmt.Append(nil, i), Value: bytes.Repeat([]byte("ab"), i%700), Score: float64(i) / 3})
			case kind.Kind == value.String:
				_, err = stringtype.SetBit(k, uint64(i)<<40, true)
			default:
				change, _ := checkin.Sign(fmt.Append(nil, i%90), checkin.Day(20_000+i%100))
				_, err = boardtype.Change(k, change)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		keys = append(keys, k)
	}
	sparse := newKey(1)
	_, _ = stringtype.SetBit(sparse, uint64(elements)*3000, true)
	return append(keys, sparse)
}

func TestEveryTypeMovesBetweenSeeds(t *testing.T) {
	for _, elements := range []int{2, 1500} {
		for _, k := range samples(t, elements) {
			payload, err := Write(k)
			restored := newKey(2)
			if err = errors.Join(err, Read(restored, payload)); err != nil {
				t.Fatal(err)
			}
			if err := restored.Value().Verify(); err != nil || describe(t, restored) != describe(t, k) || restored.Value().Count() != k.Value().Count() {
				t.Errorf("got %.100s, want %.100s; %v", describe(t, restored), describe(t, k), err)
			}
		}
	}
}

// These are the packed forms of Redis 6.2, which the comparisons with 8.8 never meet.
func TestZiplists(t *testing.T) {
	pack := func(entries string) string {
		header := binary.LittleEndian.AppendUint32(nil, uint32(11+len(entries)))
		return string(appendString(nil, []byte(string(header)+"\x00\x00\x00\x00\x00\x00"+entries+"\xff")))
	}
	for body, want := range map[string]string{
		"\x0d" + pack("\x00\x01a"+"\x03\xf0\x60\x79\xfe"+"\x05\xf3"+"\x02\x01b"):   "hash 2=b0 a=-1000000",
		"\x0c" + pack("\x00\x01a"+"\x03\x031.5"+"\x05\xfe\x80"+"\x03\xc0\x00\x01"): "zset -128=256 a=1.5",
		"\x0e\x02" + pack("\x00\xf1") + pack("\xfe\x00\x01\x00\x00\x40\x02hi"):     "list 0=0 hi=0",
	} {
		k := newKey(1)
		if err := Read(k, sealed([]byte(body))); err != nil || describe(t, k) != want {
			t.Errorf("%q: %v, want %s", body, err, want)
		}
	}
}

func TestBadPayloadsChangeNothing(t *testing.T) {
	for body, want := range map[string]error{
		"\x02\x02\x01a\x01a": ErrDamaged, // a member twice
		"\x01\x00":           ErrDamaged, // no elements
		"\x04\x01\x01a":      ErrDamaged, // no value
		"\x05\x01\x01a\x01\x00\x00\x00\x00\x00\xf8\x7f": ErrDamaged, // NaN
		"\x01\x81\xff\xff\xff\xff\xff\xff\xff\xff\x01a": ErrDamaged, // far fewer elements than it says
		"\x00\xc3\x01\x80\x10\x00\x00\x00\x00":          ErrDamaged, // a length that one byte cannot stand for
		"\x15\x00":                                      ErrForeign,
	} {
		k := newKey(1)
		stringtype.Put(k, []byte("old"), 7)
		before := len(k.Record().Bytes)
		if err := Read(k, sealed([]byte(body))); !errors.Is(err, want) || k.Text().Len() != 3 || k.Deadline() != 7 || len(k.Record().Bytes) != before {
			t.Errorf("%q: %v, want %v and no change", body, err, want)
		}
	}
}

func TestCompressionRoundTrips(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var text []byte
		for len(text) < 20_000 {
			text = append(text, bytes.Repeat(fmt.Append(nil, random.IntN(1000)), 1+random.IntN(1<<random.IntN(10)))...)
		}
		compressed, ok := compress(text)
		if got, sound := decompress(compressed, uint64(len(text))); !ok || !sound || !bytes.Equal(got, text) {
			t.Fatalf("%d bytes came back as %d", len(text), len(got))
		}
	}
}

// FuzzRead mends the checksum, so that damage gets past it.
func FuzzRead(f *testing.F) {
	for _, k := range samples(f, 3) {
		payload, _ := Write(k)
		f.Add(payload[:len(payload)-footerSize])
	}
	f.Add([]byte("\x10\x0c\x0c\x00\x00\x00\x02\x00\x81a\x02\x01\x01\xff"))
	f.Add([]byte("\x12\x01\x02\x0c\x0c\x00\x00\x00\x02\x00\x81a\x02\x01\x01\xff"))
	f.Add([]byte("\x0b\x0a\x02\x00\x00\x00\x01\x00\x00\x00\x07\x00"))
	f.Fuzz(func(t *testing.T, body []byte) {
		k := newKey(1)
		if err := Read(k, sealed(body)); err != nil {
			if k.Exists() || k.Record().Touched {
				t.Fatal("a refused payload changed the key")
			}
			return
		}
		payload, err := Write(k)
		again := newKey(2)
		if err = errors.Join(err, k.Value().Verify(), Read(again, payload)); err != nil || describe(t, again) != describe(t, k) {
			t.Fatalf("the value does not move again: %v", err)
		}
	})
}
