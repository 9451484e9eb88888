package connection

import (
	"fmt"
	"slices"

	"github.com/bitroll/bitroll/server/internal/engine"
)

func clientCommands() []engine.Command {
	return []engine.Command{{
		Name:        "CLIENT",
		Summary:     "Describes and controls connections.",
		Arity:       -2,
		Flags:       engine.NoScript,
		Subcommands: slices.Concat(identitySubcommands(), modeSubcommands(), clientListSubcommands(), clientKillSubcommands(), engine.TrackingSubcommands()),
	}}
}

func identitySubcommands() []engine.Command {
	return []engine.Command{{
		Name:    "CLIENT ID",
		Summary: "Returns this connection's number, which no other has had since the server started.",
		Arity:   2,
		Run:     clientID,
		Example: `
			> CLIENT ID
			(integer) <number>`,
	}, {
		Name:    "CLIENT SETNAME",
		Syntax:  "name",
		Summary: "Names this connection. An empty name removes it.",
		Arity:   3,
		Run:     clientSetName,
		Example: `
			> CLIENT SETNAME importer
			OK`,
	}, {
		Name:    "CLIENT GETNAME",
		Summary: "Returns this connection's name, or nil.",
		Arity:   2,
		Run:     clientGetName,
		Example: `
			> CLIENT SETNAME importer
			OK
			> CLIENT GETNAME
			"importer"`,
	}, {
		Name:    "CLIENT SETINFO",
		Syntax:  "LIB-NAME name|LIB-VER version",
		Summary: "Records the client library's name or version, for CLIENT LIST.",
		Arity:   4,
		Run:     clientSetInfo,
		Example: `
			> CLIENT SETINFO LIB-NAME go-redis
			OK`,
	}}
}

func clientID(c *engine.Call, _ [][]byte) error {
	c.Reply.Int(c.Session.Client.ID)
	return nil
}

func clientSetName(c *engine.Call, args [][]byte) error {
	if err := checkLabel("Client names", args[0]); err != nil {
		return err
	}
	c.Session.Name = string(args[0])
	c.Reply.OK()
	return nil
}

func clientGetName(c *engine.Call, _ [][]byte) error {
	if c.Session.Name == "" {
		c.Reply.Null()
	} else {
		c.Reply.BulkString(c.Session.Name)
	}
	return nil
}

func clientSetInfo(c *engine.Call, args [][]byte) error {
	var field *string
	switch {
	case engine.Is(args[0], "LIB-NAME"):
		field = &c.Session.LibName
	case engine.Is(args[0], "LIB-VER"):
		field = &c.Session.LibVersion
	default:
		return engine.Error(fmt.Sprintf("ERR Unrecognized option '%s'", engine.Excerpt(args[0], engine.MaxExcerpt)))
	}
	if err := checkLabel(string(args[0]), args[1]); err != nil {
		return err
	}
	*field = string(args[1])
	c.Reply.OK()
	return nil
}

// checkLabel refuses text that could pass for further fields or lines of CLIENT LIST.
func checkLabel(what string, text []byte) error {
	if slices.ContainsFunc(text, func(b byte) bool { return b < '!' || b > '~' }) {
		return engine.Error("ERR " + what + " cannot contain spaces, newlines or special characters.")
	}
	return nil
}
