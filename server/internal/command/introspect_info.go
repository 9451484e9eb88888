package command

import (
	"slices"

	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// writeInfo writes the command's entry in COMMAND INFO.
func (cmd *command) writeInfo(w *resp.Writer) {
	first, last, step, movable := cmd.keySpan()
	flags := cmd.flagNames()
	if movable {
		flags = append(flags, "movablekeys")
	}
	w.Array(10)
	w.BulkString(cmd.label)
	w.Int(int64(cmd.arity))
	writeFlags(w, flags...)
	w.Int(int64(first))
	w.Int(int64(last))
	w.Int(int64(step))
	writeFlags(w, cmd.categories()...)
	w.Set(0) // tips, which are for clusters
	ranges := cmd.keyArgs()
	w.Set(len(ranges))
	for _, r := range ranges {
		r.writeSpec(w)
	}
	if cmd.subcommands == nil {
		w.Set(0)
		return
	}
	w.Array(len(cmd.subcommands))
	for i := range cmd.subcommands {
		cmd.subcommands[i].writeInfo(w)
	}
}

func (cmd *command) flagNames() (names []string) {
	for _, f := range []struct {
		flag flags
		name string
	}{{write, "write"}, {readOnly, "readonly"}, {admin, "admin"}, {fast, "fast"}, {noAuth, "no_auth"}, {noMulti, "no_multi"}} {
		if cmd.flags&f.flag != 0 {
			names = append(names, f.name)
		}
	}
	return names
}

// categories returns the command's ACL categories.
func (cmd *command) categories() (names []string) {
	if cmd.flags&write != 0 {
		names = append(names, "@write")
	}
	if cmd.flags&readOnly != 0 {
		names = append(names, "@read")
	}
	if cmd.group.category != "" {
		names = append(names, cmd.group.category)
	}
	if cmd.flags&admin != 0 {
		names = append(names, "@admin")
	}
	if cmd.flags&(admin|wholeDatabase|wholeStore) != 0 {
		names = append(names, "@dangerous")
	}
	if cmd.flags&fast != 0 {
		return append(names, "@fast")
	}
	return append(names, "@slow")
}

// keyArgs returns the key ranges, each argument once: MOVE claims its key in two databases.
func (cmd *command) keyArgs() []keyRange {
	return slices.CompactFunc(slices.Clone(cmd.keys), func(a, b keyRange) bool { return a.first == b.first })
}

// keySpan merges the key ranges into the one span that most clients read.
// Keys that it cannot cover are movable.
func (cmd *command) keySpan() (first, last, step int, movable bool) {
	for _, r := range cmd.keyArgs() {
		switch {
		case r.counted:
			movable = true
		case first == 0:
			first, last, step = r.first, r.last, 1+r.skip
		case r.first == last+1 && step == 1 && r.skip == 0:
			last = r.last
		default:
			movable = true
		}
	}
	return first, last, step, movable
}

// writeSpec writes the range as a key specification.
func (r *keyRange) writeSpec(w *resp.Writer) {
	w.Map(3)
	w.BulkString("flags")
	if r.access == storage.Write {
		writeFlags(w, "RW", "access", "update")
	} else {
		writeFlags(w, "RO", "access")
	}
	if r.counted {
		writeSearch(w, "begin_search", "index", specField{"index", r.first - 1})
		writeSearch(w, "find_keys", "keynum", specField{"keynumidx", 0}, specField{"firstkey", 1}, specField{"keystep", 1 + r.skip})
		return
	}
	last := r.last
	if last >= 0 {
		last -= r.first
	}
	writeSearch(w, "begin_search", "index", specField{"index", r.first})
	writeSearch(w, "find_keys", "range", specField{"lastkey", last}, specField{"keystep", 1 + r.skip}, specField{"limit", 0})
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
