package command

import (
	"slices"
	"strings"

	"github.com/bitroll/bitroll/server/internal/glob"
)

const (
	errGetKeysCommand replyError = "ERR Invalid command specified"
	errGetKeysNone    replyError = "ERR The command has no key arguments"
	errGetKeysArity   replyError = "ERR Invalid number of arguments specified for command"
	errGetKeysArgs    replyError = "ERR Invalid arguments specified for command"
)

func introspectionCommands() []command {
	return []command{{
		name:    "COMMAND",
		summary: "Describes the commands. Alone, it is COMMAND INFO.",
		arity:   -1,
		run:     commandInfo,
		subcommands: []command{{
			name:    "COMMAND COUNT",
			summary: "Returns the number of commands.",
			arity:   2,
			run:     commandCount,
			example: `
				> COMMAND COUNT
				(integer) <number>`,
		}, {
			name:    "COMMAND INFO",
			syntax:  "[command ...]",
			summary: "Returns the arity, flags and key positions of the commands, by default of all.",
			arity:   -2,
			run:     commandInfo,
			example: `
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
			name:    "COMMAND DOCS",
			syntax:  "[command ...]",
			summary: "Returns the summary and arguments of the commands, by default of all. redis-cli makes its hints from them.",
			arity:   -2,
			run:     commandDocs,
			example: `
				> COMMAND DOCS command|count
				1) "command|count"
				2) 1) "summary"
				   2) "Returns the number of commands."
				   3) "group"
				   4) "server"`,
		}, {
			name:    "COMMAND LIST",
			syntax:  "[FILTERBY (MODULE name|ACLCAT category|PATTERN pattern)]",
			summary: "Returns the names of commands and subcommands.",
			arity:   -2,
			run:     commandList,
			example: `
				> COMMAND LIST FILTERBY PATTERN bitf*
				1) "bitfield"
				2) "bitfield_ro"`,
		}, {
			name:    "COMMAND GETKEYS",
			syntax:  "command [arg ...]",
			summary: "Returns the arguments of a call that are keys.",
			arity:   -3,
			run:     commandGetKeys,
			example: `
				> COMMAND GETKEYS BITOP AND both monday tuesday
				1) "both"
				2) "monday"
				3) "tuesday"`,
		}},
	}}
}

// sorted returns the commands, without subcommands, by name.
func (t *table) sorted() []*command {
	commands := slices.DeleteFunc(slices.Clone(t[:]), func(cmd *command) bool { return cmd == nil })
	slices.SortFunc(commands, func(a, b *command) int { return strings.Compare(a.name, b.name) })
	return commands
}

// labelled returns the commands with labels such as "get" and "client|id", nil
// for each unknown one. Without labels it returns all commands.
func (t *table) labelled(labels [][]byte) []*command {
	if len(labels) == 0 {
		return t.sorted()
	}
	commands := make([]*command, len(labels))
	for i, label := range labels {
		name, sub, nested := strings.Cut(string(label), "|")
		if commands[i] = t.find([]byte(name)); nested && commands[i] != nil {
			commands[i] = commands[i].subcommand([]byte(sub))
		}
	}
	return commands
}

func commandCount(c *call, _ [][]byte) error {
	c.reply.Int(int64(len(c.engine.commands.sorted())))
	return nil
}

func commandInfo(c *call, labels [][]byte) error {
	commands := c.engine.commands.labelled(labels)
	c.reply.Array(len(commands))
	for _, cmd := range commands {
		if cmd == nil {
			c.reply.Null()
		} else {
			cmd.writeInfo(c.reply)
		}
	}
	return nil
}

func commandDocs(c *call, labels [][]byte) error {
	commands := slices.DeleteFunc(c.engine.commands.labelled(labels), func(cmd *command) bool { return cmd == nil })
	c.reply.Map(len(commands))
	for _, cmd := range commands {
		if err := cmd.writeDocs(c.reply); err != nil {
			return err
		}
	}
	return nil
}

func commandList(c *call, args [][]byte) error {
	wanted, err := parseCommandFilter(args)
	if err != nil {
		return err
	}
	var labels []string
	for _, cmd := range c.engine.commands.sorted() {
		if wanted(cmd) {
			labels = append(labels, cmd.label)
		}
		for i := range cmd.subcommands {
			if sub := &cmd.subcommands[i]; wanted(sub) {
				labels = append(labels, sub.label)
			}
		}
	}
	writeStrings(c.reply, labels)
	return nil
}

func parseCommandFilter(args [][]byte) (wanted func(*command) bool, err error) {
	switch {
	case len(args) == 0:
		return func(*command) bool { return true }, nil
	case len(args) != 3 || !is(args[0], "FILTERBY"):
		return nil, errSyntax
	case is(args[1], "MODULE"):
		return func(*command) bool { return false }, nil
	case is(args[1], "PATTERN"):
		return func(cmd *command) bool { return glob.MatchFold(args[2], []byte(cmd.label)) }, nil
	case is(args[1], "ACLCAT"):
		category := "@" + strings.ToLower(string(args[2]))
		return func(cmd *command) bool { return slices.Contains(cmd.categories(), category) }, nil
	}
	return nil, errSyntax
}

func commandGetKeys(c *call, request [][]byte) error {
	cmd := c.engine.commands.find(request[0])
	if cmd != nil && cmd.subcommands != nil && len(request) > 1 {
		cmd = cmd.subcommand(request[1])
	}
	switch {
	case cmd == nil:
		return errGetKeysCommand
	case len(cmd.keys) == 0:
		return errGetKeysNone
	case !cmd.accepts(len(request)):
		return errGetKeysArity
	}
	var keys []string
	for _, r := range cmd.keyArgs() {
		for group := range slices.Chunk(r.in(request), 1+r.skip) {
			keys = append(keys, string(group[0]))
		}
	}
	if len(keys) == 0 {
		return errGetKeysArgs
	}
	writeStrings(c.reply, keys)
	return nil
}
