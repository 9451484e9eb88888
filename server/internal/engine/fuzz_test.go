package engine_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands"
	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

// FuzzSession sends lines of words. Each must get a reply, and none may panic or fail the store.
func FuzzSession(f *testing.F) {
	for _, cmd := range commandtest.Documented() {
		var script []byte
		for line := range strings.Lines(cmd.Example) {
			if request, ok := strings.CutPrefix(strings.TrimSpace(line), "> "); ok {
				script = append(append(script, bytes.Join(commandtest.SplitLine(request), []byte(" "))...), '\n')
			}
		}
		f.Add(script)
		f.Add([]byte("MULTI\n" + string(script) + string(script) + "EXEC"))
	}
	h := newBoundedHarness(f)
	f.Fuzz(func(t *testing.T, script []byte) {
		h.T = t
		defer func() { h.T = f }()
		h.Session.Close()
		h.Engine = engine.New(h.Store, commands.All(), engine.Options{Zone: time.UTC, Now: h.Now, Shutdown: func() {}})
		h.Engine.LimitReplies(testBound)
		h.Engine.LimitGrowth(testBound)
		h.Session = h.Engine.NewSession(&h.Replies)
		h.Do("RESET")
		h.Do("FLUSHALL")
		for line := range bytes.Lines(script) {
			request := bytes.Split(bytes.Clone(bytes.TrimSuffix(line, []byte("\n"))), []byte(" "))
			start := h.Replies.Mark()
			h.Session.Execute(request)
			if h.Replies.Len() == 0 && !h.Session.Closing() {
				t.Errorf("%q got no reply", line)
			}
			h.Replies.Rewind(start)
		}
		h.Must(h.Store.Err())
	})
}
