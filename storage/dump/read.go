package dump

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"

	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

// Read replaces a key with the value in a payload, which may be anything. After an
// error the key is as it was.
func Read(k *value.Key, payload []byte) error {
	if len(payload) < footerSize {
		return ErrChecksum
	}
	body, footer := payload[:len(payload)-footerSize], payload[len(payload)-footerSize:]
	version, sum := binary.LittleEndian.Uint16(footer), binary.LittleEndian.Uint64(footer[2:])
	// A Redis without rdbchecksum leaves the sum zero.
	if version > redisVersion && version != valkeyVersion || sum != 0 && sum != checksum(payload[:len(payload)-8]) {
		return ErrChecksum
	}
	return k.Replace(func(k *value.Key) error {
		r := reader{Reader: wire.NewReader(body), key: k}
		err := r.readValue()
		if err == nil && (r.Err() != nil || !k.Exists()) || err != nil && !errors.Is(err, ErrForeign) && !errors.Is(err, value.ErrTooLarge) {
			return ErrDamaged
		}
		return err
	})
}

// A reader builds a key from an RDB value.
type reader struct {
	wire.Reader
	key *value.Key

	collection *value.Collection
	count      uint64 // of the elements so far
	name       []byte // of an element whose detail comes next
	named      bool
}

func (r *reader) readValue() error {
	switch code := r.Byte(); code {
	case rdbString:
		stringtype.Put(r.key, r.text(), 0)
		return nil
	case rdbList:
		return r.readAll("list", r.repeated(r.plain))
	case rdbSet:
		return r.readAll("set", r.repeated(r.plain))
	case rdbHash:
		return r.readAll("hash", r.repeated(func() error { return errors.Join(r.plain(), r.plain()) }))
	case rdbZset:
		return r.readAll("zset", r.repeated(func() error {
			return r.add(value.Element{Name: r.text(), Score: math.Float64frombits(r.Uint64())})
		}))
	case rdbIntset:
		return r.readAll("set", r.packed(eachInIntset))
	case rdbSetListpack:
		return r.readAll("set", r.packed(eachInListpack))
	case rdbHashZiplist:
		return r.readAll("hash", r.packed(eachInZiplist))
	case rdbHashListpack:
		return r.readAll("hash", r.packed(eachInListpack))
	case rdbZsetZiplist:
		return r.readAll("zset", r.packed(eachInZiplist))
	case rdbZsetListpack:
		return r.readAll("zset", r.packed(eachInListpack))
	case rdbQuicklist:
		return r.readAll("list", r.repeated(r.packed(eachInZiplist)))
	case rdbQuicklist2:
		return r.readAll("list", r.repeated(r.quicklistNode))
	default:
		return r.readOther(code)
	}
}

func (r *reader) readOther(code byte) error {
	const lastForeign = 31
	if t := types.Of(value.Kind(code - ownType)); t != nil && t.Whole != nil {
		return t.Whole.Read(r.key, r.Rest())
	} else if code <= lastForeign {
		return ErrForeign
	}
	return ErrDamaged
}

// readAll runs read, which adds the elements of a type.
func (r *reader) readAll(typeName string, read func() error) error {
	r.collection = types.Named(typeName).Collection
	if err := read(); err != nil || !r.named {
		return err
	}
	return ErrDamaged
}

// repeated returns a function that reads a count, and then calls read so often.
func (r *reader) repeated(read func() error) func() error {
	return func() (err error) {
		for n := r.length(r.Byte()); n > 0 && err == nil; n-- {
			err = errors.Join(read(), r.Err())
		}
		return err
	}
}

func (r *reader) plain() error { return r.addWord(r.text()) }

// packed returns a function that reads a string, and adds the words that lie in it.
func (r *reader) packed(each func(packed []byte, visit func(word []byte) error) error) func() error {
	return func() error { return each(r.text(), r.addWord) }
}

func (r *reader) quicklistNode() error {
	const plainNode, packedNode = 1, 2
	switch r.length(r.Byte()) {
	case plainNode:
		return r.plain()
	case packedNode:
		return r.packed(eachInListpack)()
	}
	return ErrDamaged
}

// addWord takes the names and details of the elements in turn.
func (r *reader) addWord(word []byte) (err error) {
	switch {
	case r.collection.Detail == value.NoDetail:
		return r.add(value.Element{Name: word})
	case !r.named:
		r.name, r.named = append(r.name[:0], word...), true
		return nil
	}
	e := value.Element{Name: r.name, Value: word}
	if r.named = false; r.collection.Detail == value.WithScore {
		if e.Score, err = strconv.ParseFloat(string(word), 64); err != nil {
			return err
		}
	}
	return r.add(e)
}

func (r *reader) add(e value.Element) error {
	if err := r.collection.Add(r.key, e); err != nil {
		return err
	}
	if r.count++; r.key.Value().Count() != r.count { // It repeats one before.
		return ErrDamaged
	}
	return r.key.CheckSize()
}

// length reads the rest of a length.
func (r *reader) length(first byte) uint64 {
	switch {
	case first < length14:
		return uint64(first)
	case first < length32:
		return uint64(first-length14)<<8 | uint64(r.Byte())
	case first == length32:
		return bigEndian(r.Take(4))
	case first == length64:
		return bigEndian(r.Take(8))
	}
	r.Fail()
	return 0
}

func (r *reader) text() []byte {
	switch first := r.Byte(); {
	case first < int8Text || first > lzfText:
		return r.Take(r.length(first))
	case first < lzfText:
		return strconv.AppendInt(nil, signed(r.Take(1<<(first-int8Text))), 10)
	}
	compressed, length := r.length(r.Byte()), r.length(r.Byte())
	text, ok := decompress(r.Take(compressed), length)
	if !ok {
		r.Fail()
	}
	return text
}

func bigEndian(p []byte) (n uint64) {
	for _, b := range p {
		n = n<<8 | uint64(b)
	}
	return n
}

// signed reads a little-endian integer of up to 8 bytes.
func signed(p []byte) (n int64) {
	for _, b := range p {
		n = int64(uint64(n)>>8 | uint64(b)<<56)
	}
	return n >> (64 - 8*len(p))
}
