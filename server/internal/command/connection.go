package command

func connectionCommands() []command {
	return []command{{
		name:    "PING",
		syntax:  "[message]",
		summary: "Returns PONG, or the message.",
		arity:   -1,
		flags:   fast,
		run:     ping,
		example: `
			> PING
			PONG
			> PING hello
			"hello"`,
	}, {
		name:    "ECHO",
		syntax:  "message",
		summary: "Returns the message.",
		arity:   2,
		flags:   fast,
		run:     echo,
		example: `
			> ECHO "hello, world"
			"hello, world"`,
	}, {
		name:    "QUIT",
		summary: "Closes the connection after its reply.",
		arity:   -1,
		flags:   fast | noAuth | immediate,
		run:     quit,
		example: `
			> QUIT
			OK`,
	}, {
		name:    "SELECT",
		syntax:  "index",
		summary: "Selects the database in which this connection's keys are. It starts in database 0.",
		arity:   2,
		flags:   fast,
		run:     selectDatabase,
		example: `
			> SETBIT online 7 1
			(integer) 0
			> SELECT 1
			OK
			> EXISTS online
			(integer) 0
			> SELECT 0
			OK`,
	}, {
		name:    "CLUSTER",
		syntax:  "subcommand [argument ...]",
		summary: "Returns the error by which clients recognise a server that is not part of a cluster.",
		arity:   -2,
		run:     noCluster,
		example: `
			> CLUSTER SHARDS
			(error) ERR This instance has cluster support disabled`,
	}, {
		name:    "READONLY",
		summary: "Returns an error, like CLUSTER.",
		arity:   1,
		flags:   fast,
		run:     noCluster,
		example: `
			> READONLY
			(error) ERR This instance has cluster support disabled`,
	}, {
		name:    "READWRITE",
		summary: "Returns an error, like CLUSTER.",
		arity:   1,
		flags:   fast,
		run:     noCluster,
		example: `
			> READWRITE
			(error) ERR This instance has cluster support disabled`,
	}}
}

const errNoCluster replyError = "ERR This instance has cluster support disabled"

func noCluster(*call, [][]byte) error { return errNoCluster }

func selectDatabase(c *call, args [][]byte) error {
	db, err := parseDatabase(args[0], c.databases)
	if err != nil {
		return err
	}
	c.session.db = db
	c.reply.OK()
	return nil
}

func ping(c *call, args [][]byte) error {
	switch len(args) {
	case 0:
		c.reply.Status("PONG")
	case 1:
		c.reply.Bulk(args[0])
	default:
		return wrongArity("PING")
	}
	return nil
}

func echo(c *call, args [][]byte) error {
	c.reply.Bulk(args[0])
	return nil
}

func quit(c *call, _ [][]byte) error {
	c.closing = true
	c.reply.OK()
	return nil
}
