package command

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bitroll/bitroll/server/internal/resp"
)

func TestStalledSnapshotIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHarness(t)
		other := h.session.call.engine.NewSession(new(resp.Writer))
		expect := func(s *Session, line, want string) {
			t.Helper()
			var wire strings.Builder
			s.Execute(splitLine(line))
			_, _ = s.call.reply.WriteTo(&wire)
			if !strings.HasPrefix(wire.String(), want) {
				t.Fatalf("%s: %q, want %q", line, &wire, want)
			}
		}
		expectNoCopy := func() {
			t.Helper()
			if _, err := os.Stat(filepath.Join(h.dir, "bitroll.tmp")); err == nil {
				t.Fatal("the temporary copy is still there")
			}
		}
		expect(h.session, "SNAPSHOT TAKE", ":")
		expect(h.session, "SNAPSHOT READ 0", "-ERR count")
		expect(other, "SNAPSHOT READ 1", "-ERR this connection has no snapshot")
		for range 2 {
			time.Sleep(snapshotPatience - time.Second)
			expect(h.session, "SNAPSHOT READ 1", "$1")
			expect(other, "SNAPSHOT TAKE", "-ERR another backup")
			expect(other, "SET k v", "+OK")
			expect(other, "SAVE", "+OK")
		}
		time.Sleep(snapshotPatience + time.Second)
		expectNoCopy()
		expect(h.session, "SNAPSHOT READ 1", "-ERR this connection has no snapshot")

		expect(other, "SNAPSHOT TAKE", ":")
		other.Close()
		expectNoCopy()

		expect(h.session, "SNAPSHOT TAKE", ":")
		expect(h.session, "SNAPSHOT READ 9223372036854775807", "$")
		expectNoCopy()
		expect(h.session, "MULTI", "+OK")
		expect(h.session, "SNAPSHOT TAKE", "-"+string(errNoMulti))
	})
}
