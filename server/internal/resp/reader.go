package resp

import (
	"bytes"
	"io"
	"slices"

	"github.com/tidwall/redcon"

	"github.com/bitroll/bitroll/internal/prefetch"
)

const (
	// idleBuffer is the input buffer of a quiet connection.
	idleBuffer = 2 << 10
	// batchBuffer is the buffer of a client that pipelines. It sets how many
	// commands can share one sync and one write.
	batchBuffer = 64 << 10
	// maxKeptRequest is the most memory that outlives the request that took it.
	maxKeptRequest = 4 << 20
)

// Reader turns a connection's bytes into commands. Call Fill once, then Next
// until it returns no command, and repeat.
type Reader struct {
	// Limits may change between commands.
	Limits Limits

	buf      []byte // buf[start:] is unread
	start    int
	guard    guard
	args     [][]byte // of all commands
	commands [][][]byte
}

// Fill reads from src once. It invalidates the arguments returned so far.
func (r *Reader) Fill(src io.Reader) error {
	r.makeRoom()
	n, err := src.Read(r.buf[len(r.buf):cap(r.buf)])
	r.buf = r.buf[:len(r.buf)+n]
	if n > 0 {
		return nil // a lasting error comes again with the next read
	}
	return err
}

// Next returns up to limit commands, or none if no whole one is buffered. They
// are valid until the next call to any method. An error comes after those
// commands; it is a ProtocolError or ErrHTTP, and ends the input.
func (r *Reader) Next(limit int) ([][][]byte, error) {
	r.args, r.commands = r.args[:0], r.commands[:0]
	for r.start < len(r.buf) && len(r.commands) < limit {
		first := len(r.args)
		size, err := r.split(r.buf[r.start:])
		if size == 0 {
			return r.commands, err
		}
		r.start += size
		r.guard = guard{}
		if command := r.args[first:len(r.args):len(r.args)]; len(command) > 0 {
			if isHTTP(command[0]) {
				return r.commands, ErrHTTP
			}
			r.commands = append(r.commands, command)
		}
	}
	return r.commands, nil
}

// Size returns the bytes of buffer that the Reader holds, used or not.
func (r *Reader) Size() int { return cap(r.buf) + cap(r.args)*argOverhead }

// Touches adds the buffers that a short request uses.
func (r *Reader) Touches(lines *prefetch.Set) { lines.Add(r.buf, r.args, r.commands) }

// Trim frees the memory that the unread input does not need.
func (r *Reader) Trim() {
	r.args, r.commands = nil, nil
	if size := max(2*(len(r.buf)-r.start), idleBuffer); 2*size <= cap(r.buf) {
		r.resize(size)
	}
}

// split appends the request that starts req to r.args and returns its size,
// which is 0 if it is unfinished or wrong.
func (r *Reader) split(req []byte) (size int, err error) {
	if req[0] != '*' {
		line, err := r.guard.line(req, '\n', 0, errInlineLine)
		if line == nil {
			return 0, err
		}
		if r.args, err = splitInline(r.args, line); err != nil {
			return 0, err
		}
		return len(line), nil
	}
	if complete, err := r.guard.scanArray(req, &r.Limits); !complete {
		return 0, err
	}
	if r.guard.args > 0 { // Redis skips "*-1", and redcon refuses it
		r.args = slices.Grow(r.args, r.guard.args)
		_, args, _, _, err := redcon.ReadNextCommand(req[:r.guard.pos], r.args[len(r.args):]) // fills the spare room
		if err != nil {
			return 0, err
		}
		r.args = r.args[:len(r.args)+len(args)]
	}
	return r.guard.pos, nil
}

// makeRoom leaves free space after the unread input, and moves each byte only
// a bounded number of times.
func (r *Reader) makeRoom() {
	if r.start > 0 && r.Size() > maxKeptRequest {
		r.Trim()
	}
	size, unread := cap(r.buf), r.buf[r.start:]
	switch {
	case size == 0:
		r.resize(idleBuffer)
	case len(r.buf) == size && size < batchBuffer:
		r.resize(min(8*size, batchBuffer))
	case len(unread) == size:
		r.resize(grownSize(size, r.guard.pos))
	case r.start > 0:
		r.buf, r.start = r.buf[:copy(r.buf, unread)], 0
	}
}

// grownSize picks the size after a full one. The declared end of the request
// counts only once a fair part of it has come, and then saves a last doubling.
func grownSize(size, declared int) int {
	if declared <= size || declared/4 > size {
		return 2 * size
	}
	return max(declared+idleBuffer, size+size/4)
}

func (r *Reader) resize(size int) {
	r.buf, r.start = append(make([]byte, 0, size), r.buf[r.start:]...), 0
	clear(r.args[:cap(r.args)]) // they would keep the old buffer alive
	clear(r.commands[:cap(r.commands)])
}

// isHTTP recognises what Redis does: the one method with a body that a page
// may use unasked, and the header that comes before any body.
func isHTTP(name []byte) bool {
	return len(name) == 4 && name[0]|0x20 == 'p' && bytes.EqualFold(name, []byte("post")) ||
		len(name) == 5 && name[4] == ':' && bytes.EqualFold(name, []byte("host:"))
}
