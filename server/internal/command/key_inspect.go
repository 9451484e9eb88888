package command

import (
	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/storage"
)

func keyInspectionCommands() []command {
	return []command{{
		name:    "OBJECT",
		summary: "Describes a key's value.",
		arity:   -2,
		subcommands: []command{{
			name:    "OBJECT ENCODING",
			syntax:  "key",
			summary: "Returns the encoding in which Redis would load the value, for tools that ask.",
			arity:   3,
			keys:    readsKey(2),
			flags:   readOnly,
			run:     objectEncoding,
			example: `
				> SET visits 3
				OK
				> OBJECT ENCODING visits
				"int"`,
		}},
	}, {
		name:    "MEMORY",
		summary: "Reports on memory.",
		arity:   -2,
		subcommands: []command{{
			name:    "MEMORY USAGE",
			syntax:  "key [SAMPLES count]",
			summary: "Returns the bytes that a key now takes in memory, without the parts that are only on disk. It needs no samples.",
			arity:   -3,
			keys:    readsKey(2),
			flags:   readOnly,
			run:     memoryUsage,
			example: `
				> MEMORY USAGE missing
				(nil)`,
		}},
	}}
}

func objectEncoding(c *call, args [][]byte) error {
	key := args[0]
	switch c.tx.Kind(key) {
	case storage.KindNone:
		c.reply.Null()
	case storage.KindString:
		return c.replyStringEncoding(key)
	case storage.KindSet:
		return c.replySetEncoding(key)
	default:
		c.reply.BulkString("raw") // as for the types of Redis's modules
	}
	return nil
}

func (c *call) replyStringEncoding(key []byte) error {
	// Redis embeds a string if it fits one cache line together with its key.
	const maxEmbedded = 41
	value, _, err := c.tx.Bitmap(key)
	if err != nil {
		return err
	}
	switch _, isInteger := integerIn(value); {
	case isInteger:
		c.reply.BulkString("int")
	case uint64(len(key))+value.Len() <= maxEmbedded:
		c.reply.BulkString("embstr")
	default:
		c.reply.BulkString("raw")
	}
	return nil
}

func (c *call) replySetEncoding(key []byte) error {
	const maxListpackMember = 64 // Redis's default
	members, err := c.tx.Set(key)
	if err != nil {
		return err
	}
	switch {
	case members.Len() <= maxIntegerSet && allIntegers(members):
		c.reply.BulkString("intset")
	case members.Len() <= maxSmallSet && longestMember(members) <= maxListpackMember:
		c.reply.BulkString("listpack")
	default:
		c.reply.BulkString("hashtable")
	}
	return nil
}

func longestMember(members *set.Set) (length int) {
	members.Each(func(member []byte) { length = max(length, len(member)) })
	return length
}

func memoryUsage(c *call, args [][]byte) error {
	for options := args[1:]; len(options) > 0; options = options[2:] {
		if len(options) < 2 || !is(options[0], "SAMPLES") {
			return errSyntax
		}
		samples, err := parseInt(options[1])
		if err != nil {
			return err
		}
		if samples < 0 {
			return errSyntax
		}
	}
	if c.tx.Kind(args[0]) == storage.KindNone {
		c.reply.Null()
	} else {
		c.reply.Int(int64(c.tx.Footprint(args[0])))
	}
	return nil
}
