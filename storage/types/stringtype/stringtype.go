// Package stringtype is the type of Redis strings, which are also its bitmaps: their
// operations, and how the log holds those.
package stringtype

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/stored"
	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/value"
)

// Kind is the number of the type.
const Kind = value.String

// Type is the entry in the table of types.
var Type = &value.Type{
	Kind:       Kind,
	Name:       "string",
	Noun:       "string",
	Element:    "set bit",
	New:        func(uint64) piece.Value { return stored.Bitmap(new(bitmap.Bitmap)) },
	Operations: operations,
	Whole:      &value.Whole{Write: writeWhole, Read: readWhole},
}

// Errors that refuse one operation, and leave the key as it was.
var (
	ErrTooManyBits = errors.New("the result would have more than 2^32 bits set")
	ErrTooFull     = errors.New("the fill would leave more than 2^34 bits set")
)

const (
	// maxComplement is the length of the longest string whose bits NOT will flip.
	maxComplement = 1 << 32 / 8
	// maxFill is the most bits that one fill may set.
	maxFill = 1 << 32
	// maxFilled is the most set bits that a fill may leave in a bitmap. Full chunks
	// take an entry each, so this holds fills to 8 MB of entries a key.
	maxFilled = 1 << 34
)

// view is what package bitmap offers the store beyond its public methods.
type view interface {
	Detach(start, n uint64, lease *piece.Lease) (bitmap.Bitmap, bool)
	Prefetch(stored.Offsets)
	Weigh(limit int) (size, read int, exact bool)
	Combine(op bitmap.Op, inputs []*bitmap.Bitmap, spill piece.Scratch)
	Import(payload []byte, format bitmap.Format, spill piece.Scratch) error
	SetBits(ascending []uint64, bit bool, spill piece.Scratch)
}

func viewOf(b *bitmap.Bitmap) view { return stored.Bitmap(b).(view) }

// Get returns a key's string, which is empty if the key does not exist.
func Get(k *value.Key) (b *bitmap.Bitmap, exists bool, err error) {
	if err := k.Expect(Kind); err != nil {
		return nil, false, err
	}
	return k.Text(), k.Exists(), nil
}

// Detach returns a copy of b that is good for reading the n bytes from start, even
// after the transaction. It fails only if the lease, which may be nil, refuses to grow.
func Detach(b *bitmap.Bitmap, start, n uint64, lease *piece.Lease) (_ bitmap.Bitmap, ok bool) {
	return viewOf(b).Detach(start, n, lease)
}

// Weigh is [piece.Tree.Weigh] for a string.
func Weigh(b *bitmap.Bitmap, limit int) (size, read int, exact bool) { return viewOf(b).Weigh(limit) }

// Prefetch readies a key's string, if it has one, for commands on single bits.
// offsetOf parses their arguments.
func Prefetch(k *value.Key, arguments [][]byte, offsetOf func([]byte) (uint64, error)) {
	const tooFewToMiss = 1 << 20 // Fewer bits fit the processor's cache, or lie in no dense piece.
	if k.Kind() != Kind || k.Text().Len() <= stored.MaxShort || k.Text().Count() < tooFewToMiss {
		return
	}
	var offsets stored.Offsets
	offsets.Count = min(len(arguments), len(offsets.At))
	for i := range offsets.Count {
		offsets.At[i], _ = offsetOf(arguments[i]) // The command itself reports a bad one.
	}
	viewOf(k.Text()).Prefetch(offsets)
}

// Put replaces a key with a string and a deadline (see [value.Key.SetDeadline]).
func Put(k *value.Key, text []byte, deadline int64) {
	k.Change()
	k.SetBytes(text)
	k.LoadDeadline(deadline)
	k.Log(opPut, uint64(deadline)).AddBytes(text)
}

// Grow creates a string, or pads it with zeros, so that it has at least length bytes.
func Grow(k *value.Key, length uint64) error {
	b, exists, err := Get(k)
	if err == nil && (!exists || b.Len() < length) {
		k.EditText().Grow(length)
		k.Log(opGrow, length)
	}
	return err
}

// SetRange overwrites a string from byte start on, growing it as needed.
func SetRange(k *value.Key, start uint64, p []byte) error {
	if err := k.Expect(Kind); err != nil {
		return err
	}
	k.EditText().SetRange(start, p)
	k.Log(opSetRange, start).AddBytes(p)
	return nil
}

// SetBit sets or clears a bit, growing the string to hold it, and returns its old value.
func SetBit(k *value.Key, offset uint64, bit bool) (old bool, err error) {
	if err := k.Expect(Kind); err != nil {
		return false, err
	}
	// Within its length, a bitmap loads all that it needs before it changes, and only
	// if the bit differs. Asking it first would find the piece twice.
	if b := k.Text(); offset/8 >= b.Len() {
		k.EditText().SetBit(offset, bit)
	} else if old = b.SetBit(offset, bit); old == bit {
		return old, nil
	}
	k.Change()
	k.Log(opClearBit+value.Opcode(number(bit)), offset)
	return old, nil
}

// SetField stores the low width bits of field at offset, growing the string to hold them.
func SetField(k *value.Key, offset uint64, width uint, field uint64) error {
	if err := k.Expect(Kind); err != nil {
		return err
	}
	field &= 1<<width - 1
	if b := k.Text(); b.Field(offset, width) == field && (offset+uint64(width)-1)/8 < b.Len() {
		return nil
	}
	k.EditText().SetField(offset, width, field)
	k.Log(opSetField, offset, uint64(width), field)
	return nil
}

