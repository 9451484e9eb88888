package command

import (
	"fmt"
	"slices"
)

func clientCommands() []command {
	return []command{{
		name:        "CLIENT",
		summary:     "Describes and controls connections.",
		arity:       -2,
		subcommands: slices.Concat(identitySubcommands(), clientListSubcommands(), clientKillSubcommands(), trackingSubcommands()),
	}}
}

func identitySubcommands() []command {
	return []command{{
		name:    "CLIENT ID",
		summary: "Returns this connection's number, which no other has had since the server started.",
		arity:   2,
		run:     clientID,
		example: `
			> CLIENT ID
			(integer) <number>`,
	}, {
		name:    "CLIENT SETNAME",
		syntax:  "name",
		summary: "Names this connection. An empty name removes it.",
		arity:   3,
		run:     clientSetName,
		example: `
			> CLIENT SETNAME importer
			OK`,
	}, {
		name:    "CLIENT GETNAME",
		summary: "Returns this connection's name, or nil.",
		arity:   2,
		run:     clientGetName,
		example: `
			> CLIENT SETNAME importer
			OK
			> CLIENT GETNAME
			"importer"`,
	}, {
		name:    "CLIENT SETINFO",
		syntax:  "LIB-NAME name|LIB-VER version",
		summary: "Records the client library's name or version, for CLIENT LIST.",
		arity:   4,
		run:     clientSetInfo,
		example: `
			> CLIENT SETINFO LIB-NAME go-redis
			OK`,
	}}
}

func clientID(c *call, _ [][]byte) error {
	c.reply.Int(c.session.client.id)
	return nil
}

func clientSetName(c *call, args [][]byte) error {
	if err := checkLabel("Client names", args[0]); err != nil {
		return err
	}
	c.session.name = string(args[0])
	c.reply.OK()
	return nil
}

func clientGetName(c *call, _ [][]byte) error {
	if c.session.name == "" {
		c.reply.Null()
	} else {
		c.reply.BulkString(c.session.name)
	}
	return nil
}

func clientSetInfo(c *call, args [][]byte) error {
	var field *string
	switch {
	case is(args[0], "LIB-NAME"):
		field = &c.session.libName
	case is(args[0], "LIB-VER"):
		field = &c.session.libVersion
	default:
		return replyError(fmt.Sprintf("ERR Unrecognized option '%s'", excerpt(args[0], maxExcerpt)))
	}
	if err := checkLabel(string(args[0]), args[1]); err != nil {
		return err
	}
	*field = string(args[1])
	c.reply.OK()
	return nil
}

// checkLabel refuses text that could pass for further fields or lines of CLIENT LIST.
func checkLabel(what string, text []byte) error {
	if slices.ContainsFunc(text, func(b byte) bool { return b < '!' || b > '~' }) {
		return replyError("ERR " + what + " cannot contain spaces, newlines or special characters.")
	}
	return nil
}
