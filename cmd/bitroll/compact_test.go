package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/server"
)

func TestCompactErasesWhatWasForgotten(t *testing.T) {
	ctx, dir := t.Context(), filepath.Join(t.TempDir(), "data")
	live := embed(t, server.Options{Dir: dir})
	_, err := live.client.Pipelined(ctx, func(p redis.Pipeliner) error {
		for i := range 5000 {
			p.Do(ctx, "CHECKIN.SIGN", "large", fmt.Sprint("user", i))
			p.SAdd(ctx, "set", fmt.Sprint("member", i))
		}
		for _, board := range []string{"small", "large"} {
			p.Do(ctx, "CHECKIN.SIGN", board, "secret-user")
			p.Do(ctx, "CHECKIN.SIGN", board, "staying-user")
		}
		p.SAdd(ctx, "set", "secret-member")
		p.Set(ctx, "secret-key", "secret-value", 0)
		p.Save(ctx)
		p.Do(ctx, "CHECKIN.FORGET", "small", "secret-user")
		p.Do(ctx, "CHECKIN.FORGET", "large", "secret-user")
		p.SRem(ctx, "set", "secret-member")
		p.Del(ctx, "secret-key")
		return nil
	})
	succeed(t, err)
	expectTool(t, 1, "in use by another Bitroll; stop that server first", "compact", "--dir", dir)
	succeed(t, live.Close())
	holds := func(text string) bool {
		file, err := os.ReadFile(filepath.Join(dir, "bitroll.db"))
		succeed(t, err)
		return bytes.Contains(file, []byte(text))
	}
	if !holds("secret-") {
		t.Fatal("there is nothing to erase")
	}
	expectTool(t, 0, "iB to ", "compact", "--dir", dir)
	if holds("secret-") || !holds("staying-user") {
		t.Errorf("the file holds what was forgotten: %t; what was not: %t", holds("secret-"), holds("staying-user"))
	}
	expectPrivate(t, dir)
}

func TestWrongToolCallsSuggestTheRightOne(t *testing.T) {
	t.Chdir(t.TempDir())
	for call, want := range map[string]string{
		"backup":                           "try: bitroll backup monday.backup",
		"backup a b":                       "try: bitroll backup monday.backup",
		"backup .":                         "is a folder; name a file in it",
		"backup a --dir d":                 "unknown option --dir; try: bitroll backup",
		"backup a --port":                  "no value for --port; try: bitroll backup",
		"backup a --port x":                `invalid value "x" for --port`,
		"backup a --port 65536":            "try: --port 6379",
		"backup a --host 127.0.0.1:1":      "try: --host 127.0.0.1 --port 1",
		"backup a --unixsocket s --port 1": "try: --unixsocket s",
		"backup a --key k":                 "try: --cert",
		"restore":                          "try: bitroll restore monday.backup --dir",
		"restore a d":                      "try: bitroll restore monday.backup --dir",
		"compact d":                        "try: bitroll compact --dir d",
	} {
		expectFailure(t, 2, want, strings.Fields(call)...)
	}
	expectFailure(t, 1, "name the data folder with --dir", "compact")
	expectFailure(t, 1, "open missing", "restore", "missing")
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("wrong calls left %v", left)
	}
}
