// Package value is what the store and the value types have in common: a [Key]
// inside a transaction, the [Record] of that transaction, and the description of a
// [Type]. It also has the operations that work on a key of any type.
//
// It takes no locks, does no I/O and reads no clock that could change a result. The
// store hands out a Key only while its transaction holds that key's lock.
package value

import (
	"errors"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/stored"
)

// ErrWrongType refuses an operation on a key of another type.
var ErrWrongType = errors.New("the key holds another kind of value")

// Key is a transaction's view of one key. A small value is copied into it and back;
// a large one is changed where it is. What a Key returns must not be changed, nor
// used after the key's next write or the end of the transaction.
type Key struct {
	name     []byte
	db       int
	record   *Record
	writable bool
	changed  bool

	kind     Kind
	deadline int64
	value    piece.Value   // nil if there is none, or the string is in text
	text     bitmap.Bitmap // keeps its buffer from one transaction to the next

	// spares are values for unpacking, by kind. They last from one transaction to
	// the next, so that a command on a packed value allocates nothing.
	spares *[Kinds]piece.Value
	lent   bool // a spare is in use
}

// Name returns the key's name.
func (k *Key) Name() []byte { return k.name }

// DB returns the key's database.
func (k *Key) DB() int { return k.db }

// Kind returns the type of the key's value, or None.
func (k *Key) Kind() Kind { return k.kind }

// Exists reports whether the key has a value.
func (k *Key) Exists() bool { return k.kind != None }

// Deadline returns when the key expires, in Unix milliseconds, or 0 if it does not.
func (k *Key) Deadline() int64 { return k.deadline }

// Expect checks that the key is missing or of the given kind.
func (k *Key) Expect(kind Kind) error {
	if k.kind != kind && k.kind != None {
		return ErrWrongType
	}
	return nil
}

// Value returns the key's value, or nil.
func (k *Key) Value() piece.Value {
	if k.value == nil && k.kind == String {
		return stored.Bitmap(&k.text)
	}
	return k.value
}

// Text returns the value of a key that is a string or missing.
func (k *Key) Text() *bitmap.Bitmap {
	if k.value != nil {
		return k.value.(interface{ Bits() *bitmap.Bitmap }).Bits()
	}
	if k.kind == None {
		k.text.SetBytes(nil)
	}
	return &k.text
}

// Held returns, in constant time, the bytes of the key's value that cannot leave
// memory while the transaction runs.
func (k *Key) Held() int {
	if k.kind == None {
		return 0
	}
	return k.Value().Held()
}

// The methods from here on are for the types' operations. One that changes a key
// calls Change before it alters anything, and writes itself to the record with Log.

// Record returns the record of the key's transaction.
func (k *Key) Record() *Record { return k.record }

// Change marks the key as changed.
func (k *Key) Change() {
	if !k.writable {
		panic("storage: write to a key that was declared for reading")
	}
	k.changed, k.record.Touched = true, true
}

// Clear takes away the key's value and deadline.
func (k *Key) Clear() { k.kind, k.deadline, k.value = None, 0, nil }

// ClearIfEmpty is Clear for a key whose last element is gone.
func (k *Key) ClearIfEmpty() {
	if k.value.Count() == 0 {
		k.Clear()
	}
}

// Set gives the key a value, and leaves its deadline.
func (k *Key) Set(kind Kind, v piece.Value) { k.kind, k.value = kind, v }

// SetBytes is Set for a copy of a string.
func (k *Key) SetBytes(p []byte) {
	k.kind, k.value = String, nil
	k.text.SetBytes(p)
}

// SetText is Set for a string that nothing else uses.
func (k *Key) SetText(b bitmap.Bitmap) { k.kind, k.value, k.text = String, nil, b }

// EditText is Change and Text. It creates a string that is missing.
func (k *Key) EditText() *bitmap.Bitmap {
	b := k.Text()
	k.Change()
	k.kind = String
	return b
}

// The methods from here on are for the store.

// Open readies the Key for a transaction. The name must stay unchanged until Close.
func (k *Key) Open(name []byte, db int, writable bool, record *Record) {
	k.name, k.db, k.writable, k.record = name, db, writable, record
}

// Close lets go of all that the Key should not keep for the next transaction.
func (k *Key) Close() {
	const keep = 4 * piece.MaxPacked
	if k.name, k.value = nil, nil; k.text.Len() > stored.MaxShort {
		k.text = bitmap.Bitmap{}
	}
	if !k.lent {
		return
	}
	k.lent = false
	for kind, spare := range k.spares {
		if spare != nil && spare.Held() > keep {
			k.spares[kind] = nil
		}
	}
}

// Writable reports whether the key was declared for writing.
func (k *Key) Writable() bool { return k.writable }

// Changed reports whether the transaction has changed the key.
func (k *Key) Changed() bool { return k.changed }

// Reset makes the key missing and unchanged, ready for a value from the store.
func (k *Key) Reset() { k.kind, k.deadline, k.value, k.changed = None, 0, nil, false }

// LoadDeadline sets the deadline without counting as a change.
func (k *Key) LoadDeadline(unixMilli int64) { k.deadline = unixMilli }

// Unpack is Set for what [piece.Value.Pack] wrote.
func (k *Key) Unpack(t *Type, packed []byte) error {
	if k.spares == nil {
		k.spares = new([Kinds]piece.Value)
	}
	if k.lent = true; k.spares[t.Kind] == nil {
		k.spares[t.Kind] = t.New(k.record.Seed)
	}
	k.Set(t.Kind, k.spares[t.Kind])
	return k.value.Unpack(packed)
}

// Short returns the value if it is a short string.
func (k *Key) Short() (*bitmap.Bitmap, bool) {
	if k.kind != String {
		return nil, false
	}
	b := k.Text()
	return b, b.Len() <= stored.MaxShort
}

// Release returns the value of a key that exists, in a form that outlives the Key.
func (k *Key) Release() piece.Value {
	switch {
	case k.value == nil:
		k.value, k.text = stored.Bitmap(new(k.text)), bitmap.Bitmap{}
	case k.lent && k.spares[k.kind] == k.value:
		k.spares[k.kind] = nil
	}
	return k.value
}
