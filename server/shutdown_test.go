package server

import (
	"testing"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

func TestShutdownStopsCleanlyAndKeepsWrites(t *testing.T) {
	dir := t.TempDir()
	s, l, served := open(t, Options{Dir: dir}), conntest.Listen(t), make(chan error)
	go func() { served <- s.Serve(l) }()
	idle, c := conntest.Dial(t, l.Addr().String()), conntest.Dial(t, l.Addr().String())
	idle.Do("PING\r\n", "+PONG\r\n")
	c.Do("SETBIT a 7 1\r\nSHUTDOWN NOSAVE\r\nDEL a\r\n", ":0\r\n")
	c.ExpectEnd()
	c.Close()
	idle.ExpectEnd()
	if err := <-served; err != nil {
		t.Fatalf("Serve = %v", err)
	}

	_, addr := start(t, Options{Dir: dir})
	conntest.Dial(t, addr).Do("GETBIT a 7\r\n", ":1\r\n")
}
