package command

import (
	"fmt"
	"slices"
	"strings"
)

const (
	tableBits  = 10
	tableSlots = 1 << tableBits
)

// A table finds commands by name in any letter case. A Go map would need the
// name copied and folded first, which costs more than this whole lookup.
type table [tableSlots]*command

func newTable(commands []command) *table {
	t := new(table)
	for i := range commands {
		commands[i].complete()
		slot := homeSlot([]byte(commands[i].name))
		for t[slot] != nil {
			slot = (slot + 1) % tableSlots
		}
		t[slot] = &commands[i]
	}
	for i, cmd := range t.everyCommand() {
		cmd.number = i
	}
	return t
}

// everyCommand lists the commands and their subcommands, by label.
func (t *table) everyCommand() (all []*command) {
	for _, cmd := range t {
		if cmd != nil {
			all = append(all, cmd)
			for i := range cmd.subcommands {
				all = append(all, &cmd.subcommands[i])
			}
		}
	}
	slices.SortFunc(all, func(a, b *command) int { return strings.Compare(a.label, b.label) })
	return all
}

// complete fills in what follows from a declaration.
func (cmd *command) complete() {
	cmd.words = 1 + strings.Count(cmd.name, " ")
	cmd.oneKey = cmd.usesOneKey()
	cmd.serial = cmd.canBeSerial()
	cmd.label = strings.ToLower(strings.ReplaceAll(cmd.name, " ", "|"))
	if cmd.subcommands != nil {
		cmd.subcommands = append(slices.Clip(cmd.subcommands), helpCommand(cmd))
	}
	for i := range cmd.subcommands {
		cmd.subcommands[i].group = cmd.group
		cmd.subcommands[i].complete()
	}
}

func helpCommand(container *command) command {
	return command{
		name:    container.name + " HELP",
		summary: "Lists the subcommands.",
		arity:   2,
		run: func(c *call, _ [][]byte) error {
			c.reply.Array(1 + 2*len(container.subcommands))
			c.reply.Status(container.name + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:")
			for _, sub := range container.subcommands {
				c.reply.Status(strings.TrimSpace(sub.name[len(container.name):] + " " + sub.syntax))
				c.reply.Status("    " + sub.summary)
			}
			return nil
		},
	}
}

// resolve returns the command or subcommand that a request calls, or nil.
// The error says that there is none, or that the arity is wrong.
func (t *table) resolve(request [][]byte) (*command, error) {
	cmd := t.find(request[0])
	if cmd == nil {
		return nil, unknownCommand(request)
	}
	if cmd.subcommands != nil && len(request) > 1 {
		container := cmd
		if cmd = container.subcommand(request[1]); cmd == nil {
			return nil, fmt.Errorf("unknown subcommand '%s'. Try %s HELP.", excerpt(request[1], maxExcerpt), container.name) //nolint:revive,staticcheck // Redis's text
		}
	}
	if !cmd.accepts(len(request)) {
		return cmd, wrongArity(cmd.label)
	}
	return cmd, nil
}

// subcommand returns nil if the container has none of that name.
func (cmd *command) subcommand(name []byte) *command {
	for i := range cmd.subcommands {
		if sub := &cmd.subcommands[i]; is(name, sub.name[len(cmd.name)+1:]) {
			return sub
		}
	}
	return nil
}

// find returns nil if no command has that name.
func (t *table) find(name []byte) *command {
	if len(name) == 0 {
		return nil
	}
	slot := homeSlot(name)
	for t[slot] != nil && string(name) != t[slot].name && !is(name, t[slot].name) {
		slot = (slot + 1) % tableSlots
	}
	return t[slot]
}

// homeSlot hashes a name's length and three of its letters, without their case.
func homeSlot(name []byte) uint32 {
	const caseBits, goldenRatio = 0x202020, 0x9E3779B1
	n := len(name)
	sample := uint32(name[0]) | uint32(name[n/2])<<8 | uint32(name[n-1])<<16 | uint32(n)<<24
	return (sample | caseBits) * goldenRatio >> (32 - tableBits)
}
