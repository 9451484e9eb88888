package server

import (
	"net"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

func TestClientThatNeverReadsHarmsNobody(t *testing.T) {
	_, addr := start(t, Options{})
	deaf, other := conntest.Dial(t, addr), conntest.Dial(t, addr)
	deaf.Do("SETBIT k 799999999 1\r\n", ":0\r\n")
	deaf.Do("MULTI\r\nGET k\r\nINCR n\r\nEXEC\r\n"+strings.Repeat("GET k\r\n", 1000), "+OK\r\n+QUEUED\r\n+QUEUED\r\n*2\r\n")
	other.Do("SETBIT k 0 1\r\nINCR n\r\nFLUSHALL\r\nSAVE\r\n", ":0\r\n:2\r\n+OK\r\n+OK\r\n")
}

func TestPatternsCannotStallTheStore(t *testing.T) {
	_, addr := start(t, Options{})
	c, name := conntest.Dial(t, addr), strings.Repeat("a", 60_000)
	c.Do("SADD "+name+" x\r\nSADD set "+name+"\r\n", ":1\r\n:1\r\n")
	stars := strings.Repeat("a*", 25_000) + "b"
	c.Do("KEYS "+stars+"\r\nSSCAN set 0 MATCH "+stars+"\r\n", "*0\r\n*2\r\n$1\r\n0\r\n*0\r\n")
	for _, search := range []string{"KEYS ", "SCAN 0 MATCH ", "SSCAN set 0 MATCH "} {
		c.Do(search+"*"+name[:30_000]+"b\r\n", "-ERR a pattern may have at most 1024 bytes in a row after a star, or in a class\r\n")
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
	c := conntest.NewClient(t, conn)
	c.Do(strings.Repeat("GETBIT k 7\r\n", 200_000), strings.Repeat(":0\r\n", 200_000))
	if info := ask(c, "CLIENT INFO"); !strings.Contains(info, " addr=s:0 ") || !strings.Contains(info, " flags=U ") {
		t.Errorf("CLIENT INFO gave %q", info)
	}
	c.Do("QUIT\r\n", "+OK\r\n")
	c.ExpectEnd()
	if closed, served := s.Close(), <-served; closed != nil || served != nil {
		t.Errorf("Close = %v, Serve = %v", closed, served)
	}
}
