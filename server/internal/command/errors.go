package command

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/bitroll/bitroll/storage"
)

// A replyError is the whole text of an error reply, its code included.
// Any other error that a handler returns is sent under the code ERR.
type replyError string

func (e replyError) Error() string { return string(e) }

const (
	errSyntax        replyError = "ERR syntax error"
	errNotInteger    replyError = "ERR value is not an integer or out of range"
	errNegativeLimit replyError = "ERR LIMIT can't be negative"
	errWrongType     replyError = "WRONGTYPE Operation against a key holding the wrong kind of value"
)

func errorText(err error) string {
	if reply, ok := errors.AsType[replyError](err); ok {
		return string(reply)
	}
	if errors.Is(err, storage.ErrWrongType) {
		return string(errWrongType)
	}
	return "ERR " + err.Error()
}

func wrongArity(name string) error {
	return fmt.Errorf("wrong number of arguments for '%s' command", strings.ToLower(name))
}

// maxExcerpt is how many bytes of a client's words an error reply repeats.
const maxExcerpt = 128

func unknownCommand(request [][]byte) error {
	name := excerpt(request[0], maxExcerpt)
	if len(request) == 1 {
		return fmt.Errorf("unknown command '%s'", name)
	}
	var args []byte
	for _, arg := range request[1:] {
		if len(args) >= maxExcerpt {
			break
		}
		args = fmt.Appendf(args, "'%s' ", excerpt(arg, maxExcerpt-len(args)))
	}
	return fmt.Errorf("unknown command '%s', with args beginning with: %s", name, args)
}

// excerpt cuts arg as Redis does for an error reply: at a NUL, or after limit bytes.
func excerpt(arg []byte, limit int) []byte {
	text, _, _ := bytes.Cut(arg[:min(len(arg), limit)], []byte{0})
	return text
}
