package engine

import (
	"fmt"
	"slices"
	"strings"
)

const (
	tableBits  = 10
	tableSlots = 1 << tableBits
)

// A Table finds commands by name in any letter case. A Go map would need the
// name copied and folded first, which costs more than this whole lookup.
type Table [tableSlots]*Command

func newTable(commands []Command) *Table {
	t := new(Table)
	for i := range commands {
		commands[i].complete()
		slot := homeSlot([]byte(commands[i].Name))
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
func (t *Table) everyCommand() (all []*Command) {
	for _, cmd := range t {
		if cmd != nil {
			all = append(all, cmd)
			for i := range cmd.Subcommands {
				all = append(all, &cmd.Subcommands[i])
			}
		}
	}
	slices.SortFunc(all, func(a, b *Command) int { return strings.Compare(a.Label, b.Label) })
	return all
}

// complete fills in what follows from a declaration.
func (cmd *Command) complete() {
	cmd.Words = 1 + strings.Count(cmd.Name, " ")
	cmd.oneKey = cmd.usesOneKey()
	cmd.serial = cmd.canBeSerial()
	cmd.Label = strings.ToLower(strings.ReplaceAll(cmd.Name, " ", "|"))
	if cmd.Subcommands != nil {
		cmd.Subcommands = append(slices.Clip(cmd.Subcommands), helpCommand(cmd))
	}
	for i := range cmd.Subcommands {
		cmd.Subcommands[i].Group = cmd.Group
		cmd.Subcommands[i].complete()
	}
}

func helpCommand(container *Command) Command {
	return Command{
		Name:    container.Name + " HELP",
		Summary: "Lists the subcommands.",
		Arity:   2,
		Run: func(c *Call, _ [][]byte) error {
			c.Reply.Array(1 + 2*len(container.Subcommands))
			c.Reply.Status(container.Name + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:")
			for _, sub := range container.Subcommands {
				c.Reply.Status(strings.TrimSpace(sub.Name[len(container.Name):] + " " + sub.Syntax))
				c.Reply.Status("    " + sub.Summary)
			}
			return nil
		},
	}
}

// resolve returns the command or subcommand that a request calls, or nil.
// The error says that there is none, or that the arity is wrong.
func (t *Table) resolve(request [][]byte) (*Command, error) {
	cmd := t.Find(request[0])
	if cmd == nil {
		return nil, unknownCommand(request)
	}
	if cmd.Subcommands != nil && len(request) > 1 {
		container := cmd
		if cmd = container.Subcommand(request[1]); cmd == nil {
			return nil, fmt.Errorf("unknown subcommand '%s'. Try %s HELP.", Excerpt(request[1], MaxExcerpt), container.Name) //nolint:revive,staticcheck // Redis's text
		}
	}
	if !cmd.Accepts(len(request)) {
		return cmd, WrongArity(cmd.Label)
	}
	return cmd, nil
}

// Subcommand returns nil if the container has none of that name.
func (cmd *Command) Subcommand(name []byte) *Command {
	for i := range cmd.Subcommands {
		if sub := &cmd.Subcommands[i]; Is(name, sub.Name[len(cmd.Name)+1:]) {
			return sub
		}
	}
	return nil
}

// Find returns nil if no command has that name.
func (t *Table) Find(name []byte) *Command {
	if len(name) == 0 {
		return nil
	}
	slot := homeSlot(name)
	for t[slot] != nil && string(name) != t[slot].Name && !Is(name, t[slot].Name) {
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

// Sorted returns the commands, without subcommands, by name.
func (t *Table) Sorted() []*Command {
	commands := slices.DeleteFunc(slices.Clone(t[:]), func(cmd *Command) bool { return cmd == nil })
	slices.SortFunc(commands, func(a, b *Command) int { return strings.Compare(a.Name, b.Name) })
	return commands
}

// Labelled returns the commands with labels such as "get" and "client|id", nil
// for each unknown one. Without labels it returns all commands.
func (t *Table) Labelled(labels [][]byte) []*Command {
	if len(labels) == 0 {
		return t.Sorted()
	}
	commands := make([]*Command, len(labels))
	for i, label := range labels {
		name, sub, nested := strings.Cut(string(label), "|")
		if commands[i] = t.Find([]byte(name)); nested && commands[i] != nil {
			commands[i] = commands[i].Subcommand([]byte(sub))
		}
	}
	return commands
}
