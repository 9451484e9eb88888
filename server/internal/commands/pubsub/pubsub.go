// Package pubsub owns the commands that publish and subscribe. Its handlers touch their
// session and the engine's hub, but no key.
package pubsub

import (
	"cmp"
	"slices"

	"github.com/bitroll/bitroll/server/internal/commands/internal/scan"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/glob"
)

// Commands declares the family.
func Commands() []engine.Command {
	return []engine.Command{{
		Name:    "PUBLISH",
		Syntax:  "channel message",
		Summary: "Sends a message to the subscribers of a channel, and returns their number. It leaves once the writes before it are durable, and inside a transaction or a script once that commits.",
		Arity:   3,
		Flags:   engine.Fast | engine.Alters,
		Run:     publish(engine.Channels),
		Example: `
			> PUBLISH news hello
			(integer) 0`,
	}, {
		Name:    "SUBSCRIBE",
		Syntax:  "channel [channel ...]",
		Summary: "Subscribes to channels. On RESP2 the connection then takes only the commands that subscribe and unsubscribe, PING, QUIT and RESET.",
		Arity:   -2,
		Flags:   engine.Pushes | engine.NoScript | engine.ForSubscribers,
		Run:     subscribe(engine.Channels, "subscribe"),
		Example: `
			> SUBSCRIBE news
			1) "subscribe"
			2) "news"
			3) (integer) 1`,
	}, {
		Name:    "UNSUBSCRIBE",
		Syntax:  "[channel ...]",
		Summary: "Unsubscribes from channels, or from all.",
		Arity:   -1,
		Flags:   engine.Pushes | engine.NoScript | engine.ForSubscribers,
		Run:     unsubscribe(engine.Channels, "unsubscribe"),
		Example: `
			> UNSUBSCRIBE news
			1) "unsubscribe"
			2) "news"
			3) (integer) 0`,
	}, {
		Name:    "PSUBSCRIBE",
		Syntax:  "pattern [pattern ...]",
		Summary: "Subscribes to all channels that fit a pattern, as KEYS reads it.",
		Arity:   -2,
		Flags:   engine.Pushes | engine.NoScript | engine.ForSubscribers,
		Run:     subscribe(engine.Patterns, "psubscribe"),
		Example: `
			> PSUBSCRIBE news:*
			1) "psubscribe"
			2) "news:*"
			3) (integer) 1`,
	}, {
		Name:    "PUNSUBSCRIBE",
		Syntax:  "[pattern ...]",
		Summary: "Unsubscribes from patterns, or from all.",
		Arity:   -1,
		Flags:   engine.Pushes | engine.NoScript | engine.ForSubscribers,
		Run:     unsubscribe(engine.Patterns, "punsubscribe"),
		Example: `
			> PUNSUBSCRIBE news:*
			1) "punsubscribe"
			2) "news:*"
			3) (integer) 0`,
	}, {
		Name:    "SPUBLISH",
		Syntax:  "channel message",
		Summary: "Is PUBLISH for shard channels, which are apart from the others and from patterns.",
		Arity:   3,
		Flags:   engine.Fast | engine.Alters,
		Run:     publish(engine.ShardChannels),
		Example: `
			> SPUBLISH news hello
			(integer) 0`,
	}, {
		Name:    "SSUBSCRIBE",
		Syntax:  "channel [channel ...]",
		Summary: "Is SUBSCRIBE for shard channels.",
		Arity:   -2,
		Flags:   engine.Pushes | engine.NoScript | engine.ForSubscribers,
		Run:     subscribe(engine.ShardChannels, "ssubscribe"),
		Example: `
			> SSUBSCRIBE news
			1) "ssubscribe"
			2) "news"
			3) (integer) 1`,
	}, {
		Name:    "SUNSUBSCRIBE",
		Syntax:  "[channel ...]",
		Summary: "Is UNSUBSCRIBE for shard channels.",
		Arity:   -1,
		Flags:   engine.Pushes | engine.NoScript | engine.ForSubscribers,
		Run:     unsubscribe(engine.ShardChannels, "sunsubscribe"),
		Example: `
			> SUNSUBSCRIBE news
			1) "sunsubscribe"
			2) "news"
			3) (integer) 0`,
	}, {
		Name:    "PUBSUB",
		Summary: "Describes the subscriptions of all clients.",
		Arity:   -2,
		Subcommands: []engine.Command{{
			Name:    "PUBSUB CHANNELS",
			Syntax:  "[pattern]",
			Summary: "Returns the channels that have a subscriber.",
			Arity:   -2,
			Run:     listNames(engine.Channels, "CHANNELS"),
			Example: `
				> PUBSUB CHANNELS
				(empty array)`,
		}, {
			Name:    "PUBSUB NUMSUB",
			Syntax:  "[channel ...]",
			Summary: "Returns each channel and its number of subscribers.",
			Arity:   -2,
			Run:     countSubscribers(engine.Channels),
			Example: `
				> PUBSUB NUMSUB news
				1) "news"
				2) (integer) 0`,
		}, {
			Name:    "PUBSUB NUMPAT",
			Summary: "Returns the number of patterns that have a subscriber.",
			Arity:   2,
			Run:     countPatterns,
			Example: `
				> PUBSUB NUMPAT
				(integer) 0`,
		}, {
			Name:    "PUBSUB SHARDCHANNELS",
			Syntax:  "[pattern]",
			Summary: "Is PUBSUB CHANNELS for shard channels.",
			Arity:   -2,
			Run:     listNames(engine.ShardChannels, "SHARDCHANNELS"),
			Example: `
				> PUBSUB SHARDCHANNELS
				(empty array)`,
		}, {
			Name:    "PUBSUB SHARDNUMSUB",
			Syntax:  "[channel ...]",
			Summary: "Is PUBSUB NUMSUB for shard channels.",
			Arity:   -2,
			Run:     countSubscribers(engine.ShardChannels),
			Example: `
				> PUBSUB SHARDNUMSUB news
				1) "news"
				2) (integer) 0`,
		}},
	}}
}

