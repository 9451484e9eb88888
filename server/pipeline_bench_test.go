package server

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/redcon"
)

// BenchmarkPipelines sends the usual short commands over loopback. `make profile`
// shows the compiler this work, so it should resemble what servers do all day.
func BenchmarkPipelines(b *testing.B) {
	const users, clients = 1 << 19, 4
	s, err := Open(Options{Dir: b.TempDir()})
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	go func() { _ = s.Serve(listener) }()

	for _, lines := range []string{
		"SETBIT sign:# 12 1; EXPIRE sign:# 86400", "SETBIT sign:# 3 1; SETBIT seen:# 3 1; SETBIT sign:# 3 0; SETBIT seen:# 3 0",
		"GETBIT seen:# 12", "BITCOUNT sign:#", "BITFIELD seen:# GET u32 0", "BITFIELD seen:# INCRBY u8 8 1",
		"SETBIT online # 1; GETBIT online #; SETBIT online # 0", "MULTI; SETBIT sign:# 9 1; INCR points:#; EXEC",
		"CHECKIN.SIGN board # 2024-10-01; CHECKIN.SIGN board # 2024-10-02; CHECKIN.UNSIGN board # 2024-10-02",
		"CHECKIN.STREAK board # 2024-10-01; CHECKIN.STATS board #",
		"SET name:# value; GET points:#; EXISTS name:#; DEL name:#", "SADD members #; SISMEMBER members #",
		"HINCRBY user:# points 1; HSET user:# name ada", "HGETALL user:#", "ZINCRBY points # #; ZREVRANK points #", "LPUSH jobs #; RPOP jobs",
		"EVAL return{redis.call('SETBIT',KEYS[1],7,1),redis.call('GETBIT',KEYS[1],6),redis.call('BITCOUNT',KEYS[1])} 1 sign:#",
	} {
		var requests [clients][]byte
		for _, user := range rand.New(rand.NewPCG(1, 2)).Perm(users) {
			requests[user%clients] = appendRequests(requests[user%clients], strings.ReplaceAll(lines, "#", fmt.Sprint(user)))
		}
		b.Run(lines, func(b *testing.B) {
			for b.Loop() {
				var sending sync.WaitGroup
				for _, pipeline := range requests {
					sending.Go(func() { playPipeline(b, listener.Addr(), pipeline) })
				}
				sending.Wait()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*users*(1+strings.Count(lines, ";"))), "ns/command")
		})
	}
}

func appendRequests(wire []byte, lines string) []byte {
	for line := range strings.SplitSeq(lines, ";") {
		words := strings.Fields(line)
		wire = redcon.AppendArray(wire, len(words))
		for _, word := range words {
			wire = redcon.AppendBulkString(wire, word)
		}
	}
	return wire
}

func playPipeline(b *testing.B, server net.Addr, requests []byte) {
	conn, err := net.Dial("tcp", server.String())
	if err != nil {
		b.Error(err)
		return
	}
	defer conn.Close()
	go func() { _, _ = (&net.Buffers{requests, []byte("QUIT\r\n")}).WriteTo(conn) }() // A failure ends the replies early.
	replies, err := io.ReadAll(conn)
	if _, refusal, refused := bytes.Cut(replies, []byte("\r\n-")); refused || !bytes.HasSuffix(replies, []byte("+OK\r\n")) {
		b.Errorf("%.100q, %v", refusal, err)
	}
}
