package admin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/glob"
)

func configCommands() []engine.Command {
	return []engine.Command{{
		Name:    "CONFIG",
		Summary: "Reads and changes settings.",
		Arity:   -2,
		Subcommands: []engine.Command{{
			Name:    "CONFIG GET",
			Syntax:  "pattern [pattern ...]",
			Summary: "Returns the settings whose names match.",
			Arity:   -3,
			Flags:   engine.Admin,
			Run:     configGet,
			Example: `
				> CONFIG GET maxmemory*
				1) "maxmemory"
				2) "1073741824"
				3) "maxmemory-policy"
				4) "noeviction"`,
		}, {
			Name:   "CONFIG SET",
			Syntax: "setting value [setting value ...]",
			Summary: "Changes settings until the server stops, either all or none: appendfsync, loglevel, maxclients, " +
				"requirepass, slowlog-log-slower-than, slowlog-max-len and timeout.",
			Arity: -4,
			Flags: engine.Admin,
			Run:   configSet,
			Example: `
				> CONFIG SET appendfsync always timeout 300
				OK
				> CONFIG GET timeout
				1) "timeout"
				2) "300"`,
		}},
	}}
}

func configGet(c *engine.Call, patterns [][]byte) error {
	var pairs []string
	for _, p := range c.Engine.Parameters() {
		i := slices.IndexFunc(patterns, func(pattern []byte) bool { return glob.MatchFold(pattern, []byte(p.Name)) })
		switch {
		case i < 0:
		case isNamed(p, patterns[i]): // a client looks for the name as it spelled it
			pairs = append(pairs, string(patterns[i]), p.Value)
		default:
			pairs = append(pairs, p.Name, p.Value)
		}
	}
	c.Reply.Map(len(pairs) / 2)
	for _, word := range pairs {
		c.Reply.BulkString(word)
	}
	return nil
}

func configSet(c *engine.Call, args [][]byte) error {
	if len(args)%2 != 0 {
		return engine.ErrSyntax
	}
	chosen, err := changeable(c.Engine.Parameters(), args)
	if err != nil {
		return err
	}
	changes := make([]func(), len(chosen))
	for i, p := range chosen {
		if changes[i], err = p.Prepare(args[2*i+1]); err != nil {
			return configSetFailed(p.Name, err)
		}
	}
	c.Engine.Settings.Change(changes)
	c.Reply.OK()
	return nil
}

// changeable returns the parameter of each pair of a name and a value.
func changeable(parameters []engine.Parameter, pairs [][]byte) (chosen []engine.Parameter, err error) {
	for pair := range slices.Chunk(pairs, 2) {
		named := func(p engine.Parameter) bool { return isNamed(p, pair[0]) }
		switch i := slices.IndexFunc(parameters, named); {
		case i < 0:
			return nil, engine.Error(fmt.Sprintf("ERR Unknown option or number of arguments for CONFIG SET - '%s'", engine.Excerpt(pair[0], engine.MaxExcerpt)))
		case parameters[i].Prepare == nil:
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

func isNamed(p engine.Parameter, name []byte) bool { return engine.Is(name, strings.ToUpper(p.Name)) }
