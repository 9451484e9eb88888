// Package dump writes and reads the payloads of DUMP and RESTORE. It touches only the
// key that it is handed, and reaches every type through the table of types.
//
// A payload is a value as Redis's RDB files hold it, then the format's version in 2
// bytes, then a CRC-64 of all that in 8. What Redis cannot hold has a type byte that
// Redis refuses, followed by the type's own [value.Whole] payload.
package dump

import (
	"encoding/binary"
	"errors"
	"hash/crc64"
	"math"
	"sync"

	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/value"
)

// Errors, of which the first two have Redis's texts.
var (
	ErrChecksum = errors.New("DUMP payload version or checksum are wrong")
	ErrDamaged  = errors.New("Bad data format") //nolint:staticcheck // Redis's text
	ErrForeign  = errors.New("the payload holds a stream, a module's value or fields that expire, which Bitroll does not have")
	ErrTooLong  = errors.New("the payload would be longer than 512 MB")
)

const (
	// maxPayload is the longest argument that RESTORE can get, and the longest Redis string.
	maxPayload = 512 << 20
	footerSize = 2 + 8

	// Every Redis from 5 on reads writtenVersion. Valkey counts its own from 80.
	writtenVersion = 9
	redisVersion   = 14
	valkeyVersion  = 80

	// ownType is the type byte of a whole value, less its kind.
	ownType = 0xB0
)

// The types of an RDB value. The first five are plain, and the others packed.
const (
	rdbString       = 0
	rdbList         = 1
	rdbSet          = 2
	rdbHash         = 4
	rdbZset         = 5
	rdbIntset       = 11
	rdbZsetZiplist  = 12
	rdbHashZiplist  = 13
	rdbQuicklist    = 14
	rdbHashListpack = 16
	rdbZsetListpack = 17
	rdbQuicklist2   = 18
	rdbSetListpack  = 20
)

var plainTypes = map[string]byte{"list": rdbList, "set": rdbSet, "hash": rdbHash, "zset": rdbZset}

var jones = sync.OnceValue(func() *crc64.Table { return crc64.MakeTable(0x95AC9329AC4BC9B5) })

// checksum undoes the two inversions that package crc64 makes and Redis does not.
func checksum(p []byte) uint64 { return ^crc64.Update(math.MaxUint64, jones(), p) }

// Write returns the payload of a key that exists.
func Write(k *value.Key) (payload []byte, err error) {
	switch t := types.Of(k.Kind()); {
	case t.Collection != nil:
		payload = writeCollection(k, t)
	case t.Kind == value.String && k.Text().Len() <= maxPayload:
		payload = appendString([]byte{rdbString}, k.Text().AppendRange(nil, 0, k.Text().Len()))
	default:
		payload, err = t.Whole.Write(k, maxPayload)
		payload = append([]byte{ownType + byte(t.Kind)}, payload...)
	}
	if err == nil && len(payload)+footerSize > maxPayload {
		return nil, ErrTooLong
	}
	payload = binary.LittleEndian.AppendUint16(payload, writtenVersion)
	return binary.LittleEndian.AppendUint64(payload, checksum(payload)), err
}

// writeCollection stops soon after the payload has grown too long.
func writeCollection(k *value.Key, t *value.Type) []byte {
	const step = 64
	payload := appendLength([]byte{plainTypes[t.Name]}, k.Value().Count())
	for cursor, more := uint64(0), true; more && len(payload) <= maxPayload; more = cursor != 0 {
		cursor = t.Collection.Scan(k.Value(), cursor, step, func(e value.Element) {
			if len(payload) > maxPayload {
				return
			}
			switch payload = appendString(payload, e.Name); t.Collection.Detail {
			case value.WithValue:
				payload = appendString(payload, e.Value)
			case value.WithScore:
				payload = binary.LittleEndian.AppendUint64(payload, math.Float64bits(e.Score))
			}
		})
	}
	return payload
}

// A length has its width in the two highest bits of its first byte. The last of those
// forms stands for a string that is a number, or compressed.
const (
	length14 = 0x40
	length32 = 0x80
	length64 = 0x81
	int8Text = 0xC0
	lzfText  = 0xC3
)

func appendLength(dst []byte, n uint64) []byte {
	switch {
	case n < 1<<6:
		return append(dst, byte(n))
	case n < 1<<14:
		return binary.BigEndian.AppendUint16(dst, length14<<8|uint16(n))
	case n < 1<<32:
		return binary.BigEndian.AppendUint32(append(dst, length32), uint32(n))
	}
	return binary.BigEndian.AppendUint64(append(dst, length64), n)
}

func appendString(dst, text []byte) []byte {
	const worthCompressing = 1 << 10
	if len(text) >= worthCompressing {
		if compressed, ok := compress(text); ok {
			return append(appendLength(appendLength(append(dst, lzfText), uint64(len(compressed))), uint64(len(text))), compressed...)
		}
	}
	return append(appendLength(dst, uint64(len(text))), text...)
}
