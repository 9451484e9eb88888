package server

import "testing"

func TestShutdownStopsCleanlyAndKeepsWrites(t *testing.T) {
	dir := t.TempDir()
	s, l, served := open(t, Options{Dir: dir}), listen(t), make(chan error)
	go func() { served <- s.Serve(l) }()
	idle, c := dial(t, l.Addr().String()), dial(t, l.Addr().String())
	idle.do("PING\r\n", "+PONG\r\n")
	c.do("SETBIT a 7 1\r\nSHUTDOWN NOSAVE\r\nDEL a\r\n", ":0\r\n")
	c.expectEnd()
	c.Close()
	idle.expectEnd()
	if err := <-served; err != nil {
		t.Fatalf("Serve = %v", err)
	}

	_, addr := start(t, Options{Dir: dir})
	dial(t, addr).do("GETBIT a 7\r\n", ":1\r\n")
}
