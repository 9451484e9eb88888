package engine

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/bitroll/bitroll/storage/value"
)

// A Error is the whole text of an error reply, its code included.
// Any other error that a handler returns is sent under the code ERR.
type Error string

func (e Error) Error() string { return string(e) }

const (
	ErrSyntax        Error = "ERR syntax error"
	ErrNotInteger    Error = "ERR value is not an integer or out of range"
	ErrOverflow      Error = "ERR increment or decrement would overflow"
	ErrNotFloat      Error = "ERR value is not a valid float"
	ErrNotFinite     Error = "ERR increment would produce NaN or Infinity"
	ErrNoSuchKey     Error = "ERR no such key"
	ErrNegativeLimit Error = "ERR LIMIT can't be negative"
	ErrWrongType     Error = "WRONGTYPE Operation against a key holding the wrong kind of value"
)

func errorText(err error) string {
	if reply, ok := errors.AsType[Error](err); ok {
		return string(reply)
	}
	if errors.Is(err, value.ErrWrongType) {
		return string(ErrWrongType)
	}
	return "ERR " + err.Error()
}

func WrongArity(name string) error {
	return fmt.Errorf("wrong number of arguments for '%s' command", strings.ToLower(name))
}

// MaxExcerpt is how many bytes of a client's words an error reply repeats.
const MaxExcerpt = 128

func unknownCommand(request [][]byte) error {
	name := Excerpt(request[0], MaxExcerpt)
	if len(request) == 1 {
		return fmt.Errorf("unknown command '%s'", name)
	}
	var args []byte
	for _, arg := range request[1:] {
		if len(args) >= MaxExcerpt {
			break
		}
		args = fmt.Appendf(args, "'%s' ", Excerpt(arg, MaxExcerpt-len(args)))
	}
	return fmt.Errorf("unknown command '%s', with args beginning with: %s", name, args)
}

// Excerpt cuts arg as Redis does for an error reply: at a NUL, or after limit bytes.
func Excerpt(arg []byte, limit int) []byte {
	text, _, _ := bytes.Cut(arg[:min(len(arg), limit)], []byte{0})
	return text
}
