//go:build compat

package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestExportLoadsIntoRedis(t *testing.T) {
	ours, theirs := startBinary(t), startRedis(t)
	from, to := dial(t, ours, resp2), dial(t, theirs, resp2)
	members, scattered := request{"SADD", "crowd"}, request{"BITMAP.ADD", "scattered"}
	for i := range 5000 {
		members, scattered = append(members, fmt.Sprint("user", i)), append(scattered, fmt.Sprint(i*i))
	}
	writes := []request{
		{"SET", "\x00\xff\r\n", ""}, {"SET", "padded", "a\x00\x00", "PXAT", "4102444800001"}, {"INCRBY", "counter", "-7"},
		{"SET", "dense", strings.Repeat("\x01\x00\xfe", 300_000)}, {"SETRANGE", "near", "3000", "a\x00"},
		{"SADD", "few", "", "1"}, members, scattered,
	}
	databases := []string{"15", "0"}
	for _, db := range databases {
		from.do("SELECT", db)
		for _, write := range append(writes, request{"PEXPIREAT", "crowd", "41024448000" + fmt.Sprintf("%02s", db)}) {
			if got := from.do(write...); got.kind == '-' {
				t.Fatal(got)
			}
		}
	}
	from.do("SETBIT", "far", "4294967295", "1")
	collections := writeCollections(from)

	file := filepath.Join(t.TempDir(), "data.resp")
	_, port := hostPort(ours)
	expectMatches(t, run(t, nil, tool(t, "BITROLL"), "export", file, "--port", port), "exported 23 keys", "the server was running")
	script, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	same := func(words ...string) {
		t.Helper()
		if got, want := to.do(words...).String(), from.do(words...).String(); got != want {
			t.Errorf("%q: Redis has %.80s, want %.80s", words, got, want)
		}
	}
	for range 2 {
		expectMatches(t, run(t, script, redisTool(t, "redis-cli"), toolArgs(theirs, "--pipe")...), "errors: 0,")
		for _, db := range databases {
			same("SELECT", db)
			same("DBSIZE")
			for _, write := range writes {
				for _, read := range []string{"GET", "SCARD", "PEXPIRETIME"} {
					same(read, write[1])
				}
				if write[0] == "SADD" {
					same(slices.Concat(request{"SMISMEMBER"}, write[1:])...)
				}
			}
		}
		for _, key := range collections {
			(&pair{bitroll: from, redis: to, log: new(history)}).compareValue(key)
		}
		same("STRLEN", "far")
		same("BITPOS", "far", "1")
	}
}
