package command

func databaseCommands() []command {
	return []command{{
		name:    "DBSIZE",
		summary: "Returns the number of keys.",
		arity:   1,
		flags:   readOnly | fast | surveys,
		run:     dbSize,
		example: `
			> SETBIT online 7 1
			(integer) 0
			> DBSIZE
			(integer) 1`,
	}, {
		name:    "FLUSHALL",
		syntax:  "[ASYNC|SYNC]",
		summary: "Deletes every key of every database. With either option the keys go at once, and later writes reuse their space.",
		arity:   -1,
		flags:   write | wholeStore,
		run:     flushAll,
		example: `
			> SETBIT online 7 1
			(integer) 0
			> FLUSHALL
			OK
			> DBSIZE
			(integer) 0`,
	}, {
		name:    "FLUSHDB",
		syntax:  "[ASYNC|SYNC]",
		summary: "Deletes every key of the selected database, like FLUSHALL.",
		arity:   -1,
		flags:   write | wholeDatabase,
		run:     flushDB,
		example: `
			> SET state idle
			OK
			> FLUSHDB
			OK
			> DBSIZE
			(integer) 0`,
	}}
}

func dbSize(c *call, _ [][]byte) error {
	c.reply.Int(c.tx.Size())
	return nil
}

func flushAll(c *call, args [][]byte) error {
	if !isFlushMode(args) {
		return errSyntax
	}
	for db := range c.databases {
		c.tx.Flush(db)
	}
	c.reply.OK()
	return nil
}

func flushDB(c *call, args [][]byte) error {
	if !isFlushMode(args) {
		return errSyntax
	}
	c.tx.Flush(c.tx.DB())
	c.reply.OK()
	return nil
}

func isFlushMode(args [][]byte) bool {
	return len(args) == 0 || (len(args) == 1 && (is(args[0], "ASYNC") || is(args[0], "SYNC")))
}

const (
	errDatabaseRange replyError = "ERR DB index is out of range"
	errInt32Range    replyError = "ERR value is out of range, value must between -2147483648 and 2147483647"
)

// parseDatabase reads the number of a database, for SELECT, MOVE and COPY.
func parseDatabase(arg []byte, databases int) (int, error) {
	n, err := parseInt(arg)
	switch {
	case err != nil:
		return 0, err
	case n != int64(int32(n)):
		return 0, errInt32Range
	case n < 0 || n >= int64(databases):
		return 0, errDatabaseRange
	}
	return int(n), nil
}
