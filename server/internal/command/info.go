package command

import (
	"fmt"
	"slices"
	"strings"
)

func infoCommands() []command {
	return []command{{
		name:   "INFO",
		syntax: "[section ...]",
		summary: "Returns figures about the server, by default of the sections server, clients, memory, persistence, stats, replication, cpu, cluster and keyspace. " +
			"ALL adds commandstats.",
		arity: -1,
		run:   info,
		example: `
			> SETBIT online 7 1
			(integer) 0
			> INFO keyspace
			# Keyspace
			db0:keys=1,expires=0`,
	}}
}

func info(c *call, names [][]byte) error {
	c.session.publish() // so that its own commands count
	c.reply.Verbatim(c.engine.Info(names...))
	return nil
}

// Info returns the text of INFO.
func (e *Engine) Info(names ...[]byte) string {
	r := &report{Engine: e, stats: e.store.Stats(), traffic: e.clients.stats()}
	if len(names) == 0 {
		names = [][]byte{[]byte("default")}
	}
	for _, section := range r.sections() {
		byDefault := section.title != "Commandstats"
		wanted := func(name []byte) bool {
			return is(name, strings.ToUpper(section.title)) || is(name, "ALL") || is(name, "EVERYTHING") || byDefault && is(name, "DEFAULT")
		}
		if !slices.ContainsFunc(names, wanted) {
			continue
		}
		if r.text.Len() > 0 {
			r.text.WriteString("\r\n")
		}
		r.text.WriteString("# " + section.title + "\r\n")
		section.write()
	}
	return r.text.String()
}

// field adds a line, which no value can break in two.
func (r *report) field(name string, value any) {
	text := strings.Map(func(c rune) rune {
		if c == '\r' || c == '\n' {
			return ' '
		}
		return c
	}, fmt.Sprint(value))
	r.text.WriteString(name + ":" + text + "\r\n")
}

func (r *report) flag(name string, on bool) {
	if on {
		r.field(name, 1)
	} else {
		r.field(name, 0)
	}
}

// size adds a number of bytes, and the same for people.
func (r *report) size(name string, bytes int64) {
	r.field(name, bytes)
	r.field(name+"_human", humanSize(bytes))
}

func humanSize(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%dB", bytes)
	}
	size, units := float64(bytes)/1024, "KMGTP"
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.2f%c", size, units[0])
}
