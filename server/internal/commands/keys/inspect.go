package keys

import (
	"math"

	"github.com/bitroll/bitroll/internal/hash"
	"github.com/bitroll/bitroll/internal/zset"
	"github.com/bitroll/bitroll/server/internal/commands/internal/encoding"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types"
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
			Flags:   engine.ReadOnly | engine.Peeks,
			Run:     objectEncoding,
			Example: `
				> SET visits 3
				OK
				> OBJECT ENCODING visits
				"int"`,
		}, {
			Name:    "OBJECT IDLETIME",
			Syntax:  "key",
			Summary: "Returns for how many seconds a key has been unused at least. Keys share 65,536 clocks, and those start with the server.",
			Arity:   3,
			Keys:    engine.ReadsKey(2),
			Flags:   engine.ReadOnly | engine.Peeks,
			Run:     objectIdleTime,
			Example: `
				> SET visits 3
				OK
				> OBJECT IDLETIME visits
				(integer) 0`,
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
			Flags:   engine.ReadOnly | engine.Peeks,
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
	default:
		c.Reply.BulkString(encodingOf(c.Tx.Key(key)))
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

// A compactForm is how much Redis packs into a listpack by default, and what it uses beyond.
type compactForm struct {
	elements, elementBytes, bytes int
	beyond                        string
}

var compactForms = map[string]compactForm{
	"set":  {encoding.MaxSmallSet, 64, math.MaxInt, "hashtable"},
	"hash": {hash.MaxSmall, 64, math.MaxInt, "hashtable"},
	"zset": {zset.MaxSmall, 64, math.MaxInt, "skiplist"},
	"list": {4 << 10, 8 << 10, 8 << 10, "quicklist"},
}

func encodingOf(k *value.Key) string {
	const overhead = 2
	t := types.Of(k.Kind())
	form, known := compactForms[t.Name]
	switch members, _ := settype.Get(k); {
	case !known:
		return "raw" // as for the types of Redis's modules
	case members != nil && members.Len() <= encoding.MaxIntegerSet && encoding.AllIntegers(members):
		return "intset"
	case k.Value().Count() > uint64(form.elements):
		return form.beyond
	}
	var longest, bytes int
	t.Collection.Each(k.Value(), func(e value.Element) {
		longest, bytes = max(longest, len(e.Name), len(e.Value)), bytes+len(e.Name)+overhead
	})
	if longest > form.elementBytes || bytes > form.bytes {
		return form.beyond
	}
	return "listpack"
}

func objectIdleTime(c *engine.Call, args [][]byte) error {
	if k := c.Tx.Key(args[0]); k.Exists() {
		c.Reply.Int(c.Tx.Idle(k))
	} else {
		c.Reply.Null()
	}
	return nil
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
