package connection

import "github.com/bitroll/bitroll/server/internal/engine"

func modeSubcommands() []engine.Command {
	return []engine.Command{{
		Name:    "CLIENT REPLY",
		Syntax:  "ON|OFF|SKIP",
		Summary: "Turns this connection's replies off or on again, or skips that of the next command. Messages still come.",
		Arity:   3,
		Flags:   engine.NoMulti,
		Run:     clientReply,
		Example: `
			> CLIENT REPLY ON
			OK`,
	}, {
		Name:    "CLIENT NO-EVICT",
		Syntax:  "ON|OFF",
		Summary: "Keeps this connection from being closed when all clients together hold too much memory.",
		Arity:   3,
		Flags:   engine.Admin,
		Run:     switching((*engine.Session).SetNoEvict),
		Example: `
			> CLIENT NO-EVICT ON
			OK`,
	}, {
		Name:    "CLIENT NO-TOUCH",
		Syntax:  "ON|OFF",
		Summary: "Keeps this connection's commands from ending the idle time of keys.",
		Arity:   3,
		Run:     switching(func(s *engine.Session, on bool) { s.NoTouch = on }),
		Example: `
			> CLIENT NO-TOUCH ON
			OK`,
	}}
}

func switching(set func(s *engine.Session, on bool)) engine.Handler {
	return func(c *engine.Call, args [][]byte) error {
		on := engine.Is(args[0], "ON")
		if !on && !engine.Is(args[0], "OFF") {
			return engine.ErrSyntax
		}
		set(c.Session, on)
		c.Reply.OK()
		return nil
	}
}

func clientReply(c *engine.Call, args [][]byte) error {
	switch {
	case engine.Is(args[0], "ON"):
		c.Session.SetSilence(engine.Replying)
		c.Reply.OK()
	case engine.Is(args[0], "OFF"):
		c.Session.SetSilence(engine.Silent)
	case engine.Is(args[0], "SKIP"):
		c.Session.SetSilence(engine.SkippingNext)
	default:
		return engine.ErrSyntax
	}
	return nil
}
