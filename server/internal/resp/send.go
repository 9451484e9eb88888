package resp

import (
	"io"
	"math"

	"github.com/bitroll/bitroll/internal/prefetch"
)

const (
	crlf = "\r\n"
	// chunkSize is how much of a streamed bulk is in memory at a time.
	chunkSize = 256 << 10
	// maxKeptReplies is the largest reply buffer that outlives its replies.
	maxKeptReplies = 1 << 20
	// checkEvery is by how much replies grow between two calls of Grew.
	checkEvery = 1 << 20
	// streamOverhead is the memory that a streamed bulk takes besides its source.
	streamOverhead = 40
)

// Source produces the bytes of a long bulk on demand.
type Source interface {
	AppendRange(dst []byte, start, n uint64) []byte
}

// stream is the body of a bulk that belongs at offset at of the reply buffer.
type stream struct {
	at       int
	src      Source
	start, n uint64
}

// BulkOf writes bytes [start, start+n) of src as a bulk string, at once.
func (w *Writer) BulkOf(src Source, start, n uint64) {
	w.header('$', n)
	w.buf = append(src.AppendRange(w.buf, start, n), crlf...)
}

// BulkFrom writes bytes [start, start+n) of src as a bulk string. They are
// produced a chunk at a time by WriteTo, and src must not change until then.
func (w *Writer) BulkFrom(src Source, start, n uint64) {
	w.header('$', n)
	w.streams = append(w.streams, stream{len(w.buf), src, start, n})
	w.streamed += n
	w.pinned += streamOverhead
	w.buf = append(w.buf, crlf...)
}

// Since returns the replies after a mark, of which none may be streamed. They are valid
// until the Writer changes.
func (w *Writer) Since(m Mark) []byte { return w.buf[m.buffered:] }

// Raw writes replies that are encoded already.
func (w *Writer) Raw(replies []byte) { w.buf = append(w.buf, replies...) }

// Pin counts the memory of a source that is kept only for a pending reply, of
// which some may be shared with other Writers.
func (w *Writer) Pin(bytes, shared int) { w.pinned, w.shared = w.pinned+bytes, w.shared+shared }

// Held returns the memory that the pending replies take.
func (w *Writer) Held() int { return len(w.buf) + w.pinned }

// Unshared returns the memory that this Writer alone takes, or will while it sends.
func (w *Writer) Unshared() int {
	return cap(w.buf) + max(cap(w.chunk), int(min(w.streamed, chunkSize))) + w.pinned - w.shared
}

// SetLimit says from how many bytes held the Writer is full, or for 0 that it never is.
func (w *Writer) SetLimit(bytes int) { w.limit, w.checkAt = bytes, min(bytes, w.Held()+checkEvery) }

// Limited reports whether the Writer has a limit.
func (w *Writer) Limited() bool { return w.limit > 0 }

// Full reports whether the limit is passed, or Grew has refused. The latest reply
// may then lack parts, so the caller must Rewind.
func (w *Writer) Full() bool { return w.limit > 0 && w.Held() > w.checkAt && !w.mayGrow() }

func (w *Writer) mayGrow() bool {
	if w.Held() > w.limit || w.Grew != nil && !w.Grew() {
		return false
	}
	w.SetLimit(w.limit)
	return true
}

// Len returns the number of bytes that WriteTo would send.
func (w *Writer) Len() int {
	return int(min(uint64(len(w.buf))+w.streamed, math.MaxInt))
}

// WriteTo sends the pending replies and empties the Writer, even on an error.
func (w *Writer) WriteTo(dst io.Writer) (int64, error) {
	defer w.empty()
	if len(w.streams) > 0 {
		return w.writeChunks(dst)
	}
	if len(w.buf) == 0 {
		return 0, nil
	}
	n, err := dst.Write(w.buf)
	return int64(n), err
}

// Size returns the bytes of buffer that the Writer holds, used or not.
func (w *Writer) Size() int { return cap(w.buf) + cap(w.chunk) }

// Touches adds the memory that a short reply uses.
func (w *Writer) Touches(lines *prefetch.Set) { lines.Add(w, w.buf) }

// Trim frees the buffers, unless replies are pending.
func (w *Writer) Trim() {
	if len(w.buf) == 0 {
		w.buf, w.chunk, w.streams = nil, nil, nil
	}
}

func (w *Writer) empty() {
	w.Rewind(Mark{})
	if cap(w.buf) > maxKeptReplies {
		w.Trim()
	}
}

// writeChunks interleaves buffered and streamed bytes in whole chunks, so that
// many short streams still share one write.
func (w *Writer) writeChunks(dst io.Writer) (int64, error) {
	out := chunker{dst: dst, chunk: w.chunk[:0]}
	buffered, from := (*plainBytes)(&w.buf), 0
	for _, s := range w.streams {
		out.copy(buffered, uint64(from), uint64(s.at-from))
		out.copy(s.src, s.start, s.n)
		from = s.at
	}
	out.copy(buffered, uint64(from), uint64(len(w.buf)-from))
	out.flush()
	w.chunk = out.chunk
	return out.sent, out.err
}

type plainBytes []byte

func (p *plainBytes) AppendRange(dst []byte, start, n uint64) []byte {
	return append(dst, (*p)[start:start+n]...)
}

// chunker writes to dst in chunks, and does nothing after the first error.
type chunker struct {
	dst   io.Writer
	chunk []byte
	sent  int64
	err   error
}

func (c *chunker) copy(src Source, start, n uint64) {
	for n > 0 && c.err == nil {
		step := min(n, uint64(chunkSize-len(c.chunk)))
		c.chunk = src.AppendRange(c.chunk, start, step)
		start, n = start+step, n-step
		if len(c.chunk) == chunkSize {
			c.flush()
		}
	}
}

func (c *chunker) flush() {
	if len(c.chunk) == 0 {
		return
	}
	n, err := c.dst.Write(c.chunk)
	c.chunk, c.sent, c.err = c.chunk[:0], c.sent+int64(n), err
}
