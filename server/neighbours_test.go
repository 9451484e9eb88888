package server

import (
	"net"
	"strings"
	"testing"
)

func TestClientThatNeverReadsHarmsNobody(t *testing.T) {
	_, addr := start(t, Options{})
	deaf, other := dial(t, addr), dial(t, addr)
	deaf.do("SETBIT k 799999999 1\r\n", ":0\r\n")
	deaf.do("MULTI\r\nGET k\r\nINCR n\r\nEXEC\r\n"+strings.Repeat("GET k\r\n", 1000), "+OK\r\n+QUEUED\r\n+QUEUED\r\n*2\r\n")
	other.do("SETBIT k 0 1\r\nINCR n\r\nFLUSHALL\r\nSAVE\r\n", ":0\r\n:2\r\n+OK\r\n+OK\r\n")
}

func TestPatternsCannotStallTheStore(t *testing.T) {
	_, addr := start(t, Options{})
	c, name := dial(t, addr), strings.Repeat("a", 60_000)
	c.do("SADD "+name+" x\r\nSADD set "+name+"\r\n", ":1\r\n:1\r\n")
	stars := strings.Repeat("a*", 25_000) + "b"
	c.do("KEYS "+stars+"\r\nSSCAN set 0 MATCH "+stars+"\r\n", "*0\r\n*2\r\n$1\r\n0\r\n*0\r\n")
	for _, search := range []string{"KEYS ", "SCAN 0 MATCH ", "SSCAN set 0 MATCH "} {
		c.do(search+"*"+name[:30_000]+"b\r\n", "-ERR a pattern may have at most 1024 bytes in a row after a star, or in a class\r\n")
	}
}

func TestUnixSocket(t *testing.T) {
	t.Chdir(t.TempDir()) // a socket's path must be short
	l, err := net.Listen("unix", "s")
	if err != nil {
		t.Fatal(err)
	}
	s, served := open(t, Options{}), make(chan error, 1)
	go func() { served <- s.Serve(l) }()
	conn, err := net.Dial("unix", "s")
	if err != nil {
		t.Fatal(err)
	}
	c := newClient(t, conn)
	c.do(strings.Repeat("GETBIT k 7\r\n", 200_000), strings.Repeat(":0\r\n", 200_000))
	if info := c.ask("CLIENT INFO"); !strings.Contains(info, " addr=s:0 ") || !strings.Contains(info, " flags=U ") {
		t.Errorf("CLIENT INFO gave %q", info)
	}
	c.do("QUIT\r\n", "+OK\r\n")
	c.expectEnd()
	if closed, served := s.Close(), <-served; closed != nil || served != nil {
		t.Errorf("Close = %v, Serve = %v", closed, served)
	}
}
