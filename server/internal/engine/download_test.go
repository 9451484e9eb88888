package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
)

func TestStalledSnapshotIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := commandtest.New(t)
		other := h.Engine.NewSession(new(resp.Writer))
		expect := func(s *engine.Session, line, want string) {
			t.Helper()
			var wire strings.Builder
			s.Execute(commandtest.SplitLine(line))
			_, _ = s.ReplyWriter().WriteTo(&wire)
			if !strings.HasPrefix(wire.String(), want) {
				t.Fatalf("%s: %q, want %q", line, &wire, want)
			}
		}
		expectNoCopy := func() {
			t.Helper()
			if _, err := os.Stat(filepath.Join(h.Dir, "bitroll.tmp")); err == nil {
				t.Fatal("the temporary copy is still there")
			}
		}
		expect(h.Session, "SNAPSHOT TAKE", ":")
		expect(h.Session, "SNAPSHOT READ 0", "-ERR count")
		expect(other, "SNAPSHOT READ 1", "-ERR this connection has no snapshot")
		for range 2 {
			time.Sleep(engine.SnapshotPatience - time.Second)
			expect(h.Session, "SNAPSHOT READ 1", "$1")
			expect(other, "SNAPSHOT TAKE", "-ERR another backup")
			expect(other, "SET k v", "+OK")
			expect(other, "SAVE", "+OK")
		}
		time.Sleep(engine.SnapshotPatience + time.Second)
		expectNoCopy()
		expect(h.Session, "SNAPSHOT READ 1", "-ERR this connection has no snapshot")

		expect(other, "SNAPSHOT TAKE", ":")
		other.Close()
		expectNoCopy()

		expect(h.Session, "SNAPSHOT TAKE", ":")
		expect(h.Session, "SNAPSHOT READ 9223372036854775807", "$")
		expectNoCopy()
		expect(h.Session, "MULTI", "+OK")
		expect(h.Session, "SNAPSHOT TAKE", "-"+string(engine.ErrNoMulti))
	})
}
