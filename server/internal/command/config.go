package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bitroll/bitroll/server/internal/glob"
)

func configCommands() []command {
	return []command{{
		name:    "CONFIG",
		summary: "Reads and changes settings.",
		arity:   -2,
		subcommands: []command{{
			name:    "CONFIG GET",
			syntax:  "pattern [pattern ...]",
			summary: "Returns the settings whose names match.",
			arity:   -3,
			flags:   admin,
			run:     configGet,
			example: `
				> CONFIG GET maxmemory*
				1) "maxmemory"
				2) "1073741824"
				3) "maxmemory-policy"
				4) "noeviction"`,
		}, {
			name:   "CONFIG SET",
			syntax: "setting value [setting value ...]",
			summary: "Changes settings until the server stops, either all or none: appendfsync, loglevel, maxclients, " +
				"requirepass, slowlog-log-slower-than, slowlog-max-len and timeout.",
			arity: -4,
			flags: admin,
			run:   configSet,
			example: `
				> CONFIG SET appendfsync always timeout 300
				OK
				> CONFIG GET timeout
				1) "timeout"
				2) "300"`,
		}},
	}}
}

func configGet(c *call, patterns [][]byte) error {
	var pairs []string
	for _, p := range c.engine.parameters() {
		i := slices.IndexFunc(patterns, func(pattern []byte) bool { return glob.MatchFold(pattern, []byte(p.name)) })
		switch {
		case i < 0:
		case p.is(patterns[i]): // a client looks for the name as it spelled it
			pairs = append(pairs, string(patterns[i]), p.value)
		default:
			pairs = append(pairs, p.name, p.value)
		}
	}
	c.reply.Map(len(pairs) / 2)
	for _, word := range pairs {
		c.reply.BulkString(word)
	}
	return nil
}

func configSet(c *call, args [][]byte) error {
	if len(args)%2 != 0 {
		return errSyntax
	}
	chosen, err := changeable(c.engine.parameters(), args)
	if err != nil {
		return err
	}
	changes := make([]func(), len(chosen))
	for i, p := range chosen {
		if changes[i], err = p.prepare(args[2*i+1]); err != nil {
			return configSetFailed(p.name, err)
		}
	}
	c.engine.settings.change(changes)
	c.reply.OK()
	return nil
}

// changeable returns the parameter of each pair of a name and a value.
func changeable(parameters []parameter, pairs [][]byte) (chosen []parameter, err error) {
	for pair := range slices.Chunk(pairs, 2) {
		named := func(p parameter) bool { return p.is(pair[0]) }
		switch i := slices.IndexFunc(parameters, named); {
		case i < 0:
			return nil, replyError(fmt.Sprintf("ERR Unknown option or number of arguments for CONFIG SET - '%s'", excerpt(pair[0], maxExcerpt)))
		case parameters[i].prepare == nil:
			return nil, configSetFailed(string(pair[0]), errors.New("can't set immutable config"))
		case slices.ContainsFunc(chosen, named):
			return nil, configSetFailed(string(pair[0]), errors.New("duplicate parameter"))
		default:
			chosen = append(chosen, parameters[i])
		}
	}
	return chosen, nil
}

func configSetFailed(name string, reason error) error {
	return fmt.Errorf("CONFIG SET failed (possibly related to argument '%s') - %w", name, reason)
}

func (p parameter) is(name []byte) bool { return is(name, strings.ToUpper(p.name)) }
