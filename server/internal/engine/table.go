package engine

import (
	"fmt"
	"slices"
	"strings"
)

// tableBits leaves most of a table's slots empty.
const tableBits = 11

// A Table finds commands by name in any letter case.
type Table struct {
	// slots is an open-addressed table. A map would add 7% to the time of a GETBIT.
	slots  [1 << tableBits]*Command
	sorted []*Command
}

func newTable(commands []Command) *Table {
	t := new(Table)
	for i := range commands {
		cmd := &commands[i]
		cmd.complete()
		*t.slot([]byte(cmd.Name)) = cmd
		t.sorted = append(t.sorted, cmd)
	}
	slices.SortFunc(t.sorted, func(a, b *Command) int { return strings.Compare(a.Name, b.Name) })
	for i, cmd := range t.everyCommand() {
		cmd.number = i
	}
	return t
}

// everyCommand lists the commands and their subcommands, by label.
func (t *Table) everyCommand() (all []*Command) {
	for _, cmd := range t.sorted {
		all = append(all, cmd)
		for i := range cmd.Subcommands {
			all = append(all, &cmd.Subcommands[i])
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
		cmd.Subcommands[i].Flags |= cmd.Flags & NoScript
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
	return *t.slot(name)
}

// slot returns where a name is, or belongs. It hashes the length and four letters.
func (t *Table) slot(name []byte) **Command {
	const caseBits, goldenRatio = 0x20202020, 0x9E3779B1
	n := len(name)
	sample := uint32(name[0]) | uint32(name[n/3])<<8 | uint32(name[2*n/3])<<16 | uint32(name[n-1])<<24
	for at := ((sample | caseBits) + uint32(n)) * goldenRatio >> (32 - tableBits); ; at = (at + 1) % (1 << tableBits) {
		if cmd := t.slots[at]; cmd == nil || string(name) == cmd.Name || Is(name, cmd.Name) {
			return &t.slots[at]
		}
	}
}

// Sorted returns the commands, without subcommands, by name.
func (t *Table) Sorted() []*Command { return slices.Clone(t.sorted) }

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
