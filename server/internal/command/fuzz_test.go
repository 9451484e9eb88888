package command

import (
	"bytes"
	"strings"
	"testing"
)

// FuzzSession sends lines of words. Each must get a reply, and none may panic or fail the store.
func FuzzSession(f *testing.F) {
	for _, cmd := range documented() {
		var script []byte
		for line := range strings.Lines(cmd.example) {
			if request, ok := strings.CutPrefix(strings.TrimSpace(line), "> "); ok {
				script = append(append(script, bytes.Join(splitLine(request), []byte(" "))...), '\n')
			}
		}
		f.Add(script)
		f.Add([]byte("MULTI\n" + string(script) + string(script) + "EXEC"))
	}
	h := newBoundedHarness(f)
	engine := h.session.call.engine
	f.Fuzz(func(t *testing.T, script []byte) {
		h.t = t
		defer func() { h.t = f }()
		h.session.Close()
		h.session = NewEngine(h.store, engine.options).NewSession(&h.replies)
		h.session.call.engine.bounds = engine.bounds
		h.do("RESET")
		h.do("FLUSHALL")
		for line := range bytes.Lines(script) {
			request := bytes.Split(bytes.Clone(bytes.TrimSuffix(line, []byte("\n"))), []byte(" "))
			start := h.replies.Mark()
			h.session.Execute(request)
			if h.replies.Len() == 0 && !h.session.Closing() {
				t.Errorf("%q got no reply", line)
			}
			h.replies.Rewind(start)
		}
		h.must(h.store.Err())
	})
}
