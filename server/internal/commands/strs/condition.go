package strs

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

const (
	errDigestLength  engine.Error = "ERR must be exactly 16 hexadecimal characters"
	errConditionType engine.Error = "ERR Key should be of string type if conditions are specified"
	errCondition     engine.Error = "ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE"
)

func conditionCommands() []engine.Command {
	return []engine.Command{{
		Name:    "DELEX",
		Syntax:  "key [" + comparisonSyntax + "]",
		Summary: "Deletes a key if the condition holds, and returns whether it did. A condition needs a string.",
		Arity:   -2,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     deleteIf,
		Example: `
			> SET lock ada NX EX 30
			OK
			> DELEX lock IFEQ bob
			(integer) 0
			> DELEX lock IFEQ ada
			(integer) 1`,
	}, {
		Name:    "DIGEST",
		Syntax:  "key",
		Summary: "Returns the 64-bit XXH3 hash of a string of up to 512 MB, for IFDEQ and IFDNE, or nil if the key is missing.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly | engine.Fast,
		Run:     getDigest,
		Example: `
			> SET greeting hello
			OK
			> DIGEST greeting
			"9555e8555c62dcfd"
			> SET greeting bye IFDEQ 9555e8555c62dcfd
			OK`,
	}}
}

func deleteIf(c *engine.Call, args [][]byte) error {
	if len(args) != 1 && len(args) != 3 {
		return engine.WrongArity("delex")
	}
	key := args[0]
	var opts setOptions
	// Redis looks at the key before it reads the condition.
	if kind := c.Tx.Key(key).Kind(); len(args) == 3 && kind != value.None {
		if kind != stringtype.Kind {
			return errConditionType
		}
		var err error
		if opts, err = parseSetOptions(args[1:], setComparisons); err != nil {
			return errCondition
		}
	}
	allowed, err := conditionHolds(c, key, opts)
	if err != nil {
		return err
	}
	c.Reply.Bit(allowed && c.Tx.Key(key).Delete())
	return nil
}

func getDigest(c *engine.Call, args [][]byte) error {
	value, exists, err := stringtype.Get(c.Tx.Key(args[0]))
	switch {
	case err != nil:
		return err
	case !exists:
		c.Reply.Null()
		return nil
	}
	sum, err := digestOf(c, value)
	if err != nil {
		return err
	}
	c.Reply.Bulk(sum[:])
	return nil
}

// conditionHolds checks NX, XX and the comparisons.
func conditionHolds(c *engine.Call, key []byte, opts setOptions) (bool, error) {
	switch {
	case opts.given&setConditions == 0:
		return true, nil
	case !c.Tx.Key(key).Exists():
		return opts.given&(setXX|setIfSame) == 0, nil
	case opts.given&setNX != 0:
		return false, nil
	case opts.given&setComparisons == 0:
		return true, nil
	}
	old, _, err := stringtype.Get(c.Tx.Key(key))
	if err != nil {
		return false, err
	}
	wantsSame := opts.given&setIfSame != 0
	if opts.given&setByDigest == 0 {
		return equal(c, old, opts.comparand) == wantsSame, nil
	}
	if len(opts.comparand) != len(digest{}) { // Redis checks no more than the length.
		return false, errDigestLength
	}
	sum, err := digestOf(c, old)
	if err != nil {
		return false, err
	}
	return bytes.EqualFold(sum[:], opts.comparand) == wantsSame, nil
}

func equal(c *engine.Call, value *bitmap.Bitmap, p []byte) bool {
	if value.Len() != uint64(len(p)) {
		return false
	}
	var start uint64
	for chunk := range slices.Chunk(p, engine.MaxCopyBytes) {
		if !bytes.Equal(chunk, c.Expand(value, start, uint64(len(chunk)))) {
			return false
		}
		start += engine.MaxCopyBytes
	}
	return true
}

// A digest is a hash in hexadecimal.
type digest [16]byte

// digestOf has GET's limit because the hash must be fed every byte, the zeros of a
// sparse value included.
func digestOf(c *engine.Call, value *bitmap.Bitmap) (sum digest, err error) {
	if value.Len() > engine.MaxStringBytes {
		return sum, engine.ErrValueTooLong
	}
	var hash [8]byte
	binary.BigEndian.PutUint64(hash[:], xxh3Of(c, value))
	hex.Encode(sum[:], hash[:])
	return sum, nil
}

func xxh3Of(c *engine.Call, value *bitmap.Bitmap) uint64 {
	if value.Len() <= engine.MaxCopyBytes {
		return xxh3.Hash(c.Expand(value, 0, value.Len()))
	}
	var hasher xxh3.Hasher
	for start := uint64(0); start < value.Len(); start += engine.MaxCopyBytes {
		_, _ = hasher.Write(c.Expand(value, start, min(engine.MaxCopyBytes, value.Len()-start)))
	}
	return hasher.Sum64()
}
