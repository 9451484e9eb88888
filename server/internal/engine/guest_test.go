package engine_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

// largeValues makes one of each type that lies in no record.
func largeValues(h *commandtest.Harness) {
	h.Expect(`EVAL "for i = 1, 1000 do redis.call('HSET', 'hash', i, i) redis.call('ZADD', 'zset', i, i) redis.call('RPUSH', 'list', i) `+
		`redis.call('SADD', 'set', i) redis.call('SETBIT', 'bits', i * 1000, 1) redis.call('CHECKIN.SIGN', 'board', i) end" 0`, "(nil)")
}

const (
	changeAll = `redis.call('HINCRBY', 'hash', 7, 1) redis.call('ZINCRBY', 'zset', 1, 7) redis.call('LPOP', 'list') redis.call('SPOP', 'set') ` +
		`redis.call('BITFIELD', 'bits', 'INCRBY', 'u8', 0, 1) redis.call('CHECKIN.SIGN', 'board', 'u' .. redis.call('INCR', 'n')) redis.call('PUBLISH', 'news', 'x') `
	allKeys = " 7 hash zset list set bits board n"
)

// expectChanges checks how often changeAll has taken effect.
func expectChanges(h *commandtest.Harness, times int) {
	h.T.Helper()
	h.Expect(`EVAL_RO "local r = redis.call return table.concat({r('HGET', 'hash', 7), r('ZSCORE', 'zset', 7), r('LLEN', 'list'), r('SCARD', 'set'), `+
		`r('BITFIELD_RO', 'bits', 'GET', 'u8', 0)[1], r('CHECKIN.ACTIVE', 'board', 'today'), r('GET', 'n') or 0}, ' ')" 0`,
		fmt.Sprintf(`"%d %d %d %d %d %d %d"`, 7+times, 7+times, 1000-times, 1000-times, times, 1000+times, times))
}

// subscribe returns a function that counts the messages so far.
func subscribe(h *commandtest.Harness) (messages func() int) {
	other, count := h.Another(), 0
	other.Send(commandtest.SplitLine("SUBSCRIBE news"))
	return func() int {
		count += strings.Count(string(other.Send(commandtest.SplitLine("PING"))), "message")
		return count
	}
}

func TestScriptThatRunsAgainTakesEffectOnce(t *testing.T) {
	commandtest.UnderEachBudget(t, func(h *commandtest.Harness) {
		largeValues(h)
		messages := subscribe(h)
		for i, undeclared := range []string{"", "redis.call('GET', 'other')", "pcall(redis.call, 'KEYS', '*')", "redis.call('SELECT', 1) redis.call('INCR', 'n')"} {
			h.Expect(`EVAL "`+changeAll+undeclared+`"`+allKeys, "(nil)")
			expectChanges(h, i+1)
		}
		h.Play(`
			> MULTI
			OK
			> INCR before
			QUEUED
			> EVAL "` + changeAll + `redis.call('INCR', 'before')"` + allKeys + `
			QUEUED
			> INCR before
			QUEUED
			> EXEC
			1) (integer) 1
			2) (nil)
			3) (integer) 3`)
		if messages() != 5 {
			h.T.Errorf("%d messages of 5 scripts", messages())
		}
		h.Crash()
		expectChanges(h, 5)
	})
}

func TestStoppedScriptIsUndone(t *testing.T) {
	h := commandtest.New(t)
	largeValues(h)
	messages := subscribe(h)
	h.Engine.LimitGrowth(4 << 20)
	for ending, want := range map[string]string{
		"while true do pcall(function() while true do end end) end":               string(engine.ErrScriptTime),
		"while true do redis.pcall('RPUSH', 'list', string.rep('x', 100000)) end": string(engine.ErrScriptGrowth),
		"for i = 1, math.huge do redis.call('EXISTS', i) end":                     string(engine.ErrScriptGrowth),
		"local function f() return 1 + f() end pcall(f)":                          "ERR script exceeded the stack limit of 20000 calls or 250000 values",
		"redis.call('FLUSHALL') pcall(string.rep, 'x', 2^30)":                     "ERR script exceeded the memory limit of 256 MB",
	} {
		if h.Engine.LimitScriptTime(time.Hour); want == string(engine.ErrScriptTime) {
			h.Engine.LimitScriptTime(time.Millisecond)
		}
		script := `EVAL "` + changeAll + ending + `"` + allKeys
		h.Expect(script, "(error) "+want)
		for _, line := range []string{"MULTI", "ZADD zset 0 before", script, "ZREM zset before"} {
			h.Do(line)
		}
		h.Expect("EXEC", commandtest.Numbered("(integer) 1", "(error) "+want, "(integer) 1"))
		h.Engine.LimitScriptTime(time.Hour)
		expectChanges(h, 0)
	}
	if messages() != 0 {
		t.Errorf("%d messages of scripts that were undone", messages())
	}
	h.Crash()
	expectChanges(h, 0)
}

