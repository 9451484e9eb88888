package command

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

func TestImportReplacesOrMerges(t *testing.T) {
	const empty = `":0\x00\x00\x00\x00\x00\x00"`
	h := newHarness(t)
	h.do("SETBIT near 5 1")
	h.do("SETBIT far 4294967296 1")
	h.do("SADD members x")
	near, far := h.do("BITMAP.EXPORT near"), h.do("BITMAP.EXPORT far 64")
	for _, key := range []string{"replaced", "merged"} {
		h.do("SETBIT " + key + " 7999 1")
		h.do("EXPIRE " + key + " 60")
	}
	h.expect("BITMAP.IMPORT replaced "+near, integer(1))
	h.expect("BITMAP.IMPORT merged "+near+" merge 32", integer(2))
	h.expect("BITMAP.IMPORT new "+far+" 64 MERGE", integer(1))
	h.expect("BITMAP.IMPORT empty "+empty, integer(0))
	for line, want := range map[string]replyError{
		"BITMAP.IMPORT merged " + far:              errLooksLike64,
		"BITMAP.IMPORT merged " + near + " 64":     errLooksLike32,
		"BITMAP.IMPORT merged " + near + " 32 64":  errSyntax,
		"BITMAP.IMPORT merged :0":                  "ERR the payload is not a valid Roaring bitmap: it is cut short",
		"BITMAP.IMPORT members " + near + " MERGE": errWrongType,
		"BITMAP.EXPORT members":                    errWrongType,
		"BITMAP.EXPORT far":                        errExportNeeds64,
		"BITMAP.EXPORT near MERGE":                 errSyntax,
	} {
		h.expect(line, "(error) "+string(want))
	}
	for _, reopen := range []func(){func() {}, h.crash, h.restart} {
		reopen()
		h.expect("GET replaced", `"\x04"`)
		h.expect("TTL replaced", integer(-1))
		h.expect("BITCOUNT merged", integer(2))
		h.expect("STRLEN merged", integer(1000))
		h.expect("TTL merged", integer(60))
		h.expect("BITMAP.EXPORT new 64", far)
		h.expect("GET empty", `""`)
		h.expect("BITMAP.EXPORT empty", empty)
		h.expect("BITMAP.EXPORT missing", "(nil)")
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
		h, want, got := newHarness(t), roaring64.New(), roaring64.New()
		for _, s := range file.contents {
			for offset := s.first; offset < s.end; offset += s.step {
				want.Add(offset)
			}
		}
		payload, err := os.ReadFile(filepath.Join(dir, file.name))
		h.must(err)
		h.expect(fmt.Sprintf(`BITMAP.IMPORT k "%s" %s`, hexEscaped(payload), file.format), integer(int(want.GetCardinality())))
		h.crash()
		_, payload, _ = bytes.Cut(h.send(splitLine("BITMAP.EXPORT k 64")), []byte("\r\n"))
		if h.must(got.UnmarshalBinary(payload)); !got.Equals(want) {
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
