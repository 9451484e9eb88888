package admin

import (
	"math"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
)

const (
	errSlowlogCount engine.Error = "ERR count should be greater than or equal to -1"
	errSlowlogArity engine.Error = "ERR unknown subcommand or wrong number of arguments for 'get'. Try SLOWLOG HELP."
)

func slowlogCommands() []engine.Command {
	return []engine.Command{{
		Name:    "SLOWLOG",
		Summary: "Keeps the commands that ran for slowlog-log-slower-than microseconds or more.",
		Arity:   -2,
		Subcommands: []engine.Command{{
			Name:   "SLOWLOG GET",
			Syntax: "[count]",
			Summary: "Returns the latest entries, 10 by default and all for -1: ID, Unix time, microseconds, command, " +
				"and the client's address and name.",
			Arity: -2,
			Flags: engine.Admin,
			Run:   slowlogGet,
			Example: `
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
			Name:    "SLOWLOG LEN",
			Summary: "Returns the number of entries.",
			Arity:   2,
			Flags:   engine.Admin,
			Run:     slowlogLen,
			Example: `
				> SLOWLOG LEN
				(integer) 0`,
		}, {
			Name:    "SLOWLOG RESET",
			Summary: "Drops all entries.",
			Arity:   2,
			Flags:   engine.Admin,
			Run:     slowlogReset,
			Example: `
				> SLOWLOG RESET
				OK`,
		}},
	}}
}

func slowlogGet(c *engine.Call, args [][]byte) error {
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
	entries := c.Engine.Slowlog.Latest(count)
	c.Reply.Array(len(entries))
	for _, entry := range entries {
		c.Reply.Array(6)
		c.Reply.Int(entry.ID)
		c.Reply.Int(entry.At.Unix())
		c.Reply.Int(entry.Took.Microseconds())
		engine.WriteStrings(c.Reply, entry.Words)
		c.Reply.BulkString(entry.ClientAddr)
		c.Reply.BulkString(entry.ClientName)
	}
	return nil
}

func slowlogLen(c *engine.Call, _ [][]byte) error {
	c.Reply.Int(int64(c.Engine.Slowlog.Len()))
	return nil
}

func slowlogReset(c *engine.Call, _ [][]byte) error {
	c.Engine.Slowlog.Reset()
	c.Reply.OK()
	return nil
}

// latencyCommands answers monitoring tools as Redis does with these features off.
func latencyCommands() []engine.Command {
	return []engine.Command{{
		Name:    "LATENCY",
		Summary: "Reports no latencies, as their tracking is always off. See SLOWLOG and INFO commandstats.",
		Arity:   -2,
		Subcommands: []engine.Command{{
			Name:    "LATENCY LATEST",
			Summary: "Returns no events, as latency-monitor-threshold is always 0. Slow commands are in SLOWLOG.",
			Arity:   2,
			Flags:   engine.Admin,
			Run:     latencyLatest,
			Example: `
				> LATENCY LATEST
				(empty array)`,
		}, {
			Name:    "LATENCY HISTOGRAM",
			Syntax:  "[command ...]",
			Summary: "Returns no histograms, as latency-tracking is always off. Mean times are in INFO commandstats.",
			Arity:   -2,
			Flags:   engine.Admin,
			Run:     latencyHistogram,
			Example: `
				> LATENCY HISTOGRAM
				(empty array)`,
		}},
	}}
}

func latencyLatest(c *engine.Call, _ [][]byte) error {
	c.Reply.Array(0)
	return nil
}

func latencyHistogram(c *engine.Call, _ [][]byte) error {
	c.Reply.Map(0)
	return nil
}
