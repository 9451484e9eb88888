package keys

import (
	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/server/internal/commands/internal/encoding"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types/settype"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

func inspectionCommands() []engine.Command {
	return []engine.Command{{
		Name:    "OBJECT",
		Summary: "Describes a key's value.",
		Arity:   -2,
		Subcommands: []engine.Command{{
			Name:    "OBJECT ENCODING",
			Syntax:  "key",
			Summary: "Returns the encoding in which Redis would load the value, for tools that ask.",
			Arity:   3,
			Keys:    engine.ReadsKey(2),
			Flags:   engine.ReadOnly,
			Run:     objectEncoding,
			Example: `
				> SET visits 3
				OK
				> OBJECT ENCODING visits
				"int"`,
		}},
	}, {
		Name:    "MEMORY",
		Summary: "Reports on memory.",
		Arity:   -2,
		Subcommands: []engine.Command{{
			Name:    "MEMORY USAGE",
			Syntax:  "key [SAMPLES count]",
			Summary: "Returns the bytes that a key now takes in memory, without the parts that are only on disk. It needs no samples.",
			Arity:   -3,
			Keys:    engine.ReadsKey(2),
			Flags:   engine.ReadOnly,
			Run:     memoryUsage,
			Example: `
				> MEMORY USAGE missing
				(nil)`,
		}},
	}}
}

func objectEncoding(c *engine.Call, args [][]byte) error {
	key := args[0]
	switch c.Tx.Key(key).Kind() {
	case value.None:
		c.Reply.Null()
	case stringtype.Kind:
		return replyStringEncoding(c, key)
	case settype.Kind:
		return replySetEncoding(c, key)
	default:
		c.Reply.BulkString("raw") // as for the types of Redis's modules
	}
	return nil
}

func replyStringEncoding(c *engine.Call, key []byte) error {
	// Redis embeds a string if it fits one cache line together with its key.
	const maxEmbedded = 41
	value, _, err := stringtype.Get(c.Tx.Key(key))
	if err != nil {
		return err
	}
	switch _, isInteger := encoding.IntegerIn(value); {
	case isInteger:
		c.Reply.BulkString("int")
	case uint64(len(key))+value.Len() <= maxEmbedded:
		c.Reply.BulkString("embstr")
	default:
		c.Reply.BulkString("raw")
	}
	return nil
}

func replySetEncoding(c *engine.Call, key []byte) error {
	const maxListpackMember = 64 // Redis's default
	members, err := settype.Get(c.Tx.Key(key))
	if err != nil {
		return err
	}
	switch {
	case members.Len() <= encoding.MaxIntegerSet && encoding.AllIntegers(members):
		c.Reply.BulkString("intset")
	case members.Len() <= encoding.MaxSmallSet && longestMember(members) <= maxListpackMember:
		c.Reply.BulkString("listpack")
	default:
		c.Reply.BulkString("hashtable")
	}
	return nil
}

func longestMember(members *set.Set) (length int) {
	members.Each(func(member []byte) { length = max(length, len(member)) })
	return length
}

func memoryUsage(c *engine.Call, args [][]byte) error {
	for options := args[1:]; len(options) > 0; options = options[2:] {
		if len(options) < 2 || !engine.Is(options[0], "SAMPLES") {
			return engine.ErrSyntax
		}
		samples, err := engine.ParseInt(options[1])
		if err != nil {
			return err
		}
		if samples < 0 {
			return engine.ErrSyntax
		}
	}
	if !c.Tx.Key(args[0]).Exists() {
		c.Reply.Null()
	} else {
		c.Reply.Int(int64(storage.Footprint(c.Tx.Key(args[0]))))
	}
	return nil
}
