package introspect

import (
	"slices"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/server/internal/syntax"
)

// docFields is a map in COMMAND DOCS, whose size must be known before it is written.
type docFields []docField

type docField struct {
	name       string
	writeValue func()
}

func (f *docFields) add(name string, writeValue func()) { *f = append(*f, docField{name, writeValue}) }

func (f *docFields) addText(w *resp.Writer, name, text string) {
	f.add(name, func() { w.BulkString(text) })
}

func (f *docFields) write(w *resp.Writer) {
	w.Map(len(*f))
	for _, field := range *f {
		w.BulkString(field.name)
		field.writeValue()
	}
}

// writeDocs writes the command's label and then its entry in COMMAND DOCS.
func writeDocs(cmd *engine.Command, w *resp.Writer) error {
	args, err := syntax.Parse(cmd.Syntax)
	var fields docFields
	fields.addText(w, "summary", cmd.Summary)
	fields.addText(w, "group", cmd.Group.Name)
	if args != nil {
		fields.add("arguments", func() { writeArgs(cmd, w, args, cmd.Words) })
	}
	if cmd.Subcommands != nil {
		fields.add("subcommands", func() {
			w.Map(len(cmd.Subcommands))
			for i := 0; i < len(cmd.Subcommands) && err == nil; i++ {
				err = writeDocs(&cmd.Subcommands[i], w)
			}
		})
	}
	w.BulkString(cmd.Label)
	fields.write(w)
	return err
}

// unplaced is the position of an argument that has no fixed one.
const unplaced = -1

// writeArgs writes a sequence of arguments that starts at the given position of a request.
func writeArgs(cmd *engine.Command, w *resp.Writer, args []syntax.Arg, position int) {
	w.Array(len(args))
	for _, arg := range args {
		writeArg(cmd, w, arg, position)
		if words, exact := syntax.Words(arg); exact && position != unplaced {
			position += words
		} else {
			position = unplaced
		}
	}
}

func writeArg(cmd *engine.Command, w *resp.Writer, arg syntax.Arg, position int) {
	if arg.Token != "" || arg.Kind == syntax.OneOf {
		position = unplaced
	}
	var fields docFields
	fields.addText(w, "name", arg.Name)
	spec := slices.IndexFunc(keyArgs(cmd), func(r engine.KeyRange) bool { return holds(&r, position) })
	if spec >= 0 && arg.Kind == syntax.Value {
		fields.addText(w, "type", "key")
		fields.add("key_spec_index", func() { w.Int(int64(spec)) })
	} else {
		fields.addText(w, "type", string(arg.Kind))
	}
	if arg.Args == nil {
		fields.addText(w, "display_text", arg.Name)
	}
	if arg.Token != "" {
		fields.addText(w, "token", arg.Token)
	}
	if flags := argFlags(arg); flags != nil {
		fields.add("flags", func() { writeFlags(w, flags...) })
	}
	if arg.Args != nil {
		fields.add("arguments", func() { writeArgs(cmd, w, arg.Args, position) })
	}
	fields.write(w)
}

func argFlags(arg syntax.Arg) (flags []string) {
	if arg.Optional {
		flags = append(flags, "optional")
	}
	if arg.Multiple {
		flags = append(flags, "multiple")
	}
	if arg.Multiple && arg.Token != "" {
		flags = append(flags, "multiple_token")
	}
	return flags
}

// holds reports whether a position is a key in a request that is long enough.
func holds(r *engine.KeyRange, position int) bool {
	return position >= r.First && (position-r.First)%(1+r.Skip) == 0 && (r.Counted || r.Last < 0 || position <= r.Last)
}
