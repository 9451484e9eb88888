package command

func stringCommands() []command {
	return []command{{
		name:    "GET",
		syntax:  "key",
		summary: "Returns a string of up to 512 MB. Bit 0 is the most significant bit of its first byte.",
		arity:   2,
		keys:    readsKey(1),
		flags:   readOnly | fast,
		run:     get,
		example: `
			> GET days
			(nil)
			> SETBIT days 1 1
			(integer) 0
			> GET days
			"@"`,
	}, {
		name:    "SET",
		syntax:  "key value [NX|XX|" + comparisonSyntax + "] [GET] [" + expirySyntax + "|KEEPTTL]",
		summary: "Replaces a key of any type with a string, if the condition holds. With GET, returns the old string.",
		arity:   -3,
		keys:    writesKey(1),
		flags:   write,
		run:     setString,
		example: `
			> SET state idle NX EX 60
			OK
			> SET state busy NX
			(nil)
			> SET state busy IFEQ idle GET KEEPTTL
			"idle"
			> TTL state
			(integer) 60`,
	}, {
		name:    "STRLEN",
		syntax:  "key",
		summary: "Returns the length of a string in bytes.",
		arity:   2,
		keys:    readsKey(1),
		flags:   readOnly | fast,
		run:     strLen,
		example: `
			> SETBIT online 888888888 1
			(integer) 0
			> STRLEN online
			(integer) 111111112`,
	}}
}

func get(c *call, args [][]byte) error {
	value, exists, err := c.tx.Bitmap(args[0])
	switch {
	case err != nil:
		return err
	case !exists:
		c.reply.Null()
		return nil
	}
	return c.replyRange(value, 0, value.Len())
}

func setString(c *call, args [][]byte) error {
	key, value := args[0], args[1]
	opts, err := parseSetOptions(args[2:], setOptionsOfSet)
	if err != nil {
		return err
	}
	life, err := opts.lifetime(c.tx, "set")
	if err != nil {
		return err
	}
	if opts.given&setGet != 0 {
		if err := get(c, args); err != nil {
			return err
		}
	}
	allowed, err := c.conditionHolds(key, opts)
	if err != nil {
		return err
	}
	if allowed {
		c.put(key, value, life)
	}
	switch {
	case opts.given&setGet != 0: // the old value is the reply
	case allowed:
		c.reply.OK()
	default:
		c.reply.Null()
	}
	return nil
}

func strLen(c *call, args [][]byte) error {
	value, _, err := c.tx.Bitmap(args[0])
	if err != nil {
		return err
	}
	c.reply.Int(int64(value.Len()))
	return nil
}
