package transfer

import "strings"

// A command is the words of a Redis command, as go-redis and redcon take them.
// Those in this file rebuild a key, on a server or in an export file alike.
type command = []any

// A chunk is part of a value: some elements, the offsets of some set bits
// of a string, or else the text of a string from a byte offset on.
type chunk struct {
	elements
	bits   []int64
	offset int64
	text   string
}

func (c chunk) bytes() int {
	n := len(c.text)
	for _, word := range c.words {
		n += len(word)
	}
	return n
}

func (c chunk) isZeros() bool {
	return c.of == nil && c.bits == nil && strings.Count(c.text, "\x00") == len(c.text)
}

// whole returns the value of a loaded entry.
func (e *entry) whole() chunk { return chunk{elements: e.elements, text: e.text} }

// set stores a loaded string together with its deadline.
func (e *entry) set() command {
	words := append(make(command, 0, 6), "SET", e.key, e.text)
	if e.deadline != 0 {
		words = append(words, "PXAT", e.deadline)
	}
	return words
}

// reset readies key for the entry's chunks. A string gets its whole length in
// zeros, so that Redis allocates it once and chunks of zeros can be left out.
func (e *entry) reset(key string) []command {
	if e.kind != kindString {
		return []command{{"DEL", key}}
	}
	return []command{{"SET", key, ""}, {"SETBIT", key, 8*e.size - 1, 0}}
}

// add puts the chunk into key.
func (c chunk) add(key string) command {
	switch {
	case c.of != nil:
		return c.elements.add(key)
	case c.bits != nil:
		words := append(make(command, 0, 2+4*len(c.bits)), "BITFIELD", key)
		for _, offset := range c.bits {
			words = append(words, "SET", "u1", offset, "1")
		}
		return words
	}
	return command{"SETRANGE", key, c.offset, c.text}
}

// expire gives key the entry's deadline. It must follow the last chunk, or a later
// command would revive part of an expired key.
func (e *entry) expire(key string) command { return command{"PEXPIREAT", key, e.deadline} }
