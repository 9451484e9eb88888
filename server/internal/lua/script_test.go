package lua

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/bitroll/bitroll/server/internal/resp"
)

var errStopped = errors.New("stopped by the host")

// A testHost gives every command the same reply.
type testHost struct {
	reply     string
	stop      error // for Call
	pollsLeft int   // until Poll stops the script; 0 for never

	polls int
	seen  []string // commands and log lines
}

func (h *testHost) Call(request [][]byte, protocol int) ([]byte, error) {
	h.seen = append(h.seen, fmt.Sprintf("%d %s", protocol, bytes.Join(request, []byte(" "))))
	return []byte(h.reply), h.stop
}

func (h *testHost) Poll() error {
	if h.polls++; h.polls == h.pollsLeft {
		return errStopped
	}
	return nil
}

func (h *testHost) Log(level slog.Level, message string) {
	h.seen = append(h.seen, level.String()+" "+message)
}

func words(all ...string) (p [][]byte) {
	for _, word := range all {
		p = append(p, []byte(word))
	}
	return p
}

// eval returns a script's reply in RESP3, which may be a Failure, or its stop.
func eval(host Host, source string) (reply string, stop error) {
	var w resp.Writer
	w.SetProtocol(3)
	script, err := Compile([]byte(source))
	if err == nil {
		addBallast(script)
		err = script.Run(host, words("key"), words("one", "2"), &w)
	}
	if failure, ok := errors.AsType[Failure](err); ok {
		return "-" + string(failure) + "\r\n", nil
	}
	var wire strings.Builder
	_, _ = w.WriteTo(&wire)
	return wire.String(), err
}

func expectReply(t *testing.T, host Host, source, want string) {
	t.Helper()
	if got, stop := eval(host, source); got != want || stop != nil {
		t.Errorf("%.300s\n got %.300q, %v\nwant %q", source, got, stop, want)
	}
}

type recordedCase struct{ source, reply string }

func recordedCases(t testing.TB) (cases []recordedCase) {
	file, err := os.ReadFile("../../../testdata/lua-cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(file), "\n")
	for i, line := range lines {
		if quoted, ok := strings.CutPrefix(line, "\t"); ok {
			reply, err := strconv.Unquote(quoted)
			if err != nil {
				t.Fatal(err)
			}
			cases = append(cases, recordedCase{strings.ReplaceAll(lines[i-1], "⏎", "\n"), reply})
		}
	}
	return cases
}

// The cases run on several goroutines at once, for the race detector to watch what they share.
func TestRecordedCases(t *testing.T) {
	cases := recordedCases(t)
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			for _, c := range cases {
				expectReply(t, &testHost{}, c.source, c.reply)
			}
		})
	}
	all.Wait()
}

func TestCompile(t *testing.T) {
	const source = "#!lua 'flags=no-writes'\nreturn 1"
	given := []byte(source)
	script, err := Compile(given)
	if digest := Digest([]byte(source)); err != nil || !script.NoWrites || script.SHA != string(digest[:]) || string(given) != source {
		t.Errorf("got %+v, %v, and the source is now %q", script, err, given)
	}
	for source, want := range map[string]string{
		"\nx = = 1":    "2: syntax error near '='",
		"return 1 +\n": "2: syntax error near '<eof>'",
		"break":        "1: no loop to break",
		"goto out":     "1: Lua 5.1 has no goto and no labels",
		"return " + strings.Repeat("not ", 2000) + "1":         "1: chunk has too many syntax levels",
		"return 1" + strings.Repeat("+1", 100_000):             "1: chunk has too many syntax levels",
		"return " + strings.Repeat("1, ", 300) + "1":           "1: function or expression too complex",
		"return " + strings.Repeat("(", maxTokens):             "1: script exceeds the limit of 16 MB or 250000 tokens",
		"return 1" + strings.Repeat(" ", maxSource):            "1: script exceeds the limit of 16 MB or 250000 tokens",
		"while x do " + strings.Repeat("f() ", 30_000) + "end": "1: control structure too long",
	} {
		expectReply(t, &testHost{}, source, "-ERR Error compiling script (new function): user_script:"+want+"\r\n")
	}
}

func TestHostSeesCommandsAndLogs(t *testing.T) {
	host := &testHost{reply: "*1\r\n*0\r\n"}
	expectReply(t, host, `
		redis.call('SET', KEYS[1], 0.1 + 0.2, 1e15, 2^63, 1e-7, -1/0)
		redis.setresp(3)
		redis.log(redis.LOG_WARNING, 'a', 1.5)
		return redis.acl_check_cmd('get', 'k')`, "#t\r\n")
	want := []string{"2 SET key 0.30000000000000004 1000000000000000 9223372036854776000 1e-7 -inf", "WARN a 1.5", "3 COMMAND INFO get"}
	if !slices.Equal(host.seen, want) || host.polls > 0 {
		t.Errorf("after %d polls, the host saw %q", host.polls, host.seen)
	}
}

