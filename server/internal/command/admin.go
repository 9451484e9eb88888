package command

import "strconv"

const errNoShutdown replyError = "ERR No shutdown in progress."

func adminCommands() []command {
	return []command{{
		name:    "TIME",
		summary: "Returns the server's clock: Unix seconds, and microseconds.",
		arity:   1,
		flags:   fast,
		run:     serverTime,
		example: `
			> TIME
			1) "1728216000"
			2) "0"`,
	}, {
		name:    "SAVE",
		summary: "Moves the journal's changes into the database file, and waits for that. Other clients carry on. Writes are durable without it.",
		arity:   1,
		flags:   admin | noMulti,
		run:     save,
		example: `
			> SAVE
			OK`,
	}, {
		name:    "BGSAVE",
		syntax:  "[SCHEDULE]",
		summary: "Does what SAVE does, in the background. If a save is running, another follows it.",
		arity:   -1,
		flags:   admin,
		run:     backgroundSave,
		example: `
			> BGSAVE
			Background saving started`,
	}, {
		name:    "LASTSAVE",
		summary: "Returns the Unix time at which the database file was last up to date.",
		arity:   1,
		flags:   fast,
		run:     lastSave,
		example: `
			> LASTSAVE
			(integer) 1728216000`,
	}, {
		name:    "SHUTDOWN",
		syntax:  "[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]",
		summary: "Stops the server, and closes the connection without a reply. Every write is kept, even with NOSAVE.",
		arity:   -1,
		flags:   admin | noMulti,
		run:     shutdown,
		example: `
			> SHUTDOWN
			(no reply)`,
	}}
}

func serverTime(c *call, _ [][]byte) error {
	now := c.engine.options.Now()
	writeStrings(c.reply, []string{strconv.FormatInt(now.Unix(), 10), strconv.Itoa(now.Nanosecond() / 1000)})
	return nil
}

func save(c *call, _ [][]byte) error {
	if err := c.engine.store.Checkpoint(); err != nil {
		return err
	}
	c.reply.OK()
	return nil
}

func backgroundSave(c *call, args [][]byte) error {
	if len(args) > 1 || (len(args) == 1 && !is(args[0], "SCHEDULE")) {
		return errSyntax
	}
	c.engine.store.StartCheckpoint()
	c.reply.Status("Background saving started")
	return nil
}

func lastSave(c *call, _ [][]byte) error {
	c.reply.Int(c.engine.store.Stats().LastCheckpoint.Unix())
	return nil
}

func shutdown(c *call, args [][]byte) error {
	var saving, notSaving, hurried, abort bool
	for _, arg := range args {
		switch {
		case is(arg, "SAVE"):
			saving = true
		case is(arg, "NOSAVE"):
			notSaving = true
		case is(arg, "NOW"), is(arg, "FORCE"):
			hurried = true
		case is(arg, "ABORT"):
			abort = true
		default:
			return errSyntax
		}
	}
	switch {
	case saving && notSaving, abort && (saving || notSaving || hurried):
		return errSyntax
	case abort:
		return errNoShutdown
	}
	c.engine.options.Shutdown()
	c.closing = true
	return nil
}
