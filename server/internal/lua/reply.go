package lua

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"github.com/bitroll/bitroll/server/internal/double"

	gopher "github.com/yuin/gopher-lua"

	"github.com/bitroll/bitroll/server/internal/resp"
)

// pushReply pushes the Lua value of the first reply in wire, and returns what follows it.
func (m *machine) pushReply(wire []byte) (rest []byte) {
	m.work(1)
	end := bytes.IndexByte(wire, '\r')
	kind, line, rest := wire[0], wire[1:end], wire[end+2:]
	switch kind {
	case ':':
		n, _ := resp.ParseInt(line)
		m.integers(int(n))
	case '+':
		m.results(m.record("ok", m.newString(line)))
	case '-':
		t := m.errorTable(string(line))
		m.set(t, str("ignore_error_stats_update"), gopher.LTrue)
		m.results(t)
	case '_':
		m.results(gopher.LNil)
	case '#':
		m.results(gopher.LBool(line[0] == 't'))
	case ',':
		f, _ := parseNumber(string(line))
		m.results(m.record("double", number(f)))
	case '(':
		m.results(m.record("big_number", m.newString(line)))
	default:
		size, _ := resp.ParseInt(line)
		return m.pushSized(kind, int(size), rest)
	}
	return rest
}

func (m *machine) pushSized(kind byte, size int, wire []byte) (rest []byte) {
	const crlf, formatLength = 2, len("txt")
	switch {
	case size < 0:
		m.results(gopher.LFalse)
	case kind == '$':
		m.results(m.newString(wire[:size]))
		return wire[size+crlf:]
	case kind == '=':
		t := m.record("string", m.newString(wire[formatLength+1:size]))
		m.set(t, str("format"), m.newString(wire[:formatLength]))
		m.results(m.record("verbatim_string", t))
		return wire[size+crlf:]
	case kind == '*':
		t := m.pushTable(size)
		for i := range size {
			wire = m.pushReply(wire)
			m.setLast(t, i+1)
		}
	case kind == '%':
		t := m.pushTable(0)
		for range size {
			wire = m.pushReply(m.pushReply(wire))
			m.setPair(t)
		}
		m.results(m.record("map", m.pop()))
	case kind == '~':
		t := m.pushTable(0)
		for range size {
			wire = m.pushReply(wire)
			m.results(gopher.LTrue)
			m.setPair(t)
		}
		m.results(m.record("set", m.pop()))
	default:
		m.halt(fmt.Errorf("script got a reply of the unknown type %q", kind))
	}
	return wire
}

// A replier writes a script's result. Tables may hold one another many times over,
// so a small result can make an endless reply.
type replier struct {
	m      *machine
	w      *resp.Writer
	maxLen int
}

func (m *machine) writeReply(w *resp.Writer, result value) {
	replier{m, w, w.Len() + maxMemory}.write(result, 0)
}

func (r replier) write(v value, depth int) {
	if r.w.Full() {
		return
	}
	r.m.checkDepth(depth)
	switch v := v.(type) {
	case str:
		r.need(len(v))
		r.w.BulkString(string(v))
	case number:
		r.w.Int(truncate(float64(v)))
	case gopher.LBool:
		switch {
		case r.m.protocol == 3:
			r.w.Bool(bool(v))
		case bool(v):
			r.w.Int(1)
		default:
			r.w.Null()
		}
	case *table:
		if len(v.nodes) == 0 || !r.writeScalar(v) && !r.writeCollection(v, depth) {
			r.writeArray(v, depth)
		}
	default:
		r.w.Null()
	}
	r.need(0)
}

func (r replier) need(bytes int) {
	if r.m.work(bytes >> 8); r.w.Len()+bytes > r.maxLen {
		r.m.halt(errReply)
	}
}

// text returns a table's field if it is a string, with room to write it.
func (r replier) text(t *table, name str) (string, bool) {
	s, ok := t.field(name).(str)
	r.need(len(s))
	return string(s), ok
}

// writeScalar writes a table such as {ok = "OK"}, and reports whether t is one.
func (r replier) writeScalar(t *table) bool {
	if text, ok := r.text(t, "err"); ok {
		r.w.Error(strings.TrimRight(cString(text), "\r\n"))
		return true
	}
	if text, ok := r.text(t, "ok"); ok {
		r.w.Status(cString(text))
		return true
	}
	if n, ok := t.field("double").(number); ok {
		r.writeDouble(float64(n))
		return true
	}
	if text, ok := r.text(t, "big_number"); ok {
		r.w.BigNumber(oneLine(text))
		return true
	}
	if verbatim, ok := t.field("verbatim_string").(*table); ok {
		format, hasFormat := r.text(verbatim, "format")
		text, hasText := r.text(verbatim, "string")
		if hasFormat && hasText {
			r.w.VerbatimAs((cString(format) + "   ")[:3], text)
			return true
		}
	}
	return false
}

func (r replier) writeDouble(f float64) {
	if math.IsNaN(f) {
		r.w.Double([]byte("nan"))
	} else {
		r.w.Double(double.Append(make([]byte, 0, 32), f))
	}
}

// writeCollection writes {map = ...} or {set = ...}, and reports whether t is either.
func (r replier) writeCollection(t *table, depth int) bool {
	contents, isMap := t.field("map").(*table)
	if !isMap {
		var isSet bool
		if contents, isSet = t.field("set").(*table); !isSet {
			return false
		}
	}
	if count, _, _ := r.m.survey(contents); isMap {
		r.w.Map(count)
	} else {
		r.w.Set(count)
	}
	for key, v := range r.m.entries(contents) {
		if r.write(key, depth+1); isMap {
			r.write(v, depth+1)
		}
	}
	return true
}

func (r replier) writeArray(t *table, depth int) {
	length := t.firstGap() - 1
	r.w.Array(length)
	for i := range length {
		r.write(t.item(i+1), depth+1)
	}
}

// oneLine turns line breaks into spaces.
func oneLine(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r", " "), "\n", " ")
}
