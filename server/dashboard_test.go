package server

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

func TestDashboardEndsWithTheServer(t *testing.T) {
	leaks := leakCheck(t)
	s, l, served := open(t, Options{}), conntest.Listen(t), make(chan error, 1)
	go func() { served <- s.ServeDashboard(l, "bitroll.internal") }()

	// One connection stops in mid-request, and the other stays open after its page.
	var conns [2]net.Conn
	for i, end := range []string{"", "\r\n"} {
		var err error
		if conns[i], err = net.Dial("tcp", l.Addr().String()); err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(conns[i], "GET / HTTP/1.1\r\nHost: bitroll.internal\r\n"+end)
	}
	response, err := http.ReadResponse(bufio.NewReader(conns[1]), nil)
	if err != nil {
		t.Fatal(err)
	}
	if page, err := io.ReadAll(response.Body); err != nil || !strings.Contains(string(page), "No keys yet") {
		t.Errorf("%s: %v\n%s", response.Status, err, page)
	}
	closeAndExpectNoLeak(t, s, leaks, func() {
		if err := errors.Join(<-served, conns[0].Close(), conns[1].Close()); err != nil {
			t.Error(err)
		}
	})
}
