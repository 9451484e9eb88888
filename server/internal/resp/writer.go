// Package resp reads Redis requests and writes RESP2 and RESP3 replies.
//
// redcon splits requests into arguments and encodes the RESP2 types. This
// package adds what redcon lacks: a guard that checks each request before
// redcon sees it, Redis's inline syntax, and the RESP3 types.
package resp

import (
	"strconv"

	"github.com/tidwall/redcon"
)

// Writer collects replies in memory until WriteTo sends them, so a command
// never waits for the network. The zero value speaks RESP2.
type Writer struct {
	// Grew, if set, is asked now and then whether a reply under a limit may grow
	// further. Once it has refused, it must go on refusing.
	Grew func() (ok bool)

	buf      []byte
	streams  []stream // long bulks, in the order of their places in buf
	streamed uint64   // their total length
	pinned   int      // the memory that they keep alive
	shared   int      // the part of that which other Writers may keep too
	limit    int      // on Held; 0 for none
	checkAt  int      // the Held up to which neither the limit nor Grew needs asking
	chunk    []byte   // carries them to the network
	resp3    bool
}

// SetProtocol selects RESP2 or RESP3 for the replies that follow.
func (w *Writer) SetProtocol(version int) { w.resp3 = version == 3 }

// Protocol returns 2 or 3.
func (w *Writer) Protocol() int {
	if w.resp3 {
		return 3
	}
	return 2
}

// OK writes the status OK.
func (w *Writer) OK() { w.buf = redcon.AppendOK(w.buf) }

// Status writes a simple string. CR and LF become spaces.
func (w *Writer) Status(s string) { w.buf = redcon.AppendString(w.buf, s) }

// Error writes an error, whose text starts with its code. CR and LF become spaces.
func (w *Writer) Error(text string) { w.buf = redcon.AppendError(w.buf, text) }

// Int writes an integer.
func (w *Writer) Int(n int64) { w.buf = redcon.AppendInt(w.buf, n) }

// Bit writes the integer 1 or 0.
func (w *Writer) Bit(b bool) {
	var n int64
	if b {
		n = 1
	}
	w.Int(n)
}

// Bulk writes a copy of p as a bulk string, unless the Writer is full.
func (w *Writer) Bulk(p []byte) {
	if !w.Full() {
		w.buf = redcon.AppendBulk(w.buf, p)
	}
}

// BulkString writes s as a bulk string.
func (w *Writer) BulkString(s string) { w.buf = redcon.AppendBulkString(w.buf, s) }

// Double writes a number that is already text, which RESP2 sends as a bulk string.
func (w *Writer) Double(text []byte) {
	if !w.resp3 {
		w.Bulk(text)
		return
	}
	w.buf = append(append(append(w.buf, ','), text...), crlf...)
}

// Bool writes a boolean, which RESP2 sends as 1 or 0.
func (w *Writer) Bool(b bool) {
	switch {
	case !w.resp3:
		w.Bit(b)
	case b:
		w.buf = append(w.buf, "#t\r\n"...)
	default:
		w.buf = append(w.buf, "#f\r\n"...)
	}
}

// BigNumber writes an integer that is already text, which RESP2 sends as a bulk string.
func (w *Writer) BigNumber(digits string) {
	if !w.resp3 {
		w.BulkString(digits)
		return
	}
	w.buf = append(append(append(w.buf, '('), digits...), crlf...)
}

// Null writes a missing value.
func (w *Writer) Null() {
	if w.resp3 {
		w.buf = append(w.buf, "_\r\n"...)
		return
	}
	w.buf = redcon.AppendNull(w.buf)
}

// NullArray writes a missing array.
func (w *Writer) NullArray() {
	if w.resp3 {
		w.Null()
		return
	}
	w.Array(-1)
}

// Array starts an array of n replies.
func (w *Writer) Array(n int) { w.buf = redcon.AppendArray(w.buf, n) }

// Map starts a map, which RESP2 sends as a flat array of keys and values.
func (w *Writer) Map(pairs int) { w.aggregate('%', pairs, 2*pairs) }

// Set starts a set of n replies, which RESP2 sends as an array.
func (w *Writer) Set(n int) { w.aggregate('~', n, n) }

// Push starts an out-of-band message of n parts, which RESP2 sends as an array.
func (w *Writer) Push(n int) { w.aggregate('>', n, n) }

// Verbatim writes text meant for display, which RESP2 sends as a bulk string.
func (w *Writer) Verbatim(text string) { w.VerbatimAs("txt", text) }

// VerbatimAs is Verbatim for text in another format, whose name has three bytes.
func (w *Writer) VerbatimAs(format, text string) {
	if !w.resp3 {
		w.BulkString(text)
		return
	}
	w.header('=', uint64(len(format)+1+len(text)))
	w.buf = append(append(w.buf, format...), ':')
	w.buf = append(w.buf, text...)
	w.buf = append(w.buf, crlf...)
}

// Mark is a position in the pending replies, valid until they are sent.
type Mark struct {
	buffered, streams, pinned, shared int
	streamed                          uint64
}

// Mark returns the current position, for Rewind.
func (w *Writer) Mark() Mark { return Mark{len(w.buf), len(w.streams), w.pinned, w.shared, w.streamed} }

// Rewind drops everything written since m.
func (w *Writer) Rewind(m Mark) {
	clear(w.streams[m.streams:])
	w.buf, w.streams, w.streamed = w.buf[:m.buffered], w.streams[:m.streams], m.streamed
	w.pinned, w.shared = m.pinned, m.shared
}

func (w *Writer) aggregate(kind byte, n, flatLength int) {
	if !w.resp3 {
		w.Array(flatLength)
		return
	}
	w.header(kind, uint64(n))
}

func (w *Writer) header(kind byte, n uint64) {
	w.buf = append(strconv.AppendUint(append(w.buf, kind), n, 10), crlf...)
}
