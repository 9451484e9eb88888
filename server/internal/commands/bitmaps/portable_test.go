package bitmaps_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/bitroll/bitroll/server/internal/commands/bitmaps"
	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
	"github.com/bitroll/bitroll/server/internal/engine"
)

func TestImportReplacesOrMerges(t *testing.T) {
	const empty = `":0\x00\x00\x00\x00\x00\x00"`
	h := commandtest.New(t)
	h.Do("SETBIT near 5 1")
	h.Do("SETBIT far 4294967296 1")
	h.Do("SADD members x")
	near, far := h.Do("BITMAP.EXPORT near"), h.Do("BITMAP.EXPORT far 64")
	for _, key := range []string{"replaced", "merged"} {
		h.Do("SETBIT " + key + " 7999 1")
		h.Do("EXPIRE " + key + " 60")
	}
	h.Expect("BITMAP.IMPORT replaced "+near, commandtest.Integer(1))
	h.Expect("BITMAP.IMPORT merged "+near+" merge 32", commandtest.Integer(2))
	h.Expect("BITMAP.IMPORT new "+far+" 64 MERGE", commandtest.Integer(1))
	h.Expect("BITMAP.IMPORT empty "+empty, commandtest.Integer(0))
	for line, want := range map[string]engine.Error{
		"BITMAP.IMPORT merged " + far:              bitmaps.ErrLooksLike64,
		"BITMAP.IMPORT merged " + near + " 64":     bitmaps.ErrLooksLike32,
		"BITMAP.IMPORT merged " + near + " 32 64":  engine.ErrSyntax,
		"BITMAP.IMPORT merged :0":                  "ERR the payload is not a valid Roaring bitmap: it is cut short",
		"BITMAP.IMPORT members " + near + " MERGE": engine.ErrWrongType,
		"BITMAP.EXPORT members":                    engine.ErrWrongType,
		"BITMAP.EXPORT far":                        bitmaps.ErrExportNeeds64,
		"BITMAP.EXPORT near MERGE":                 engine.ErrSyntax,
	} {
		h.Expect(line, "(error) "+string(want))
	}
	for _, reopen := range []func(){func() {}, h.Crash, h.Restart} {
		reopen()
		h.Expect("GET replaced", `"\x04"`)
		h.Expect("TTL replaced", commandtest.Integer(-1))
		h.Expect("BITCOUNT merged", commandtest.Integer(2))
		h.Expect("STRLEN merged", commandtest.Integer(1000))
		h.Expect("TTL merged", commandtest.Integer(60))
		h.Expect("BITMAP.EXPORT new 64", far)
		h.Expect("GET empty", `""`)
		h.Expect("BITMAP.EXPORT empty", empty)
		h.Expect("BITMAP.EXPORT missing", "(nil)")
	}
}

func TestImportOfTheSpecificationsFiles(t *testing.T) {
	dir := os.Getenv("BITROLL_DATA")
	if dir == "" {
		t.Skip("BITROLL_DATA is not set")
	}
	type steps struct{ first, end, step uint64 }
	narrow := []steps{{0, 100_000, 1000}, {300_000, 600_000, 3}, {700_000, 800_000, 1}}
	for _, file := range []struct {
		name, format string
		contents     []steps
	}{
		{"bitmapwithruns.bin", "32", narrow},
		{"bitmapwithoutruns.bin", "32", narrow},
		{"bitmap64.bin", "64", []steps{{0, 65536, 2}, {1 << 32, 1<<32 + 1_000_000, 1}, {1 << 48, 1<<48 + 1, 1}}},
	} {
		h, want, got := commandtest.New(t), roaring64.New(), roaring64.New()
		for _, s := range file.contents {
			for offset := s.first; offset < s.end; offset += s.step {
				want.Add(offset)
			}
		}
		payload, err := os.ReadFile(filepath.Join(dir, file.name))
		h.Must(err)
		h.Expect(fmt.Sprintf(`BITMAP.IMPORT k "%s" %s`, hexEscaped(payload), file.format), commandtest.Integer(int(want.GetCardinality())))
		h.Crash()
		_, payload, _ = bytes.Cut(h.Send(commandtest.SplitLine("BITMAP.EXPORT k 64")), []byte("\r\n"))
		if h.Must(got.UnmarshalBinary(payload)); !got.Equals(want) {
			t.Errorf("%s has other contents", file.name)
		}
	}
}

func hexEscaped(p []byte) (escaped []byte) {
	for _, b := range p {
		escaped = fmt.Appendf(escaped, `\x%02x`, b)
	}
	return escaped
}
