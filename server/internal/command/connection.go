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
		flags:   fast,
		run:     quit,
		example: `
			> QUIT
			OK`,
	}}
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