func TestRepliesPassThroughAScript(t *testing.T) {
	for _, reply := range []string{
		":-9007199254740992\r\n", "$3\r\na\r\n\r\n", "+OK\r\n", "-WRONGTYPE not so\r\n", "_\r\n", "#f\r\n", ",1.5\r\n", "(123\r\n",
		"=6\r\ntxt:ab\r\n", "*2\r\n:1\r\n*1\r\n-ERR inner\r\n", "%1\r\n$1\r\nk\r\n~1\r\n:5\r\n",
	} {
		expectReply(t, &testHost{reply: reply}, "redis.setresp(3) return redis.pcall('X')", reply)
	}
	const failing = "\nredis.call('X')"
	expectReply(t, &testHost{reply: "-WRONGTYPE not so\r\n"}, failing,
		fmt.Sprintf("-WRONGTYPE not so script: %s, on @user_script:2.\r\n", Digest([]byte(failing))))
	expectReply(t, &testHost{reply: "*2\r\n$-1\r\n*-1\r\n"}, "return cjson.encode(redis.call('X'))", "$13\r\n[false,false]\r\n")
}

func TestARunLeavesNothingBehind(t *testing.T) {
	const source = `
		local before = cjson.encode({1 / 3, KEYS, ARGV, getmetatable(KEYS) or 0, true})
		local drawn = math.random()
		cjson.encode_number_precision(2)
		redis.setresp(3)
		KEYS[2], _G.ARGV.x = 'left', 'behind'
		setmetatable(KEYS, {})
		math.randomseed(1)
		local repeated = drawn == math.random()
		math.randomseed(1)
		return repeated or before`
	const want = `[0.33333333333333,["key"],["one","2"],0,true]`
	for range 3 {
		expectReply(t, &testHost{}, source, fmt.Sprintf("$%d\r\n%s\r\n", len(want), want))
		expectReply(t, &testHost{}, "return true", ":1\r\n")
	}
}

func FuzzRun(f *testing.F) {
	for _, c := range recordedCases(f) {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		reply, stop := eval(&testHost{reply: ":1\r\n", pollsLeft: 5}, source)
		_, isLimit := errors.AsType[limit](stop)
		if stop != nil && !isLimit && !errors.Is(stop, errStopped) || strings.Contains(reply, "internal error") {
			t.Errorf("got %q, %v", reply, stop)
		}
	})
}

// A benchHost answers GETBIT with 1 until the offset is a multiple of 12, and all else with 0.
type benchHost struct {
	testHost
	zero, one []byte
}

func (h *benchHost) Call(request [][]byte, _ int) ([]byte, error) {
	if string(request[0]) == "GETBIT" {
		if offset, _ := resp.ParseInt(request[2]); offset%12 != 0 {
			return h.one, nil
		}
	}
	return h.zero, nil
}

func BenchmarkRun(b *testing.B) {
	for _, c := range []struct{ name, source string }{
		{"empty", "return 1"},
		{"one call", "return redis.call('SETBIT', KEYS[1], ARGV[1], 1)"},
		{"streak of 14 calls", `
			local day = tonumber(ARGV[1])
			if redis.call('SETBIT', KEYS[1], day, 1) == 1 then return {0, 0} end
			local streak = 1
			for offset = day - 1, 0, -1 do
				if redis.call('GETBIT', KEYS[1], offset) == 0 then break end
				streak = streak + 1
			end
			return {streak, redis.call('INCRBY', KEYS[2], math.min(streak, 7) * 10)}`},
		{"loop of 1000", "local sum = 0 for i = 1, 1000 do sum = sum + i end return sum"},
		{"failure", "error('no')"},
	} {
		b.Run(c.name, func(b *testing.B) {
			script, err := Compile([]byte(c.source))
			if err != nil {
				b.Fatal(err)
			}
			host := &benchHost{zero: []byte(":0\r\n"), one: []byte(":1\r\n")}
			keys, args := words("days:1007", "points:1007"), words("24")
			var w resp.Writer
			b.ReportAllocs()
			for b.Loop() {
				_ = script.Run(host, keys, args, &w)
				w.Rewind(resp.Mark{})
			}
		})
	}
}
