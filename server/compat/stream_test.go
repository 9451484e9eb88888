//go:build compat

package compat

import (
	"flag"
	"fmt"
	"net"
	"strings"
	"testing"
)

var seeds = flag.Uint64("seeds", 6, "how many random streams to compare on each protocol")

const (
	roundsPerStream = 10 // the whole state is compared after each
	stepsPerRound   = 800
)

func TestRandomStreams(t *testing.T) {
	for p, version := range protocols() {
		t.Run(string(version), func(t *testing.T) {
			t.Parallel()
			redis := startRedis(t)
			for n := range *seeds {
				seed := 2*n + uint64(p)
				t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { compareStream(t, redis, version, seed) })
			}
		})
	}
}

// A stream sends random requests to both servers, as two clients.
type stream struct {
	generator
	main, other *pair
}

func compareStream(t *testing.T, redis net.Addr, version protocol, seed uint64) {
	bitroll, _ := startBitroll(t, t.TempDir())
	log := new(history)
	connect := func(name string) *pair {
		return &pair{name: name, bitroll: dial(t, bitroll, version), redis: dial(t, redis, version), log: log}
	}
	s, auditor := stream{newGenerator(t, seed), connect("main"), connect("other")}, connect("audit")
	auditor.check("FLUSHALL")
	auditor.check("SCRIPT", "FLUSH")
	for range roundsPerStream {
		for range stepsPerRound {
			s.step()
		}
		auditor.compareState()
	}
}

func (s stream) step() {
	switch {
	case s.oneIn(12):
		s.transaction()
	case s.oneIn(8):
		s.main.check(s.request("unqueued")...)
	default:
		s.main.check(s.request("command")...)
	}
}

// transaction leaves the main client outside MULTI and watching nothing.
func (s stream) transaction() {
	for range s.IntN(3) {
		s.main.check(s.request("watch")...)
	}
	s.meddle(s.main, 1)
	s.meddle(s.other, 3)
	s.main.check("MULTI")
	s.meddle(s.main, 4)
	if s.oneIn(8) {
		s.main.check(s.expand("misplaced")...)
	}
	s.meddle(s.other, 2)
	s.main.check(s.expand("end")...)
}

// meddle sends up to n commands. None has OVERFLOW FAIL, whose growth Redis hides from WATCH.
func (s stream) meddle(p *pair, n int) {
	for range s.IntN(n + 1) {
		if r := s.request("command"); !r.has("FAIL") {
			p.check(r...)
		}
	}
}

// A history is the latest requests of a stream, with Redis's replies.
type history []exchange

type exchange struct {
	client  string
	request request
	reply   reply
}

func (h *history) add(client string, r request, answer reply) {
	const kept = 30
	*h = append((*h)[max(0, len(*h)-kept+1):], exchange{client, r, answer})
}

func (h *history) String() string {
	var text strings.Builder
	text.WriteString("latest requests, with Redis's replies:")
	for _, e := range *h {
		fmt.Fprintf(&text, "\n%5s %.40q -> %.80s", e.client, e.request, e.reply)
	}
	return text.String()
}
