package main

import (
	"bytes"
	"strconv"

	"github.com/tidwall/redcon"
)

// A script is a series of commands, encoded ahead of time, with the replies that they must get.
type script struct {
	wire  []byte
	ends  []int    // where each command ends in wire
	wants []string // how each reply begins: all of it, or only its shape, such as ":"

	// disposable says that later rows do not mind if the script stops anywhere.
	disposable bool
	// renew, if set, changes a looping script each time it has been played through.
	renew func(*script)

	// spill, if set, plays the script whenever it has grown large, which empties it.
	spill func(*script) error
	err   error
}

// flush spills what is left and returns the first error of any spill.
func (s *script) flush() error {
	if s.err == nil {
		s.err = s.spill(s)
	}
	s.wire, s.ends, s.wants = s.wire[:0], s.ends[:0], s.wants[:0]
	return s.err
}

func (s *script) add(want string, args ...string) {
	s.wire = redcon.AppendArray(s.wire, len(args))
	for _, arg := range args {
		s.wire = redcon.AppendBulkString(s.wire, arg)
	}
	s.ends = append(s.ends, len(s.wire))
	s.wants = append(s.wants, want)
	if s.spill != nil && len(s.wire) > 16<<20 {
		_ = s.flush() // the last flush reports it
	}
}

func (s *script) len() int { return len(s.ends) }

// encoded returns the commands from first up to, but not including, end.
func (s *script) encoded(first, end int) []byte {
	start := 0
	if first > 0 {
		start = s.ends[first-1]
	}
	return s.wire[start:s.ends[end-1]]
}

// replace overwrites text in the commands with other text of the same length.
func (s *script) replace(old, text string) {
	for rest := s.wire; ; {
		at := bytes.Index(rest, []byte(old))
		if at < 0 {
			return
		}
		rest = rest[at+copy(rest[at:], text):]
	}
}

// wrap appends the first n commands again, so that a pipeline that runs over the end
// of a looping script is still one slice.
func (s *script) wrap(n int) {
	for i := range n {
		s.addFrom(s, i)
	}
}

func (s *script) addFrom(other *script, i int) {
	s.wire = append(s.wire, other.encoded(i, i+1)...)
	s.ends = append(s.ends, len(s.wire))
	s.wants = append(s.wants, other.wants[i])
}

// integer is the reply for n.
func integer(n int) string {
	switch n { // scripts hold millions of these two
	case 0:
		return ":0\r\n"
	case 1:
		return ":1\r\n"
	}
	return ":" + strconv.Itoa(n) + "\r\n"
}

// Replies, and beginnings of replies.
const (
	okReply     = "+OK\r\n"
	queuedReply = "+QUEUED\r\n"
	anyInteger  = ":"
	anyBulk     = "$"
	anyArray    = "*"
)

func bulk(text string) string { return string(redcon.AppendBulkString(nil, text)) }

// arrayOf is how a reply with n elements begins.
func arrayOf(n int) string { return "*" + strconv.Itoa(n) + "\r\n" }

// scriptFor returns what write, which may be nil, has for a product.
func scriptFor(p product, write func(*script, product)) *script {
	s := new(script)
	if write != nil {
		write(s, p)
	}
	return s
}
