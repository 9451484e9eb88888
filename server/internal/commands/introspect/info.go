package introspect

import (
	"slices"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// writeInfo writes the command's entry in COMMAND INFO.
func writeInfo(cmd *engine.Command, w *resp.Writer) {
	first, last, step, movable := keySpan(cmd)
	flags := flagNames(cmd)
	if movable {
		flags = append(flags, "movablekeys")
	}
	w.Array(10)
	w.BulkString(cmd.Label)
	w.Int(int64(cmd.Arity))
	writeFlags(w, flags...)
	w.Int(int64(first))
	w.Int(int64(last))
	w.Int(int64(step))
	writeFlags(w, categories(cmd)...)
	w.Set(0) // tips, which are for clusters
	ranges := keyArgs(cmd)
	w.Set(len(ranges))
	for _, r := range ranges {
		writeSpec(&r, w)
	}
	if cmd.Subcommands == nil {
		w.Set(0)
		return
	}
	w.Array(len(cmd.Subcommands))
	for i := range cmd.Subcommands {
		writeInfo(&cmd.Subcommands[i], w)
	}
}

func flagNames(cmd *engine.Command) (names []string) {
	for _, f := range []struct {
		flag engine.Flags
		name string
	}{{engine.Write, "write"}, {engine.ReadOnly, "readonly"}, {engine.Admin, "admin"}, {engine.Fast, "fast"}, {engine.NoAuth, "no_auth"}, {engine.NoMulti, "no_multi"}} {
		if cmd.Flags&f.flag != 0 {
			names = append(names, f.name)
		}
	}
	return names
}

// categories returns the command's ACL categories.
func categories(cmd *engine.Command) (names []string) {
	if cmd.Flags&engine.Write != 0 {
		names = append(names, "@write")
	}
	if cmd.Flags&engine.ReadOnly != 0 {
		names = append(names, "@read")
	}
	if cmd.Group.Category != "" {
		names = append(names, cmd.Group.Category)
	}
	if cmd.Flags&engine.Admin != 0 {
		names = append(names, "@admin")
	}
	if cmd.Flags&(engine.Admin|engine.WholeDatabase|engine.WholeStore) != 0 {
		names = append(names, "@dangerous")
	}
	if cmd.Flags&engine.Fast != 0 {
		return append(names, "@fast")
	}
	return append(names, "@slow")
}

// keyArgs returns the key ranges, each argument once: MOVE claims its key in two databases.
func keyArgs(cmd *engine.Command) []engine.KeyRange {
	return slices.CompactFunc(slices.Clone(cmd.Keys), func(a, b engine.KeyRange) bool { return a.First == b.First })
}

// keySpan merges the key ranges into the one span that most clients read.
// Keys that it cannot cover are movable.
func keySpan(cmd *engine.Command) (first, last, step int, movable bool) {
	for _, r := range keyArgs(cmd) {
		switch {
		case r.Counted:
			movable = true
		case first == 0:
			first, last, step = r.First, r.Last, 1+r.Skip
		case r.First == last+1 && step == 1 && r.Skip == 0:
			last = r.Last
		default:
			movable = true
		}
	}
	return first, last, step, movable
}

// writeSpec writes the range as a key specification.
func writeSpec(r *engine.KeyRange, w *resp.Writer) {
	w.Map(3)
	w.BulkString("flags")
	if r.Access == storage.Write {
		writeFlags(w, "RW", "access", "update")
	} else {
		writeFlags(w, "RO", "access")
	}
	if r.Counted {
		writeSearch(w, "begin_search", "index", specField{"index", r.First - 1})
		writeSearch(w, "find_keys", "keynum", specField{"keynumidx", 0}, specField{"firstkey", 1}, specField{"keystep", 1 + r.Skip})
		return
	}
	last := r.Last
	if last >= 0 {
		last -= r.First
	}
	writeSearch(w, "begin_search", "index", specField{"index", r.First})
	writeSearch(w, "find_keys", "range", specField{"lastkey", last}, specField{"keystep", 1 + r.Skip}, specField{"limit", 0})
}

type specField struct {
	name  string
	value int
}

func writeSearch(w *resp.Writer, step, kind string, spec ...specField) {
	w.BulkString(step)
	w.Map(2)
	w.BulkString("type")
	w.BulkString(kind)
	w.BulkString("spec")
	w.Map(len(spec))
	for _, field := range spec {
		w.BulkString(field.name)
		w.Int(int64(field.value))
	}
}

func writeFlags(w *resp.Writer, names ...string) {
	w.Set(len(names))
	for _, name := range names {
		w.Status(name)
	}
}
