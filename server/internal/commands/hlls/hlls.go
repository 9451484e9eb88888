// Package hlls owns the commands on HyperLogLogs, which are strings. Its handlers touch
// only their declared keys and the reply.
package hlls

import (
	"bytes"
	"errors"
	"slices"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/hll"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

// Commands declares the family.
func Commands() []engine.Command {
	return []engine.Command{{
		Name:    "PFADD",
		Syntax:  "key [element ...]",
		Summary: "Adds elements to a HyperLogLog, and returns 1 if that may have changed its count.",
		Arity:   -2,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Fast,
		Run:     pfadd,
		Example: `
			> PFADD monday ada bob
			(integer) 1
			> PFADD monday ada
			(integer) 0`,
	}, {
		Name:    "PFCOUNT",
		Syntax:  "key [key ...]",
		Summary: "Returns about how many different elements were added to any of the keys. The standard error is 0.81%. A single key remembers its count, which is a write.",
		Arity:   -2,
		Keys:    engine.WritesKeysFrom(1),
		Flags:   engine.ReadOnly | engine.Alters,
		Run:     pfcount,
		Example: `
			> PFADD monday ada bob
			(integer) 1
			> PFCOUNT monday
			(integer) 2`,
	}, {
		Name:    "PFMERGE",
		Syntax:  "destination [key ...]",
		Summary: "Adds the elements of other HyperLogLogs to one.",
		Arity:   -2,
		Keys:    slices.Concat(engine.WritesKey(1), engine.ReadsKeysFrom(2)),
		Flags:   engine.Write | engine.Expands,
		Run:     pfmerge,
		Example: `
			> PFADD monday ada bob
			(integer) 1
			> PFMERGE week monday
			OK
			> PFCOUNT week
			(integer) 2`,
	}}
}

const (
	errNoSketch engine.Error = "WRONGTYPE Key is not a valid HyperLogLog string value."
	errDamaged  engine.Error = "INVALIDOBJ Corrupted HLL object detected"

	// maxSketch is far above the length of any sound sketch.
	maxSketch = 1 << 20
)

// buffers are a session's.
type buffers struct {
	header, before, sketch hll.Sketch
}

// open returns a key's string and its header, or nil if the key is missing.
func (b *buffers) open(k *value.Key) (*bitmap.Bitmap, error) {
	text, exists, err := stringtype.Get(k)
	if !exists {
		return nil, err
	}
	if b.header = text.AppendRange(b.header[:0], 0, min(text.Len(), hll.HeaderSize)); !b.header.Valid(text.Len()) {
		return nil, errNoSketch
	}
	return text, nil
}

// load reads all of a key's sketch, which is empty if the key is missing.
func (b *buffers) load(k *value.Key) error {
	text, err := b.open(k)
	switch {
	case text == nil:
		b.sketch = hll.AppendEmpty(b.sketch[:0])
	case text.Len() > maxSketch:
		return errDamaged
	default:
		b.sketch = text.AppendRange(b.sketch[:0], 0, text.Len())
	}
	return err
}

// change lets edit change a key's sketch. If it did, or the key is new, change writes
// the bytes that differ.
func (b *buffers) change(k *value.Key, edit func(*hll.Sketch) (changed, ok bool)) (changed bool, err error) {
	if err := b.load(k); err != nil {
		return false, err
	}
	b.before = append(b.before[:0], b.sketch...)
	changed, ok := edit(&b.sketch)
	if !ok {
		return false, errDamaged
	} else if !changed && k.Exists() {
		return false, nil
	}
	if b.sketch.Forget(); !k.Exists() || len(b.sketch) != len(b.before) {
		stringtype.Put(k, b.sketch, k.Deadline())
		return true, nil
	}
	const step = 64
	from, to := hll.HeaderSize, len(b.sketch)
	for from+step < to && bytes.Equal(b.before[from:from+step], b.sketch[from:from+step]) {
		from += step
	}
	for from+step < to && bytes.Equal(b.before[to-step:to], b.sketch[to-step:to]) {
		to -= step
	}
	return true, errors.Join(stringtype.SetRange(k, 0, b.sketch[:hll.HeaderSize]), stringtype.SetRange(k, uint64(from), b.sketch[from:to]))
}

func pfadd(c *engine.Call, args [][]byte) error {
	b, k, elements := engine.Scratch[buffers](c), c.Tx.Key(args[0]), args[1:]
	// Most elements raise no register of a dense sketch, which two of its bytes tell.
	if text, _ := b.open(k); text != nil && b.header.Dense() && !slices.ContainsFunc(elements, func(element []byte) bool {
		o := hll.Observe(element)
		return o.Raise(c.Expand(text, uint64(o.Window()), 2))
	}) {
		c.Reply.Int(0)
		return nil
	}
	changed, err := b.change(k, func(s *hll.Sketch) (changed, ok bool) {
		for _, element := range elements {
			raised, ok := s.Add(hll.Observe(element))
			if changed = changed || raised; !ok {
				return false, false
			}
		}
		return changed, true
	})
	c.Reply.Bit(changed)
	return err
}

// unite merges the sketches of some keys, and reports whether any is dense.
func (b *buffers) unite(registers *hll.Registers, keys []*value.Key) (anyDense bool, err error) {
	for _, k := range keys {
		if err := b.load(k); err != nil {
			return false, err
		}
		if anyDense = anyDense || b.sketch.Dense(); !registers.Merge(b.sketch) {
			return false, errDamaged
		}
	}
	return anyDense, nil
}

func pfcount(c *engine.Call, args [][]byte) error {
	b, keys := engine.Scratch[buffers](c), c.Tx.Keys(args)
	text, _ := b.open(keys[0]) // unite reports what is wrong with it.
	remembers := text != nil && len(keys) == 1
	if remembers {
		if count, fresh := b.header.Remembered(); fresh {
			c.Reply.Int(int64(count))
			return nil
		}
	}
	registers := new(hll.Registers)
	if _, err := b.unite(registers, keys); err != nil {
		return err
	}
	count := registers.Count()
	if c.Reply.Int(int64(count)); !remembers {
		return nil
	}
	b.header.Remember(count)
	return stringtype.SetRange(keys[0], 0, b.header)
}

func pfmerge(c *engine.Call, args [][]byte) error {
	b, registers := engine.Scratch[buffers](c), new(hll.Registers)
	anyDense, err := b.unite(registers, c.Tx.Keys(args))
	if err != nil {
		return err
	}
	c.Reply.OK()
	_, err = b.change(c.Tx.Key(args[0]), func(s *hll.Sketch) (changed, ok bool) {
		return true, (!anyDense || s.MakeDense()) && s.Merge(registers)
	})
	return err
}
