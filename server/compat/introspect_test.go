//go:build compat

package compat

import (
	"slices"
	"testing"
)

// Clients route and cache by these fields of COMMAND INFO.
func TestStringCommandsAreDescribedAsInRedis(t *testing.T) {
	const flags, tips, keySpecs = 2, 7, 8
	redisAddr, bitrollAddr := startRedis(t), startBinary(t)
	for _, version := range protocols() {
		redis, bitroll := dial(t, redisAddr, version), dial(t, bitrollAddr, version)
		list := request{"COMMAND", "LIST", "FILTERBY", "ACLCAT", "string"}
		names := bitroll.do(list...).bulks()
		if missing := without(redis.do(list...).bulks(), names); !slices.Equal(missing, []string{"lcs"}) {
			t.Errorf("of Redis's string commands, Bitroll lacks %q", missing)
		}
		for _, name := range names {
			describe := func(c *conn) reply {
				info := c.do("COMMAND", "INFO", name).items[0].items
				// Bitroll never refuses a write for want of memory.
				info[flags].items = slices.DeleteFunc(info[flags].items, func(flag reply) bool { return flag.line == "denyoom" })
				spec := info[keySpecs].items[0].items
				search := spec[len(spec)-4:] // begin_search and find_keys
				return reply{kind: '*', items: slices.Concat(info[:tips], search)}
			}
			if got, want := describe(bitroll).String(), describe(redis).String(); got != want {
				t.Errorf("%s on %s:\nbitroll %s\n  redis %s", name, version, got, want)
			}
		}
	}
}
