package keys

import "github.com/bitroll/bitroll/server/internal/engine"

func databaseCommands() []engine.Command {
	return []engine.Command{{
		Name:    "DBSIZE",
		Summary: "Returns the number of keys.",
		Arity:   1,
		Flags:   engine.ReadOnly | engine.Fast | engine.ReadsUnnamed,
		Run:     dbSize,
		Example: `
			> SETBIT online 7 1
			(integer) 0
			> DBSIZE
			(integer) 1`,
	}, {
		Name:    "FLUSHALL",
		Syntax:  "[ASYNC|SYNC]",
		Summary: "Deletes every key of every database. With either option the keys go at once, and later writes reuse their space.",
		Arity:   -1,
		Flags:   engine.Write | engine.WholeStore,
		Run:     flushAll,
		Example: `
			> SETBIT online 7 1
			(integer) 0
			> FLUSHALL
			OK
			> DBSIZE
			(integer) 0`,
	}, {
		Name:    "FLUSHDB",
		Syntax:  "[ASYNC|SYNC]",
		Summary: "Deletes every key of the selected database, like FLUSHALL.",
		Arity:   -1,
		Flags:   engine.Write | engine.WholeDatabase,
		Run:     flushDB,
		Example: `
			> SET state idle
			OK
			> FLUSHDB
			OK
			> DBSIZE
			(integer) 0`,
	}}
}

func dbSize(c *engine.Call, _ [][]byte) error {
	c.Reply.Int(c.Tx.Size())
	return nil
}

func flushAll(c *engine.Call, args [][]byte) error {
	if !isFlushMode(args) {
		return engine.ErrSyntax
	}
	for db := range c.Databases {
		c.Tx.Flush(db)
	}
	c.Reply.OK()
	return nil
}

func flushDB(c *engine.Call, args [][]byte) error {
	if !isFlushMode(args) {
		return engine.ErrSyntax
	}
	c.Tx.Flush(c.Tx.DB())
	c.Reply.OK()
	return nil
}

func isFlushMode(args [][]byte) bool {
	return len(args) == 0 || (len(args) == 1 && (engine.Is(args[0], "ASYNC") || engine.Is(args[0], "SYNC")))
}
