package main

import (
	"bufio"
	"strconv"
	"strings"

	"github.com/tidwall/redcon"
)

// A script is Redis commands in the protocol's own form. The first command for
// each key replaces it, so loading a script twice does no harm.
type script struct {
	w        *bufio.Writer
	err      error // of the first write that failed
	selected int
	due      bool // SELECT has yet to be written
	db       int
}

// use names the database of the commands that follow.
func (s *script) use(db int) { s.db, s.due = db, true }

func (s *script) command(words ...string) {
	if s.due {
		s.selected, s.due = s.db, false
		s.command("SELECT", strconv.Itoa(s.db))
	}
	request := redcon.AppendArray(s.w.AvailableBuffer(), len(words))
	for _, word := range words {
		request = redcon.AppendBulkString(request, word)
	}
	_, s.err = s.w.Write(request) // After a failure, every write fails.
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }

// expire takes a deadline in Unix milliseconds, or a negative number for none.
func (s *script) expire(key string, deadline int64) {
	if deadline >= 0 {
		s.command("PEXPIREAT", key, decimal(deadline))
	}
}

func (s *script) setString(key, value string, deadline int64) {
	switch {
	case strings.Contains(value, gap):
		s.setZeros(key, int64(len(value)))
		s.setBytes(key, 0, value)
		s.expire(key, deadline)
	case deadline >= 0:
		s.command("SET", key, value, "PXAT", decimal(deadline))
	default:
		s.command("SET", key, value)
	}
}

// setZeros gives a string its whole length first, so that Redis allocates it once.
func (s *script) setZeros(key string, length int64) {
	s.command("SET", key, "")
	if length > 0 {
		s.command("SETBIT", key, decimal(8*length-1), "0")
	}
}

// A gap is enough zeros to pay for another command.
var gap = strings.Repeat("\x00", 128)

// setBytes fills in part of a string of zeros.
func (s *script) setBytes(key string, at int64, bytes string) {
	end := at + int64(len(bytes))
	for rest := strings.TrimLeft(bytes, "\x00"); rest != ""; rest = strings.TrimLeft(rest, "\x00") {
		start := end - int64(len(rest))
		var part string
		part, rest, _ = strings.Cut(rest, gap)
		s.command("SETRANGE", key, decimal(start), part)
	}
}

func (s *script) setBits(key string, offsets []int64) {
	words := append(make([]string, 0, 2+4*len(offsets)), "BITFIELD", key)
	for _, offset := range offsets {
		words = append(words, "SET", "u1", decimal(offset), "1")
	}
	s.command(words...)
}

// addMembers returns their size. It splits them so that no command nears Redis's limit.
func (s *script) addMembers(key string, members []string) (size int) {
	words, written := []string{"SADD", key}, 0
	for i, member := range members {
		words, size = append(words, member), size+len(member)
		if size-written >= pageBytes || i == len(members)-1 {
			s.command(words...)
			words, written = words[:2], size
		}
	}
	return size
}
