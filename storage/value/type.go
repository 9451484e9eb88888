package value

import (
	"github.com/bitroll/bitroll/internal/piece"
)

// Kind is the number of a [Type], which is part of the file format. It is below 16.
type Kind uint8

// Kinds is above every kind.
const Kinds = 16

// The kinds that the store itself knows. Most keys are short strings, so those lie
// in their records as they are, and pass through a Key without any [piece.Value].
const (
	None Kind = iota
	String
)

// Type describes a type of value.
type Type struct {
	Kind Kind
	// Name is what Redis's TYPE command answers, and Noun what people say.
	Name, Noun string
	// Element is what a value counts, in the singular.
	Element string
	// New returns an empty value. The seed is the store's, for hashing elements.
	New func(seed uint64) piece.Value
	// Operations reads back each operation that the type writes to a [Record].
	Operations map[Opcode]Parser

	// Collection is set if a value is nothing but its elements, as Redis has it too.
	Collection *Collection
	// Whole is set if Redis cannot hold some of the values.
	Whole *Whole
}

// Element is a member, a field or an item, with its value or score if it has one.
type Element struct {
	Name, Value []byte
	Score       float64
}

// Detail is what an [Element] has besides its name.
type Detail uint8

// The details.
const (
	NoDetail Detail = iota
	WithValue
	WithScore
)

// Collection lists the elements of a value, and builds a value from them.
type Collection struct {
	Detail Detail
	// Scan visits about count elements, from a cursor on, and returns the cursor to go on
	// with. A scan starts and ends with 0. visit must not keep the element.
	Scan func(v piece.Value, cursor uint64, count int, visit func(Element)) (next uint64)
	// Add adds an element to a key, which it creates if need be.
	Add func(k *Key, e Element) error
	// Commands do the same for a tool that reaches the value through a server.
	Commands Commands
}

// Commands names the Redis commands for the elements of a type. Each takes a key first.
type Commands struct {
	// Count returns the number of elements. Add takes any number of them: a score
	// before its name, and a value after it.
	Count, Add string
	// All lists a whole value, and may have more words after the key's place.
	All string
	// Scan takes a cursor, and Find takes names and returns their details, or 1 for
	// each that is there. Elements that have an order but may repeat have Range instead,
	// which takes two indexes.
	Scan, Find, Range string
	// Lifetimes, if set, asks Redis when elements expire, which they never do here.
	Lifetimes string
}

// Whole moves a value between two stores as one payload, whatever their seeds.
type Whole struct {
	// Write returns the payload, or an error if that would be longer than limit.
	Write func(k *Key, limit int) ([]byte, error)
	// Read gives a missing key the value in a payload, which may be anything.
	Read func(k *Key, payload []byte) error
}

// Each visits all elements of a value.
func (c *Collection) Each(v piece.Value, visit func(Element)) { c.Scan(v, 0, int(v.Count()), visit) }

// ScanRanks is the arithmetic of [Collection.Scan] for a cursor that is a rank.
func ScanRanks(length int, cursor uint64, count int) (from, to int, next uint64) {
	from = int(min(cursor, uint64(length)))
	if count >= length-from {
		return from, length, 0
	}
	return from, from + count, uint64(from + count)
}