const errShardInMulti engine.Error = "ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client"

func publish(a engine.Audience) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		c.Reply.Int(int64(c.Announce(a, args[0], args[1])))
		return nil
	}
}

func subscribe(a engine.Audience, word string) engine.Handler {
	return func(c *engine.Call, names [][]byte) (err error) {
		if a == engine.ShardChannels && c.InTransaction() {
			return errShardInMulti
		}
		patterns := make([][]byte, len(names))
		for i := 0; a == engine.Patterns && i < len(names) && err == nil; i++ {
			patterns[i], err = scan.ParsePattern(names[i])
		}
		if err = cmp.Or(err, c.Session.CheckSubscriptions(names)); err != nil {
			return err
		}
		for i, name := range names {
			c.Session.Subscribe(a, string(name), patterns[i])
			confirm(c, a, word, name, true)
		}
		return nil
	}
}

func unsubscribe(a engine.Audience, word string) engine.Handler {
	return func(c *engine.Call, names [][]byte) error {
		if len(names) == 0 {
			names = nil // It would append to the request.
			for _, name := range c.Session.Subscriptions(a) {
				names = append(names, []byte(name))
			}
		}
		for _, name := range names {
			c.Session.Unsubscribe(a, string(name))
			confirm(c, a, word, name, true)
		}
		if len(names) == 0 {
			confirm(c, a, word, nil, false)
		}
		return nil
	}
}

func confirm(c *engine.Call, a engine.Audience, word string, name []byte, named bool) {
	c.Reply.Push(3)
	c.Reply.BulkString(word)
	c.Reply.BulkOrNull(name, named)
	c.Reply.Int(int64(c.Session.SubscriptionCount(a)))
}

func listNames(a engine.Audience, word string) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		names := c.Engine.Hub.Names(a)
		switch len(args) {
		case 0:
		case 1:
			pattern, err := scan.ParsePattern(args[0])
			if err != nil {
				return err
			}
			names = slices.DeleteFunc(names, func(name string) bool { return !glob.Match(pattern, []byte(name)) })
		default:
			return engine.Error("ERR unknown subcommand or wrong number of arguments for '" + word + "'. Try PUBSUB HELP.")
		}
		engine.WriteStrings(c.Reply, names)
		return nil
	}
}

func countSubscribers(a engine.Audience) engine.Handler {
	return func(c *engine.Call, names [][]byte) error {
		c.Reply.Array(2 * len(names))
		for _, name := range names {
			c.Reply.Bulk(name)
			c.Reply.Int(int64(c.Engine.Hub.Subscribers(a, name)))
		}
		return nil
	}
}

func countPatterns(c *engine.Call, _ [][]byte) error {
	c.Reply.Int(int64(c.Engine.Hub.Len(engine.Patterns)))
	return nil
}
