package checkins_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands"
	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
)

func TestCheckinConcurrentMakeupsKeepTheQuota(t *testing.T) {
	h := commandtest.New(t)
	given(h, "CHECKIN.CONFIG b MAKEUP 60 3")
	e := engine.New(h.Store, commands.All(), engine.Options{Zone: time.UTC})
	var group sync.WaitGroup
	var fresh, repeated, refused atomic.Int32
	for i := range 100 {
		group.Go(func() {
			var replies resp.Writer
			var wire strings.Builder
			session := e.NewSession(&replies)
			defer session.Close()
			session.Execute(commandtest.SplitLine(fmt.Sprint("CHECKIN.MAKEUP b u 2024-09-", 1+i%25)))
			if err := session.Sync(); err != nil {
				t.Error(err)
			}
			_, _ = replies.WriteTo(&wire)
			switch got := wire.String(); {
			case strings.Contains(got, "new\r\n:1\r\n"):
				fresh.Add(1)
			case strings.Contains(got, "new\r\n:0\r\n"):
				repeated.Add(1)
			case strings.HasPrefix(got, "-QUOTA "):
				refused.Add(1)
			}
		})
	}
	group.Wait()
	if fresh.Load() != 3 || repeated.Load() != 9 || refused.Load() != 88 {
		t.Errorf("%d new, %d repeated and %d refused, want 3, 9 and 88", fresh.Load(), repeated.Load(), refused.Load())
	}
	h.Crash()
	h.Expect("CHECKIN.COUNT b u", commandtest.Integer(3))
}

// checkinWrites returns each write, with the key that it changes on a small board.
func checkinWrites() [][2]string {
	return [][2]string{
		{"SIGN b 3", "b"}, {"MAKEUP b 1 yesterday", "b"}, {"EXCUSE b 2 week", "b"}, {"CONFIG b WEEKEND sun", "b"},
		{"HOLIDAY b 2024-10-02 REST", "b"}, {"STORE segment b today", "segment"}, {"UNSIGN b 1", "b"},
		{"TRIM b 2024-10-02", "b"}, {"FORGET b 2", "b"}, {"LOAD b 2 2024-09-01 MADEUP 2024-09-02", "b"},
	}
}

func checkinReads() []string {
	return []string{
		"COUNT b 1", "STREAK b 1", "LONGEST b 1", "CALENDAR b 2", "STATS b 1", "CONFIG b", "ACTIVE b week",
		"USERS b 0 week", "DAILY b week", "RETENTION b week OFFSETS 1 5", "TOP b STREAK 5", "TOP b TOTAL 5", "RECORDS b 0",
	}
}

func TestCheckinAnswersTheSameInsideMulti(t *testing.T) {
	plain, queued := newSmallBoard(t), newSmallBoard(t)
	var want []string
	given(queued, "MULTI")
	for _, write := range checkinWrites() {
		for _, line := range append([]string{write[0]}, checkinReads()...) {
			want = append(want, plain.Do("CHECKIN."+line))
			queued.Expect("CHECKIN."+line, "QUEUED")
		}
	}
	if all := commandtest.Numbered(want...); strings.Contains(all, "(error)") {
		t.Fatal(all)
	}
	queued.Expect("EXEC", commandtest.Numbered(want...))
	queued.Crash()
	for _, line := range checkinReads() {
		queued.Expect("CHECKIN."+line, plain.Do("CHECKIN."+line))
	}
	queued.Expect("GET segment", `"p"`) // users 1, 2 and 3
}

func TestCheckinTripsWatchOnlyOnChange(t *testing.T) {
	for _, write := range checkinWrites() {
		t.Run(write[0], func(t *testing.T) {
			t.Parallel()
			h := newSmallBoard(t)
			given(h, "WATCH "+write[1], "CHECKIN."+write[0], "MULTI")
			h.Expect("EXEC", "(nil)")
			expectUntouched(h, "b", func() {
				for _, line := range append(checkinReads(), write[0]) {
					given(h, "CHECKIN."+line)
				}
			})
		})
	}
}

func TestCheckinWithoutChangeCreatesNoBoard(t *testing.T) {
	h := commandtest.New(t)
	for _, line := range append(checkinReads(), "FORGET b 1", "TRIM b today", "HOLIDAY b week DEFAULT",
		"CONFIG b MAKEUP 30 31", "STORE segment b all") {
		given(h, "CHECKIN."+line)
		h.Expect("DBSIZE", commandtest.Integer(0))
	}
}

func TestCheckinCommandsAreInCommandDocs(t *testing.T) {
	h := commandtest.New(t)
	for name := range strings.FieldsSeq("sign unsign count streak longest calendar makeup excuse stats forget " +
		"config holiday trim active users store daily retention top load records") {
		docs := h.Do("COMMAND DOCS checkin." + name)
		for _, part := range []string{"checkin." + name, "summary", "arguments", "board"} {
			if !strings.Contains(docs, `"`+part+`"`) {
				t.Errorf("COMMAND DOCS checkin.%s lacks %q:\n%s", name, part, docs)
			}
		}
	}
	h.Expect("COMMAND GETKEYS CHECKIN.STORE segment b today", commandtest.Numbered(`"segment"`, `"b"`))
}