// SetBits sets or clears bits, and returns how many changed. The string is
// created or grown only to hold a 1. SetBits uses offsets as scratch space.
func SetBits(k *value.Key, offsets []uint64, bit bool) (changed int, err error) {
	const few = 64 // They cannot change enough pieces to matter.
	b, _, err := Get(k)
	if err != nil {
		return 0, err
	}
	slices.Sort(offsets) // Each piece is then visited once, and the log holds small gaps.
	offsets = slices.DeleteFunc(slices.Compact(offsets), func(offset uint64) bool { return b.Bit(offset) == bit })
	if len(offsets) == 0 {
		return 0, nil
	}
	b = k.EditText()
	r := k.Log(opSetBits, number(bit), uint64(len(offsets)))
	var previous uint64
	for _, offset := range offsets {
		r.Bytes, previous = binary.AppendUvarint(r.Bytes, offset-previous), offset
		if len(offsets) <= few {
			b.SetBit(offset, bit)
		}
	}
	if len(offsets) > few {
		viewOf(b).SetBits(slices.Clone(offsets), bit, r.Scratch) // The copy lets callers keep a few on their stacks.
	}
	return len(offsets), nil
}

// Fill sets or clears the bits from first to last, which is not below it, and
// returns how many changed. The string is created or grown only to hold a 1.
func Fill(k *value.Key, first, last uint64, bit bool) (changed uint64, err error) {
	b, _, err := Get(k)
	if err != nil {
		return 0, err
	}
	started, limited := time.Now(), bit && !k.Record().Replaying
	if changed = b.CountRange(first, last); bit {
		changed = last - first + 1 - changed
	}
	switch {
	case changed == 0:
		return 0, nil
	case limited && changed > maxFill:
		return 0, ErrTooManyBits
	case limited && b.Count()+changed > maxFilled:
		return 0, ErrTooFull
	}
	k.EditText().Fill(first, last, bit)
	k.Log(opFill, first, last, number(bit)).ReplayTime += time.Since(started)
	return changed, nil
}

// Combine replaces dest with the result of a bitwise operation, or deletes it
// if that is the empty string, and returns the result's length.
func Combine(op bitmap.Op, dest *value.Key, sources []*value.Key) (length uint64, err error) {
	inputs := make([]*bitmap.Bitmap, 0, 8)
	for _, source := range sources {
		b, _, err := Get(source)
		if err != nil {
			return 0, err
		}
		inputs, length = append(inputs, b), max(length, b.Len())
	}
	switch {
	case length == 0:
		dest.Delete()
		return 0, nil
	case op == bitmap.Not && length > maxComplement && !dest.Record().Replaying:
		return 0, ErrTooManyBits
	}
	started := time.Now()
	result := combine(op, inputs, length, dest.Record().Scratch)
	if dest.Kind() == Kind {
		dest.Change()
		dest.Text().Discard()
	}
	dest.ClearForResult(opCombine, sources, started, uint64(op))
	dest.SetText(result)
	return length, nil
}

func combine(op bitmap.Op, inputs []*bitmap.Bitmap, length uint64, spill piece.Scratch) bitmap.Bitmap {
	// A result takes about its length at most, or 8 bytes for each bit of the inputs.
	// Admitting all of it at once spares the workers a counter that they would share.
	size := length
	if op != bitmap.Not {
		var bits uint64
		for _, b := range inputs {
			bits += b.Count()
		}
		size = min(size, 8*bits)
	}
	if length <= stored.MaxShort || spill.Admit(int(size)) {
		return bitmap.Combine(op, inputs...)
	}
	result := new(bitmap.Bitmap)
	viewOf(result).Combine(op, slices.Clone(inputs), spill)
	return *result
}

// Import replaces a key, deadline included, with the bitmap in a payload (see
// [bitmap.Import]), and returns its count.
func Import(k *value.Key, payload []byte, format bitmap.Format) (count uint64, err error) {
	return importPayload(opImport, k, payload, format)
}

// MergeImport sets a payload's bits in a key's string, and returns the resulting count.
func MergeImport(k *value.Key, payload []byte, format bitmap.Format) (count uint64, err error) {
	return importPayload(opMergeImport, k, payload, format)
}

func importPayload(op value.Opcode, k *value.Key, payload []byte, format bitmap.Format) (count uint64, err error) {
	result, started, spill := new(bitmap.Bitmap), time.Now(), k.Record().Scratch
	if err := viewOf(result).Import(payload, format, spill); err != nil {
		return 0, err
	}
	var deadline int64
	if op == opMergeImport {
		b, _, err := Get(k)
		if err != nil {
			return 0, err
		}
		viewOf(result).Combine(bitmap.Or, []*bitmap.Bitmap{b, result}, spill)
		deadline = k.Deadline()
	}
	k.Change()
	r := k.Log(op, uint64(format))
	r.AddBytes(payload)
	r.ReplayTime += time.Since(started)
	k.SetText(*result)
	k.LoadDeadline(deadline)
	return result.Count(), nil
}

// writeWhole returns a string as its bits in the 64-bit Roaring format, and then its
// length in 8 bytes.
func writeWhole(k *value.Key, limit int) ([]byte, error) {
	payload, err := k.Text().Export(bitmap.Portable64, limit)
	return binary.LittleEndian.AppendUint64(payload, k.Text().Len()), err
}

func readWhole(k *value.Key, payload []byte) error {
	if len(payload) < 8 {
		return wire.ErrMalformed
	}
	bits, length := payload[:len(payload)-8], binary.LittleEndian.Uint64(payload[len(payload)-8:])
	if _, err := Import(k, bits, bitmap.Portable64); err != nil {
		return err
	}
	if length < k.Text().Len() || length > bitmap.MaxOffset/8+1 {
		return wire.ErrMalformed
	}
	return Grow(k, length)
}

func number(bit bool) uint64 {
	if bit {
		return 1
	}
	return 0
}
