package admin

import (
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
)

func importCommands() []engine.Command {
	return []engine.Command{{
		Name:    "IMPORT",
		Summary: "Records how far an import from Redis has come, which INFO shows as `import_state`. `bitroll import` calls it for you.",
		Arity:   -2,
		Subcommands: []engine.Command{{
			Name:    "IMPORT BEGIN",
			Summary: "Makes the state `unfinished`.",
			Arity:   2,
			Flags:   engine.Admin | engine.NoMulti,
			Run:     beginImport,
			Example: `
				> IMPORT BEGIN
				OK`,
		}, {
			Name:    "IMPORT END",
			Summary: "Makes the state `finished` and returns 1, if it was `unfinished`. The next write makes it `written_since`.",
			Arity:   2,
			Flags:   engine.Admin | engine.NoMulti,
			Run:     endImport,
			Example: `
				> IMPORT BEGIN
				OK
				> IMPORT END
				(integer) 1`,
		}},
	}}
}

func beginImport(c *engine.Call, _ [][]byte) error {
	c.Reply.OK()
	return c.Engine.Store.SetImportState(storage.ImportUnfinished)
}

func endImport(c *engine.Call, _ [][]byte) error {
	unfinished := c.Engine.Store.ImportState() == storage.ImportUnfinished
	if c.Reply.Bit(unfinished); !unfinished {
		return nil
	}
	return c.Engine.Store.SetImportState(storage.ImportFinished)
}
