package command

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/storage"
)

const (
	errDigestLength  replyError = "ERR must be exactly 16 hexadecimal characters"
	errConditionType replyError = "ERR Key should be of string type if conditions are specified"
	errCondition     replyError = "ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE"
)

func stringConditionCommands() []command {
	return []command{{
		name:    "DELEX",
		syntax:  "key [" + comparisonSyntax + "]",
		summary: "Deletes a key if the condition holds, and returns whether it did. A condition needs a string.",
		arity:   -2,
		keys:    writesKey(1),
		flags:   write | fast,
		run:     deleteIf,
		example: `
			> SET lock ada NX EX 30
			OK
			> DELEX lock IFEQ bob
			(integer) 0
			> DELEX lock IFEQ ada
			(integer) 1`,
	}, {
		name:    "DIGEST",
		syntax:  "key",
		summary: "Returns the 64-bit XXH3 hash of a string of up to 512 MB, for IFDEQ and IFDNE, or nil if the key is missing.",
		arity:   2,
		keys:    readsKey(1),
		flags:   readOnly | fast,
		run:     getDigest,
		example: `
			> SET greeting hello
			OK
			> DIGEST greeting
			"9555e8555c62dcfd"
			> SET greeting bye IFDEQ 9555e8555c62dcfd
			OK`,
	}}
}

func deleteIf(c *call, args [][]byte) error {
	if len(args) != 1 && len(args) != 3 {
		return wrongArity("delex")
	}
	key := args[0]
	var opts setOptions
	// Redis looks at the key before it reads the condition.
	if kind := c.tx.Kind(key); len(args) == 3 && kind != storage.KindNone {
		if kind != storage.KindString {
			return errConditionType
		}
		var err error
		if opts, err = parseSetOptions(args[1:], setComparisons); err != nil {
			return errCondition
		}
	}
	allowed, err := c.conditionHolds(key, opts)
	if err != nil {
		return err
	}
	c.reply.Bit(allowed && c.tx.Delete(key))
	return nil
}

func getDigest(c *call, args [][]byte) error {
	value, exists, err := c.tx.Bitmap(args[0])
	switch {
	case err != nil:
		return err
	case !exists:
		c.reply.Null()
		return nil
	}
	sum, err := c.digest(value)
	if err != nil {
		return err
	}
	c.reply.Bulk(sum[:])
	return nil
}

// conditionHolds checks NX, XX and the comparisons.
func (c *call) conditionHolds(key []byte, opts setOptions) (bool, error) {
	switch {
	case opts.given&setConditions == 0:
		return true, nil
	case c.tx.Kind(key) == storage.KindNone:
		return opts.given&(setXX|setIfSame) == 0, nil
	case opts.given&setNX != 0:
		return false, nil
	case opts.given&setComparisons == 0:
		return true, nil
	}
	old, _, err := c.tx.Bitmap(key)
	if err != nil {
		return false, err
	}
	wantsSame := opts.given&setIfSame != 0
	if opts.given&setByDigest == 0 {
		return c.equal(old, opts.comparand) == wantsSame, nil
	}
	if len(opts.comparand) != len(digest{}) { // Redis checks no more than the length.
		return false, errDigestLength
	}
	sum, err := c.digest(old)
	if err != nil {
		return false, err
	}
	return bytes.EqualFold(sum[:], opts.comparand) == wantsSame, nil
}

func (c *call) equal(value *bitmap.Bitmap, p []byte) bool {
	if value.Len() != uint64(len(p)) {
		return false
	}
	var start uint64
	for chunk := range slices.Chunk(p, maxCopyBytes) {
		if !bytes.Equal(chunk, c.expand(value, start, uint64(len(chunk)))) {
			return false
		}
		start += maxCopyBytes
	}
	return true
}

// A digest is a hash in hexadecimal.
type digest [16]byte

// digest has GET's limit because the hash must be fed every byte, the zeros of a
// sparse value included.
func (c *call) digest(value *bitmap.Bitmap) (sum digest, err error) {
	if value.Len() > maxStringBytes {
		return sum, errValueTooLong
	}
	var hash [8]byte
	binary.BigEndian.PutUint64(hash[:], c.hash(value))
	hex.Encode(sum[:], hash[:])
	return sum, nil
}

func (c *call) hash(value *bitmap.Bitmap) uint64 {
	if short, ok := value.Short(); ok {
		return xxh3.Hash(short)
	}
	var hasher xxh3.Hasher
	for start := uint64(0); start < value.Len(); start += maxCopyBytes {
		_, _ = hasher.Write(c.expand(value, start, min(maxCopyBytes, value.Len()-start)))
	}
	return hasher.Sum64()
}
