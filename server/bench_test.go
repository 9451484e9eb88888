package server

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

// BenchmarkInProcess times a command through Do, in a DoAll of 128, and through go-redis on Dial.
func BenchmarkInProcess(b *testing.B) {
	s, err := Open(Options{Dir: b.TempDir()})
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	client := redis.NewClient(&redis.Options{Dialer: s.Dial})
	defer client.Close()

	const users = 1 << 20
	// numbered makes a command for each user, in whose words # stands for the user.
	numbered := func(line string) (commands [][]any) {
		for _, user := range rand.New(rand.NewPCG(1, 2)).Perm(users) {
			var command []any
			for word := range strings.FieldsSeq(strings.ReplaceAll(line, "#", fmt.Sprint(user))) {
				command = append(command, word)
			}
			commands = append(commands, command)
		}
		return commands
	}
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	for batch := range slices.Chunk(append(numbered("SETBIT sign:# 3 1"), numbered("CHECKIN.SIGN board # 2024-10-01")...), 4096) {
		check(s.DoAll(batch...)[0].Err())
	}
	for seed := range byte(2) {
		dense := make([]byte, 100_000_000/8)
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(dense)
		check(s.Do("SET", fmt.Sprint("large", seed), dense).Err())
	}

	for _, line := range []string{
		"GETBIT sign:# 3", "BITCOUNT sign:#", "BITFIELD sign:# GET u32 0", "BITFIELD sign:# INCRBY u8 8 1", "CHECKIN.STREAK board # 2024-10-01",
		"GETBIT large0 #", "BITCOUNT large0 # -1", "BITMAP.COUNT AND large0 large1", "BITOP AND result large0 large1",
	} {
		commands, next := numbered(line), 0
		take := func(n int) [][]any {
			next = (next + 128) % (users - 1)
			return commands[min(next, users-n):][:n]
		}
		b.Run(line+"/Do", func(b *testing.B) {
			for b.Loop() {
				check(s.Do(take(1)[0]...).Err())
			}
		})
		b.Run(line+"/DoAll", func(b *testing.B) {
			for b.Loop() {
				check(s.DoAll(take(128)...)[0].Err())
			}
			b.ReportMetric(float64(b.Elapsed())/float64(128*b.N), "ns/command")
		})
		b.Run(line+"/Dial", func(b *testing.B) {
			for b.Loop() {
				check(client.Do(b.Context(), take(1)[0]...).Err())
			}
		})
	}
}
