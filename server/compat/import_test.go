//go:build compat

package compat

import (
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// importInto returns the output of an import that must end with status.
func importInto(t *testing.T, to net.Addr, status int, args ...string) string {
	t.Helper()
	_, port := hostPort(to)
	cmd := exec.CommandContext(t.Context(), tool(t, "BITROLL"), append([]string{"import", "--port", port}, args...)...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s: %v, want status %d\n%s", cmd, err, status, out)
	}
	return string(out)
}

// writeCollections makes a hash, a sorted set and a list, once small and once of many pages.
func writeCollections(c *conn) (keys []string) {
	for _, size := range []int{2, 9000} {
		hash, zset, list := request{"HSET", fmt.Sprint("hash", size)}, request{"ZADD", fmt.Sprint("zset", size)}, request{"RPUSH", fmt.Sprint("list", size)}
		for i := range size {
			hash, zset, list = append(hash, fmt.Sprint("f", i), fmt.Sprint(i%3)), append(zset, fmt.Sprint(float64(i)/10), fmt.Sprint(i)), append(list, fmt.Sprint(i%7))
		}
		for _, write := range []request{hash, zset, list} {
			c.do(write...)
			keys = append(keys, write[1])
		}
	}
	return keys
}

func TestImportFromRedisAndValkey(t *testing.T) {
	for _, program := range []string{"REDIS", "VALKEY"} {
		t.Run(program, func(t *testing.T) {
			theirs, ours := launch(t, tool(t, program), "--save", ""), startBinary(t)
			from, to := dial(t, theirs, resp2), dial(t, ours, resp2)
			crowd := request{"SADD", "crowd"}
			for i := range 10_000 {
				crowd = append(crowd, fmt.Sprint("user", i))
			}
			writes := []request{
				{"SET", "\x00\xff\r\n", ""}, {"SET", "padded", "a\x00\x00", "PXAT", "4102444800001"}, {"INCRBY", "counter", "-7"},
				{"SET", "dense", strings.Repeat("\x01\x00\xfe", 900_000)}, {"SETBIT", "sparse", "30000000", "1"}, {"SETBIT", "sign:72024:02", "28", "1"},
				{"SADD", "few", "", "1"}, {"SADD", "numbers", "1", "2"}, crowd, {"PEXPIREAT", "crowd", "4102444800002"},
			}
			databases := []string{"15", "0"}
			for _, db := range databases {
				from.do("SELECT", db)
				for _, write := range writes {
					from.do(write...)
				}
			}
			collections := writeCollections(from)
			from.do("XADD", "events", "*", "a", "1")
			from.do("HSET", "session", "token", "1", "name", "ada")
			from.do("HEXPIRE", "session", "1000", "FIELDS", "1", "token")
			from.do("ACL", "SETUSER", "mover", "on", ">hush", "~*", "+@read", "+@connection", "+info", "+time")
			from.do("ACL", "SETUSER", "weak", "on", ">hush", "~*", "+get")

			expectMatches(t, importInto(t, ours, 1, "redis://weak:hush@"+theirs.String()), "its user needs")
			source := "redis://mover:hush@" + theirs.String()
			expectMatches(t, importInto(t, ours, 3, source),
				"verified: 12 strings, 6 sets, 2 hashes, 2 sorted sets and 2 lists, 4 with a TTL", "MiB saved",
				`skipped: 1 key \(stream\)`, `skipped: 1 key \(hash with fields that expire\)`)
			for _, key := range collections {
				(&pair{bitroll: to, redis: from, log: new(history)}).compareValue(key)
			}
			for _, db := range databases {
				reads := []request{{"SELECT", db}}
				for _, write := range writes {
					reads = append(reads, request{"GET", write[1]}, request{"SCARD", write[1]}, request{"PEXPIRETIME", write[1]},
						slices.Concat(request{"SMISMEMBER"}, write[1:]))
				}
				for _, read := range reads {
					if got, want := to.do(read...).String(), from.do(read...).String(); got != want {
						t.Errorf("%q: got %.80s, want %.80s", read[:2], got, want)
					}
				}
			}

			importInto(t, ours, 0, source, "--board", "daily", "--template", "sign:{user}{yyyy}:{MM}", "--day-one-bit", "0")
			expectMatches(t, to.do("CHECKIN.CALENDAR", "daily", "7", "2024-02-27..2024-03-01").String(), "0010")
			expectMatches(t, importInto(t, theirs, 1, "redis://"+ours.String()), "not a Bitroll server")
		})
	}
}

func TestImportRefusesACluster(t *testing.T) {
	bus := listen(t)
	_, busPort := hostPort(bus.Addr())
	bus.Close()
	node := launch(t, tool(t, "REDIS"), "--save", "", "--cluster-enabled", "yes", "--cluster-port", busPort)
	expectMatches(t, importInto(t, startBinary(t), 1, "redis://"+node.String()), "is a cluster node")
}
