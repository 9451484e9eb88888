// Package introspect owns COMMAND, which describes the commands to clients. Its
// handlers only read the command table.
package introspect

import (
	"slices"
	"strings"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/glob"
)

const (
	errGetKeysCommand engine.Error = "ERR Invalid command specified"
	errGetKeysNone    engine.Error = "ERR The command has no key arguments"
	errGetKeysArity   engine.Error = "ERR Invalid number of arguments specified for command"
	errGetKeysArgs    engine.Error = "ERR Invalid arguments specified for command"
)

// Commands declares the family.
func Commands() []engine.Command {
	return []engine.Command{{
		Name:    "COMMAND",
		Summary: "Describes the commands. Alone, it is COMMAND INFO.",
		Arity:   -1,
		Run:     commandInfo,
		Subcommands: []engine.Command{{
			Name:    "COMMAND COUNT",
			Summary: "Returns the number of commands.",
			Arity:   2,
			Run:     commandCount,
			Example: `
				> COMMAND COUNT
				(integer) <number>`,
		}, {
			Name:    "COMMAND INFO",
			Syntax:  "[command ...]",
			Summary: "Returns the arity, flags and key positions of the commands, by default of all.",
			Arity:   -2,
			Run:     commandInfo,
			Example: `
				> COMMAND INFO echo
				1)  1) "echo"
				    2) (integer) 2
				    3) 1) fast
				    4) (integer) 0
				    5) (integer) 0
				    6) (integer) 0
				    7) 1) @connection
				       2) @fast
				    8) (empty array)
				    9) (empty array)
				   10) (empty array)`,
		}, {
			Name:    "COMMAND DOCS",
			Syntax:  "[command ...]",
			Summary: "Returns the summary and arguments of the commands, by default of all. redis-cli makes its hints from them.",
			Arity:   -2,
			Run:     commandDocs,
			Example: `
				> COMMAND DOCS command|count
				1) "command|count"
				2) 1) "summary"
				   2) "Returns the number of commands."
				   3) "group"
				   4) "server"`,
		}, {
			Name:    "COMMAND LIST",
			Syntax:  "[FILTERBY (MODULE name|ACLCAT category|PATTERN pattern)]",
			Summary: "Returns the names of commands and subcommands.",
			Arity:   -2,
			Run:     commandList,
			Example: `
				> COMMAND LIST FILTERBY PATTERN bitf*
				1) "bitfield"
				2) "bitfield_ro"`,
		}, {
			Name:    "COMMAND GETKEYS",
			Syntax:  "command [arg ...]",
			Summary: "Returns the arguments of a call that are keys.",
			Arity:   -3,
			Run:     commandGetKeys,
			Example: `
				> COMMAND GETKEYS BITOP AND both monday tuesday
				1) "both"
				2) "monday"
				3) "tuesday"`,
		}},
	}}
}

func commandCount(c *engine.Call, _ [][]byte) error {
	c.Reply.Int(int64(len(c.Engine.Commands.Sorted())))
	return nil
}

func commandInfo(c *engine.Call, labels [][]byte) error {
	commands := c.Engine.Commands.Labelled(labels)
	c.Reply.Array(len(commands))
	for _, cmd := range commands {
		if cmd == nil {
			c.Reply.Null()
		} else {
			writeInfo(cmd, c.Reply)
		}
	}
	return nil
}

func commandDocs(c *engine.Call, labels [][]byte) error {
	commands := slices.DeleteFunc(c.Engine.Commands.Labelled(labels), func(cmd *engine.Command) bool { return cmd == nil })
	c.Reply.Map(len(commands))
	for _, cmd := range commands {
		if err := writeDocs(cmd, c.Reply); err != nil {
			return err
		}
	}
	return nil
}

func commandList(c *engine.Call, args [][]byte) error {
	wanted, err := parseCommandFilter(args)
	if err != nil {
		return err
	}
	var labels []string
	for _, cmd := range c.Engine.Commands.Sorted() {
		if wanted(cmd) {
			labels = append(labels, cmd.Label)
		}
		for i := range cmd.Subcommands {
			if sub := &cmd.Subcommands[i]; wanted(sub) {
				labels = append(labels, sub.Label)
			}
		}
	}
	engine.WriteStrings(c.Reply, labels)
	return nil
}

func parseCommandFilter(args [][]byte) (wanted func(*engine.Command) bool, err error) {
	switch {
	case len(args) == 0:
		return func(*engine.Command) bool { return true }, nil
	case len(args) != 3 || !engine.Is(args[0], "FILTERBY"):
		return nil, engine.ErrSyntax
	case engine.Is(args[1], "MODULE"):
		return func(*engine.Command) bool { return false }, nil
	case engine.Is(args[1], "PATTERN"):
		return func(cmd *engine.Command) bool { return glob.MatchFold(args[2], []byte(cmd.Label)) }, nil
	case engine.Is(args[1], "ACLCAT"):
		category := "@" + strings.ToLower(string(args[2]))
		return func(cmd *engine.Command) bool { return slices.Contains(categories(cmd), category) }, nil
	}
	return nil, engine.ErrSyntax
}

func commandGetKeys(c *engine.Call, request [][]byte) error {
	cmd := c.Engine.Commands.Find(request[0])
	if cmd != nil && cmd.Subcommands != nil && len(request) > 1 {
		cmd = cmd.Subcommand(request[1])
	}
	switch {
	case cmd == nil:
		return errGetKeysCommand
	case len(cmd.Keys) == 0:
		return errGetKeysNone
	case !cmd.Accepts(len(request)):
		return errGetKeysArity
	}
	var keys []string
	for _, r := range keyArgs(cmd) {
		for group := range slices.Chunk(r.In(request), 1+r.Skip) {
			keys = append(keys, string(group[0]))
		}
	}
	if len(keys) == 0 {
		return errGetKeysArgs
	}
	engine.WriteStrings(c.Reply, keys)
	return nil
}
