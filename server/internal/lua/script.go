// Package lua runs scripts as Redis 8.8 does: Lua 5.1, with the libraries redis,
// cjson, cmsgpack, struct and bit.
//
// gopher-lua parses a script, and its virtual machine runs it. The rest is here:
//
//   - The compiler, because gopher-lua's gets some assignments, constructors and
//     closures wrong. This one turns whatever must be metered, or must match
//     Redis, into a call of a Go function: see operations.go.
//   - Tables, because gopher-lua's take 16 bytes for every integer below their
//     largest key, and differ from Redis's in length and order.
//   - The libraries, for Redis's conversions and messages, and so that each stays
//     within the limits in limits.go.
//
// Globals and libraries are read-only. All scripts therefore share one copy, and
// a name such as redis.call is looked up once, by the compiler.
package lua

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"log/slog"
	"strings"

	gopher "github.com/yuin/gopher-lua"

	"github.com/bitroll/bitroll/internal/quoting"
	"github.com/bitroll/bitroll/server/internal/resp"
)

// Script is a compiled script. It never changes.
type Script struct {
	SHA      string // of the source, in lower-case hex
	NoWrites bool   // the shebang has the flag no-writes

	main *gopher.LFunction
}

// Failure is the whole text of an error reply, code included.
type Failure string

func (f Failure) Error() string { return string(f) }

// Host is the server as a running script sees it. A stop that it returns ends the
// script at once: the script cannot catch it, and Run returns it as it is.
type Host interface {
	// Call runs a command and returns its reply in RESP2 or RESP3, valid until the
	// next Call. A command that fails or is refused gives an error reply. Call
	// keeps nothing of request.
	Call(request [][]byte, protocol int) (reply []byte, stop error)
	// Poll is called every few thousand steps, and so never by a short script.
	Poll() (stop error)
	// Log takes what the script gives to redis.log.
	Log(level slog.Level, message string)
}

// Digest returns the SHA-1 that names a script, in lower-case hex.
func Digest(source []byte) (digest [40]byte) {
	sum := sha1.Sum(source)
	hex.Encode(digest[:], sum[:])
	return digest
}

// Compile prepares a script, and keeps nothing of source. Its error is a Failure.
func Compile(source []byte) (*Script, error) {
	digest := Digest(source)
	s := &Script{SHA: string(digest[:])}
	if bytes.HasPrefix(source, []byte("#!")) {
		end := bytes.IndexByte(source, '\n')
		if end < 0 {
			return nil, Failure("ERR Invalid script shebang")
		}
		if err := s.readShebang(bytes.Clone(source[:end])); err != nil {
			return nil, err
		}
		source = source[end:] // with the line break, so that lines keep their numbers
	}

	loadLibrary()
	var err error
	s.main, err = compile(chunk{name: "user_script", source: source, constants: library.globals, inputs: []string{"KEYS", "ARGV"}})
	if err != nil {
		return nil, failure("ERR Error compiling script (new function): %v", err)
	}
	return s, nil
}

// readShebang overwrites line.
func (s *Script) readShebang(line []byte) error {
	var words []string
	for line = bytes.TrimFunc(line, isSpaceRune); len(line) > 0; line = bytes.TrimFunc(line, isSpaceRune) {
		word, rest, err := quoting.CutWord(line, isSpaceRune)
		if err != nil {
			return Failure("ERR Invalid engine in script shebang")
		}
		words, line = append(words, string(word)), rest
	}
	if words[0] != "#!lua" {
		return failure("ERR Unexpected engine in script shebang: %s", words[0])
	}
	for _, option := range words[1:] {
		flags, ok := strings.CutPrefix(option, "flags=")
		if !ok {
			return failure("ERR Unknown lua shebang option: %s", option)
		}
		if flags == "" {
			continue
		}
		for flag := range strings.SplitSeq(flags, ",") {
			switch flag {
			case "no-writes":
				s.NoWrites = true
			case "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys":
			default:
				return failure("ERR Unexpected flag in script shebang: %s", flag)
			}
		}
	}
	return nil
}

func failure(format string, args ...any) Failure {
	return Failure(oneLine(fmt.Sprintf(format, args...)))
}

// Run runs the script and writes its one reply to w. It is safe for concurrent use.
//
// The error is a Failure if the script failed. Any other is a stop, from the host or
// at one of this package's limits. After an error w may hold part of a reply, and so
// it may once it is full.
func (s *Script) Run(host Host, keys, args [][]byte, w *resp.Writer) (err error) {
	m := takeMachine(host)
	defer func() {
		if panicked := recover(); panicked != nil {
			err = s.explain(m, m.caught(panicked))
		}
	}()
	m.fill(&m.keys, keys)
	m.fill(&m.args, args)
	m.results(library.enter, s.main, &m.keys, &m.args)
	m.vm.Call(3, 1)
	m.writeReply(w, m.arg(1))
	m.release()
	return nil
}

// explain words an error that no pcall caught. The failed calls are still on the stack.
func (s *Script) explain(m *machine, thrown value) error {
	if m.stop != nil {
		return m.stop
	}
	message := "ERR unknown error"
	if t, ok := thrown.(*table); !ok {
		message = "ERR " + display(thrown)
	} else if text, ok := toString(t.field("err")); ok {
		message = text
	}
	for call := range m.calls() {
		if call.Source != "" {
			return failure("%s script: %s, on @%s:%d.", cString(message), s.SHA, call.Source, call.CurrentLine)
		}
	}
	return failure("%s", cString(message))
}
