//go:build unix

package conn

import (
	"io"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

func TestBatchDoesNotAllocate(t *testing.T) {
	l := conntest.Listen(t)
	c := conntest.Dial(t, l.Addr().String())
	socket, err := l.Accept()
	if err != nil {
		t.Fatal(err)
	}
	var s echoSession
	go func() { _ = newConnection(socket, &s, &s.replies).serve(t.Context()) }()

	requests := []byte(strings.Repeat("*1\r\n$1\r\na\r\n", 128))
	replies := make([]byte, 128*len("$1\r\na\r\n"))
	allocs := testing.AllocsPerRun(200, func() {
		_, _ = c.Write(requests)
		if _, err := io.ReadFull(c.In, replies); err != nil {
			t.Fatal(err)
		}
	})
	if allocs != 0 {
		t.Errorf("%v allocations per batch", allocs)
	}
}
