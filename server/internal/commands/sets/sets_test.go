package sets_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/commands/internal/encoding"
	"github.com/bitroll/bitroll/server/internal/commands/internal/scan"
	"github.com/bitroll/bitroll/server/internal/commands/sets"
	"github.com/bitroll/bitroll/server/internal/engine"
)

func TestSetChecksComeInRedisOrder(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("SET text x", "OK")
	h.Expect("SADD s 1 2 3", "(integer) 3")
	for want, lines := range map[engine.Error][]string{
		engine.ErrWrongType: {
			"SADD text a", "SREM text a", "SCARD text", "SISMEMBER text a", "SMISMEMBER text a", "SMEMBERS text",
			"SPOP text", "SPOP text 0", "SRANDMEMBER text", "SRANDMEMBER text 0", "SMOVE text s 1", "SMOVE s text 9",
			"SSCAN text 0 nonsense", "SINTER none text", "SDIFF none text", "SUNIONSTORE s none text",
			"SINTERCARD 2 none text", "GET s", "SETBIT s 0 1",
		},
		engine.ErrSyntax:        {"SPOP s 1 2", "SRANDMEMBER s 1 2", "SSCAN s 0 TYPE set", "SINTERCARD 1 s LIMIT", "SINTERCARD 1 text a b"},
		sets.ErrPopCount:        {"SPOP text x", "SPOP s -1"},
		engine.ErrNotInteger:    {"SRANDMEMBER text x"},
		sets.ErrRandomCount:     {"SRANDMEMBER none -9223372036854775808"},
		sets.ErrRepeats:         {"SRANDMEMBER s -9223372036854775807", "SRANDMEMBER s -100000000"},
		scan.ErrCursor:          {"SSCAN none x"},
		sets.ErrNoSets:          {"SINTERCARD 0 s", "SINTERCARD x s"},
		sets.ErrMissingSets:     {"SINTERCARD 2 s", "SINTERCARD 9223372036854775807 s"},
		engine.ErrNegativeLimit: {"SINTERCARD 1 s LIMIT -1", "SINTERCARD 1 s LIMIT x"},
	} {
		for _, line := range lines {
			h.Expect(line, "(error) "+string(want))
		}
	}
	h.Play(`
		> SMOVE none text 1
		(integer) 0
		> SSCAN none 5 COUNT 0
		1) "0"
		2) (empty array)
		> SINTERCARD 2 s s LIMIT 2
		(integer) 2
		> SCARD s
		(integer) 3`)
}

func TestSetKeysComeAndGo(t *testing.T) {
	h := commandtest.New(t)
	h.Play(`
		> SADD a x
		(integer) 1
		> EXPIRE a 100
		(integer) 1
		> SMOVE a a x
		(integer) 1
		> SADD a ""
		(integer) 1
		> TTL a
		(integer) 100
		> SUNIONSTORE a a
		(integer) 2
		> SET text x EX 100
		OK
		> SINTERSTORE text a
		(integer) 2
		> SREM a ""
		(integer) 1
		> SMOVE a b x
		(integer) 1
		> SUNIONSTORE c b
		(integer) 1
		> SDIFFSTORE c c b
		(integer) 0
		> SPOP b 5
		1) "x"`)
	h.Crash()
	h.Play(`
		> EXISTS a b c
		(integer) 0
		> TYPE text
		set
		> TTL text
		(integer) -1
		> SMISMEMBER text x ""
		1) (integer) 1
		2) (integer) 1`)
}

func TestPoppedMembersStayGoneAfterCrash(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("SADD s a b c d e f g h i j k l m n o p", "(integer) 16")
	popped := h.Do("SPOP s") + h.Do("SPOP s 7")
	h.Crash()
	for member := 'a'; member <= 'p'; member++ {
		want := "(integer) 1"
		if strings.ContainsRune(popped, member) {
			want = "(integer) 0"
		}
		h.Expect("SISMEMBER s "+string(member), want)
	}
	h.Expect("SCARD s", "(integer) 8")
}

func TestSmallIntegerSetsComeInOrder(t *testing.T) {
	h := commandtest.New(t)
	var want strings.Builder
	for n := range encoding.MaxIntegerSet {
		member := fmt.Sprint((n - 200) * 37)
		h.Expect("SADD s "+member, "(integer) 1")
		fmt.Fprintf(&want, "$%d\r\n%s\r\n", len(member), member)
	}
	h.Replies.SetProtocol(3)
	for line, header := range map[string]string{
		"SMEMBERS s":        "~512\r\n",
		"SINTER s s":        "~512\r\n",
		"SRANDMEMBER s 600": "*512\r\n",
		"SSCAN s 0 COUNT 1": "*2\r\n$1\r\n0\r\n*512\r\n",
	} {
		if got := string(h.Send(commandtest.SplitLine(line))); got != header+want.String() {
			t.Errorf("%s = %.80q", line, got)
		}
	}
}

func TestSetLookupsDoNotAllocate(t *testing.T) {
	h := commandtest.New(t)
	h.Expect("SADD s a b c 1 2", "(integer) 5")
	for _, line := range []string{"SISMEMBER s a", "SCARD s", "SADD s a", "SMEMBERS s", "SRANDMEMBER s 2", "SSCAN s 0", "SINTERCARD 2 s s", "SUNION s s"} {
		request, start := commandtest.SplitLine(line), h.Replies.Mark()
		if n := testing.AllocsPerRun(100, func() { h.Session.Execute(request); h.Replies.Rewind(start) }); n > 0 {
			t.Errorf("%s allocates %v times", line, n)
		}
	}
}
