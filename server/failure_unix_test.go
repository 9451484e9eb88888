//go:build unix

package server

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

const fileSizeLimit = 8 << 20

// limitFileSize makes the disk look full to the whole test process.
func limitFileSize(t *testing.T) {
	t.Helper()
	var before syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: fileSizeLimit, Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before) })
}

func TestStoreFailureStopsEverything(t *testing.T) {
	s, l, served := open(t, Options{}), conntest.Listen(t), make(chan error, 1)
	go func() { served <- s.Serve(l) }()
	idle, writer := conntest.Dial(t, l.Addr().String()), conntest.Dial(t, l.Addr().String())
	idle.Do("PING\r\n", "+PONG\r\n")

	limitFileSize(t)
	value := strings.Repeat("v", fileSizeLimit)
	writer.Send(fmt.Sprintf("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$%d\r\n%s\r\n", len(value), value))
	writer.ExpectEnd()
	idle.ExpectEnd()
	for _, err := range []error{<-served, s.Close()} {
		if !errors.Is(err, syscall.EFBIG) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v; want the cause, on one line", err)
		}
	}
}
