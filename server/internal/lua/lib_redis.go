package lua

import (
	"log/slog"
	"math"
	"slices"
	"strings"

	"github.com/bitroll/bitroll/server/internal/double"

	gopher "github.com/yuin/gopher-lua"
)

const (
	replicateToAOF = 1 << iota
	replicateToReplica
	replicateToAll = replicateToAOF | replicateToReplica
)

func redisConstants() fields {
	return fields{
		"REDIS_VERSION": str("8.8.0"), "REDIS_VERSION_NUM": number(0x08_08_00),
		"LOG_DEBUG": number(0), "LOG_VERBOSE": number(1), "LOG_NOTICE": number(2), "LOG_WARNING": number(3),
		"REPL_NONE": number(0), "REPL_AOF": number(replicateToAOF), "REPL_ALL": number(replicateToAll),
		"REPL_REPLICA": number(replicateToReplica), "REPL_SLAVE": number(replicateToReplica),
	}
}

func redisFunctions() functions {
	return functions{
		"call":          redisCall,
		"pcall":         func(m *machine) int { m.runCommand(); return 1 },
		"error_reply":   replyMaker(func(m *machine, text str) value { return m.errorTable(strings.TrimPrefix(cString(string(text)), "-")) }),
		"status_reply":  replyMaker(func(m *machine, text str) value { return m.record("ok", text) }),
		"acl_check_cmd": redisACLCheckCmd,
		"sha1hex":       redisSha1Hex,
		"log":           redisLog,
		"setresp":       redisSetResp,
		"set_repl":      redisSetRepl,
		// These three do the same in Redis, outside its debugger.
		"replicate_commands": func(m *machine) int { return m.results(gopher.LTrue) },
		"breakpoint":         func(m *machine) int { return m.results(gopher.LFalse) },
		"debug":              func(*machine) int { return 0 },
	}
}

// errorTable returns an error reply. A text of one word gets the code ERR.
func (m *machine) errorTable(text string) *table {
	code, message, ok := strings.Cut(text, " ")
	if !ok {
		code, message = "ERR", text
	}
	return m.record("err", m.join(code, " ", strings.Trim(message, "\r\n")))
}

// reject throws an error reply.
func (m *machine) reject(message string) { m.throw(m.errorTable("ERR " + message)) }

func replyMaker(reply func(*machine, str) value) builtin {
	return func(m *machine) int {
		text, ok := m.arg(1).(str)
		if !ok || m.argCount() != 1 {
			return m.results(m.errorTable("ERR wrong number or type of arguments"))
		}
		return m.results(reply(m, text))
	}
}

func redisCall(m *machine) int {
	if failed := m.runCommand(); failed {
		m.throw(m.arg(-1))
	}
	return 1
}

// runCommand sends the arguments to the host, and pushes its reply.
func (m *machine) runCommand() (failed bool) {
	const stepsPerCommand = 8
	m.work(stepsPerCommand)
	start := len(m.scratch)
	if complaint := m.buildRequest(); complaint != "" {
		m.discard(start)
		m.vm.Push(m.errorTable(complaint))
		return true
	}
	reply, stop := m.host.Call(m.request, m.protocol)
	if stop != nil {
		m.halt(stop)
	}
	clear(m.request)
	m.discard(start)
	m.pushReply(reply)
	return reply[0] == '-'
}

// buildRequest copies the arguments, since strings must not change and the host's commands might.
func (m *machine) buildRequest() (complaint string) {
	const maxDoubleLength = 32
	count := m.argCount()
	if count == 0 {
		return "ERR Please specify at least one argument for this redis lib call"
	}
	m.request = m.request[:0]
	for i := range count {
		start := len(m.scratch)
		switch v := m.arg(i + 1).(type) {
		case str:
			m.write(string(v))
		case number:
			m.reserve(maxDoubleLength)
			m.scratch = appendDouble(m.scratch, float64(v))
		default:
			return "ERR Lua redis lib command arguments must be strings or integers"
		}
		m.request = append(m.request, slices.Clip(m.scratch[start:]))
	}
	return ""
}

// appendDouble writes a number for a command's argument, where zero has no sign.
func appendDouble(dst []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return appendFloat(dst, f, 'g', 0)
	case f == 0:
		return append(dst, '0')
	}
	return double.Append(dst, f)
}

// redisACLCheckCmd allows every command that exists, since the only user may run them all.
func redisACLCheckCmd(m *machine) int {
	start := len(m.scratch)
	complaint := m.buildRequest()
	if m.discard(start); complaint != "" {
		m.throw(m.errorTable(complaint))
	}
	m.vm.SetTop(1)
	m.vm.Insert(str("INFO"), 1)
	m.vm.Insert(str("COMMAND"), 1)
	redisCall(m)
	if commands, ok := m.arg(-1).(*table); !ok || gopher.LVIsFalse(commands.item(1)) {
		m.reject("Invalid command passed to redis.acl_check_cmd()")
	}
	return m.results(gopher.LTrue)
}

func redisSha1Hex(m *machine) int {
	if m.argCount() != 1 {
		m.reject("wrong number of arguments")
	}
	text, _ := toString(m.arg(1))
	start := len(m.scratch)
	m.write(text)
	digest := Digest(m.scratch[start:])
	m.discard(start)
	return m.results(m.newString(digest[:]))
}

func redisLog(m *machine) int {
	if m.argCount() < 2 {
		m.reject("redis.log() requires two arguments or more.")
	}
	n, ok := toNumber(m.arg(1))
	if !ok {
		m.reject("First argument must be a number (log level).")
	}
	levels := [...]slog.Level{slog.LevelDebug, slog.LevelDebug, slog.LevelInfo, slog.LevelWarn}
	level := int(truncateInt32(n))
	if level < 0 || level >= len(levels) {
		m.reject("Invalid log level.")
	}
	start := len(m.scratch)
	for i := 2; i <= m.argCount(); i++ {
		if text, ok := toString(m.arg(i)); ok {
			if i > 2 {
				m.write(" ")
			}
			m.write(text)
		}
	}
	m.host.Log(levels[level], m.finish(start).String())
	return 0
}

// onlyInteger returns a function's one argument. What is no number counts as 0.
func (m *machine) onlyInteger(function string) int {
	if m.argCount() != 1 {
		m.reject(function + "() requires one argument.")
	}
	n, _ := toNumber(m.arg(1))
	return int(truncateInt32(n))
}

func redisSetResp(m *machine) int {
	protocol := m.onlyInteger("redis.setresp")
	if protocol != 2 && protocol != 3 {
		m.reject("RESP version must be 2 or 3.")
	}
	m.protocol = protocol
	return 0
}

// redisSetRepl only checks its flags: every write is journaled.
func redisSetRepl(m *machine) int {
	if m.onlyInteger("redis.set_repl")&^replicateToAll != 0 {
		m.reject("Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	}
	return 0
}
