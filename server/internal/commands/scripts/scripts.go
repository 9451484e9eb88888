// Package scripts owns the commands that run Lua scripts, and the scripts that clients
// have loaded. A script reaches keys only through an [engine.Guest].
package scripts

import (
	"context"
	"errors"
	"log/slog"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/lua"
	"github.com/bitroll/bitroll/storage"
)

// Commands declares the family.
func Commands() []engine.Command { return new(cache).commands() }

func (scripts *cache) commands() []engine.Command {
	return []engine.Command{{
		Name:    "EVAL",
		Syntax:  "script numkeys [key ...] [argument ...]",
		Summary: "Runs a Lua script as one step, which no other client and no crash can split. It finds the keys in KEYS and the other arguments in ARGV.",
		Arity:   -3,
		Keys:    engine.CountedKeys(2, storage.Write),
		Flags:   engine.Write | engine.Scripted,
		Run:     evaluate(scripts.bySource, false),
		Example: `
			> EVAL "redis.call('SETBIT', KEYS[1], ARGV[1], 1) return redis.call('BITCOUNT', KEYS[1])" 1 online 7
			(integer) 1`,
	}, {
		Name:    "EVALSHA",
		Syntax:  "sha1 numkeys [key ...] [argument ...]",
		Summary: "Is EVAL for a script that has been loaded.",
		Arity:   -3,
		Keys:    engine.CountedKeys(2, storage.Write),
		Flags:   engine.Write | engine.Scripted,
		Run:     evaluate(scripts.byDigest, false),
		Example: `
			> SCRIPT LOAD "return 1"
			"e0e1f9fabfc9d4800c877a703b823ac0578ff8db"
			> EVALSHA e0e1f9fabfc9d4800c877a703b823ac0578ff8db 0
			(integer) 1`,
	}, {
		Name:    "EVAL_RO",
		Syntax:  "script numkeys [key ...] [argument ...]",
		Summary: "Is EVAL for a script that only reads. Any number of those can use a key at once.",
		Arity:   -3,
		Keys:    engine.CountedKeys(2, storage.Read),
		Flags:   engine.ReadOnly | engine.Scripted,
		Run:     evaluate(scripts.bySource, true),
		Example: `
			> EVAL_RO "return redis.call('GETBIT', KEYS[1], 7)" 1 online
			(integer) 0`,
	}, {
		Name:    "EVALSHA_RO",
		Syntax:  "sha1 numkeys [key ...] [argument ...]",
		Summary: "Is EVAL_RO for a script that has been loaded.",
		Arity:   -3,
		Keys:    engine.CountedKeys(2, storage.Read),
		Flags:   engine.ReadOnly | engine.Scripted,
		Run:     evaluate(scripts.byDigest, true),
		Example: `
			> SCRIPT LOAD "return 1"
			"e0e1f9fabfc9d4800c877a703b823ac0578ff8db"
			> EVALSHA_RO e0e1f9fabfc9d4800c877a703b823ac0578ff8db 0
			(integer) 1`,
	}, {
		Name:    "SCRIPT",
		Summary: "Manages scripts.",
		Arity:   -2,
		Flags:   engine.NoScript,
		Subcommands: []engine.Command{{
			Name:    "SCRIPT LOAD",
			Syntax:  "script",
			Summary: "Keeps a script for EVALSHA until the server stops, and returns its SHA-1.",
			Arity:   3,
			Run:     scripts.load,
			Example: `
				> SCRIPT LOAD "return 1"
				"e0e1f9fabfc9d4800c877a703b823ac0578ff8db"`,
		}, {
			Name:    "SCRIPT EXISTS",
			Syntax:  "sha1 [sha1 ...]",
			Summary: "Returns for each SHA-1 whether that script is loaded.",
			Arity:   -3,
			Run:     scripts.exists,
			Example: `
				> SCRIPT LOAD "return 1"
				"e0e1f9fabfc9d4800c877a703b823ac0578ff8db"
				> SCRIPT EXISTS e0e1f9fabfc9d4800c877a703b823ac0578ff8db
				1) (integer) 1`,
		}, {
			Name:    "SCRIPT FLUSH",
			Syntax:  "[ASYNC|SYNC]",
			Summary: "Forgets all scripts.",
			Arity:   -2,
			Run:     scripts.flush,
			Example: `
				> SCRIPT FLUSH
				OK`,
		}, {
			Name:    "SCRIPT KILL",
			Summary: "Stops and undoes every script that has run for more than a tenth of a second.",
			Arity:   2,
			Run:     kill,
			Example: `
				> SCRIPT KILL
				(error) NOTBUSY No scripts in execution right now.`,
		}},
	}}
}

const (
	errManyKeys     engine.Error = "ERR Number of keys can't be greater than number of args"
	errNegativeKeys engine.Error = "ERR Number of keys can't be negative"
	errMayWrite     engine.Error = "ERR Can not execute a script with write flag using *_ro command."
	errNotBusy      engine.Error = "NOTBUSY No scripts in execution right now."
	errFlushMode    engine.Error = "ERR SCRIPT FLUSH only support SYNC|ASYNC option"
)

// A finder returns the script that an argument names. It reports an error in the keys where Redis would.
type finder func(arg []byte, keysErr error) (*script, error)

func evaluate(find finder, readOnly bool) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		keys, rest, err := cutKeys(args[1], args[2:])
		s, err := find(args[0], err)
		if err != nil {
			return err
		} else if readOnly && s.flagged && !s.NoWrites {
			return errMayWrite
		}
		return c.Host(&s.reach, readOnly || s.NoWrites, func(guest *engine.Guest) (stopped bool, err error) {
			h := engine.Scratch[host](c)
			*h = host{guest, c.Engine.Log()}
			if err = s.Run(h, keys, rest, c.Reply); err == nil {
				return false, nil
			} else if failure, failed := errors.AsType[lua.Failure](err); failed {
				return false, engine.Error(failure)
			}
			return true, err
		})
	}
}

func cutKeys(count []byte, args [][]byte) (keys, rest [][]byte, err error) {
	switch n, err := engine.ParseInt(count); {
	case err != nil:
		return nil, nil, err
	case n > int64(len(args)):
		return nil, nil, errManyKeys
	case n < 0:
		return nil, nil, errNegativeKeys
	default:
		return args[:n], args[n:], nil
	}
}

// host implements [lua.Host].
type host struct {
	*engine.Guest
	log *slog.Logger
}

func (h *host) Log(level slog.Level, message string) {
	h.log.Log(context.Background(), level, "a script says", "message", message)
}

func (scripts *cache) load(c *engine.Call, args [][]byte) error {
	s, err := scripts.add(args[0], true)
	if err == nil {
		c.Reply.BulkString(s.SHA)
	}
	return err
}

func (scripts *cache) exists(c *engine.Call, digests [][]byte) error {
	c.Reply.Array(len(digests))
	for _, text := range digests {
		_, err := scripts.byDigest(text, nil)
		c.Reply.Bit(err == nil)
	}
	return nil
}

func (scripts *cache) flush(c *engine.Call, args [][]byte) error {
	if len(args) > 1 || len(args) == 1 && !engine.Is(args[0], "SYNC") && !engine.Is(args[0], "ASYNC") {
		return errFlushMode
	}
	scripts.clear()
	c.Reply.OK()
	return nil
}

func kill(c *engine.Call, _ [][]byte) error {
	if !c.Engine.KillScripts() {
		return errNotBusy
	}
	c.Reply.OK()
	return nil
}