func TestFailedScriptKeepsItsWrites(t *testing.T) {
	h := commandtest.New(t)
	largeValues(h)
	messages := subscribe(h)
	if got := h.Do(`EVAL "` + changeAll + `redis.call('INCR', 'hash')"` + allKeys); !strings.HasPrefix(got, "(error) WRONGTYPE") || messages() != 1 {
		t.Errorf("the reply is %s, with %d messages", got, messages())
	}
	h.Crash()
	expectChanges(h, 1)
}

func TestScriptsOnOtherKeysRunBesideOneThatIsKilled(t *testing.T) {
	h := commandtest.New(t)
	h.Engine.LimitScriptTime(time.Hour)
	h.Expect("SET spinning 0", "OK")
	looping, ended := h.Another(), make(chan string)
	go func() { ended <- looping.Do(`EVAL "redis.call('INCR', KEYS[1]) while true do end" 1 spinning`) }()
	for n := 1; ; n++ {
		h.Expect(`EVAL "return redis.call('INCR', KEYS[1])" 1 other`, commandtest.Integer(n))
		if h.Do("SCRIPT KILL") == "OK" {
			break
		}
		time.Sleep(time.Millisecond)
	}
	if got := <-ended; got != "(error) "+string(engine.ErrScriptKilled) {
		t.Errorf("the script ended with %s", got)
	}
	h.Expect("GET spinning", `"0"`)
}

func TestScriptScansWhatItHasOpened(t *testing.T) {
	h := commandtest.New(t)
	h.Expect(`EVAL "for i = 1, 3000 do redis.call('SET', i, i) end local cursor, met = '0', 0 repeat local page = redis.call('SCAN', cursor) `+
		`for _, key in ipairs(page[2]) do met = met + 1 if key % 3 > 0 then redis.call('DEL', key) end end cursor = page[1] until cursor == '0' `+
		`return met" 0`, "(integer) 3000")
	h.Crash()
	h.Expect("DBSIZE", "(integer) 1000")
}

func TestMessageWaitsForTheWritesBeforeIt(t *testing.T) {
	h := commandtest.New(t)
	subscriber := h.Another()
	subscriber.Send(commandtest.SplitLine("SUBSCRIBE news"))
	h.Session.Execute(commandtest.SplitLine("SET k 1"))
	h.Session.Execute(commandtest.SplitLine("PUBLISH news k"))
	// The store writes its journal once a second by itself, so only the writer can tell.
	if subscriber.Session.AppendPushes(); subscriber.Session.Durable() && !h.Session.Durable() {
		t.Error("the message could leave before the write is durable")
	}
}

func TestEvaluatedScriptsMakeRoomForEachOther(t *testing.T) {
	h := commandtest.New(t)
	loaded := h.Do(`SCRIPT LOAD "return 'loaded'"`)
	h.Expect(`EVAL "return 1" 0`, "(integer) 1")
	for n := 2; n < 600; n++ {
		h.Expect(fmt.Sprintf(`EVAL "return %d" 0`, n), commandtest.Integer(n))
	}
	h.Expect("SCRIPT EXISTS e0e1f9fabfc9d4800c877a703b823ac0578ff8db "+loaded, commandtest.Numbered("(integer) 0", "(integer) 1"))
}

func TestIdleTime(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("SET k 1", "OK")
	h.Advance(time.Minute)
	for h.Do("OBJECT IDLETIME k") != "(integer) 60" { // The store reads the clock ten times a second.
		time.Sleep(time.Millisecond)
	}
	for _, line := range []string{"TYPE k", "TTL k", "CLIENT NO-TOUCH ON", "GET k", "CLIENT NO-TOUCH OFF"} {
		h.Do(line)
		h.Expect("OBJECT IDLETIME k", "(integer) 60")
	}
	h.Do("GET k")
	h.Expect("OBJECT IDLETIME k", "(integer) 0")
}

func TestTransactionThatChangesItsSessionRunsOnce(t *testing.T) {
	h := commandtest.New(t)
	for _, line := range []string{"MULTI", "EVALSHA " + h.Do(`SCRIPT LOAD "return 7"`) + " 0", "SCRIPT FLUSH", `EVAL "return redis.call('INCR', 'n')" 0`} {
		h.Do(line)
	}
	h.Expect("EXEC", commandtest.Numbered("(integer) 7", "OK", "(integer) 1"))
}

func TestScriptOfTheManual(t *testing.T) {
	h := commandtest.New(t)
	page, err := os.ReadFile("../../../docs/scripts.md")
	h.Must(err)
	_, source, _ := strings.Cut(string(page), "```lua")
	source, _, _ = strings.Cut(source, "```")
	reward := "EVAL " + commandtest.Quote([]byte(source)) + " 2 daily points 1234"
	h.Expect(reward, "(integer) 1")
	h.Advance(24 * time.Hour)
	h.Expect(reward, "(integer) 2")
	h.Expect(reward, "(integer) 2")
	h.Expect("ZSCORE points 1234", `"30"`)
}
