package command

import (
	"math"

	"github.com/bitroll/bitroll/server/internal/resp"
)

const (
	errSlowlogCount replyError = "ERR count should be greater than or equal to -1"
	errSlowlogArity replyError = "ERR unknown subcommand or wrong number of arguments for 'get'. Try SLOWLOG HELP."
)

func slowlogCommands() []command {
	return []command{{
		name:    "SLOWLOG",
		summary: "Keeps the commands that ran for slowlog-log-slower-than microseconds or more.",
		arity:   -2,
		subcommands: []command{{
			name:   "SLOWLOG GET",
			syntax: "[count]",
			summary: "Returns the latest entries, 10 by default and all for -1: ID, Unix time, microseconds, command, " +
				"and the client's address and name.",
			arity: -2,
			flags: admin,
			run:   slowlogGet,
			example: `
				> CONFIG SET slowlog-log-slower-than 0
				OK
				> BITCOUNT online
				(integer) 0
				> SLOWLOG GET 1
				1) 1) (integer) <number>
				   2) (integer) 1728216000
				   3) (integer) <number>
				   4) 1) "BITCOUNT"
				      2) "online"
				   5) "<text>"
				   6) ""`,
		}, {
			name:    "SLOWLOG LEN",
			summary: "Returns the number of entries.",
			arity:   2,
			flags:   admin,
			run:     slowlogLen,
			example: `
				> SLOWLOG LEN
				(integer) 0`,
		}, {
			name:    "SLOWLOG RESET",
			summary: "Drops all entries.",
			arity:   2,
			flags:   admin,
			run:     slowlogReset,
			example: `
				> SLOWLOG RESET
				OK`,
		}},
	}}
}

func slowlogGet(c *call, args [][]byte) error {
	count, ok := int64(10), true
	if len(args) > 0 {
		count, ok = resp.ParseInt(args[0])
	}
	switch {
	case len(args) > 1:
		return errSlowlogArity
	case !ok || count < -1:
		return errSlowlogCount
	case count == -1:
		count = math.MaxInt64
	}
	entries := c.engine.slowlog.latest(count)
	c.reply.Array(len(entries))
	for _, entry := range entries {
		c.reply.Array(6)
		c.reply.Int(entry.id)
		c.reply.Int(entry.at.Unix())
		c.reply.Int(entry.took.Microseconds())
		writeStrings(c.reply, entry.words)
		c.reply.BulkString(entry.clientAddr)
		c.reply.BulkString(entry.clientName)
	}
	return nil
}

func slowlogLen(c *call, _ [][]byte) error {
	c.reply.Int(int64(c.engine.slowlog.len()))
	return nil
}

func slowlogReset(c *call, _ [][]byte) error {
	c.engine.slowlog.reset()
	c.reply.OK()
	return nil
}
