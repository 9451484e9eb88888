package command

import "slices"

// A group is a chapter of the reference.
type group struct {
	title    string
	name     string // in COMMAND DOCS, and in redis-cli's "help @name"
	category string // Redis's ACL category, if it has one
}

// of returns the commands of some families as members of the group.
func (g group) of(families ...[]command) []command {
	commands := slices.Concat(families...)
	for i := range commands {
		commands[i].group = g
	}
	return commands
}
