package main

import (
	"bytes"
	"errors"
	"net"
	"reflect"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server"
)

// A meddler is output that acts before each write, and so between two reads of a large key.
type meddler struct {
	written bytes.Buffer
	act     func(first bool) error
}

func (m *meddler) Write(p []byte) (int, error) {
	if err := m.act(m.written.Len() == 0); err != nil {
		return 0, err
	}
	return m.written.Write(p)
}

// exportMeddled exports a running server that holds one large key.
func exportMeddled(t *testing.T, status int, want string, act func(s *server.Server, first bool) error) (dir string, script []byte) {
	t.Helper()
	dir = t.TempDir()
	s := openForExport(t, dir, []any{"SET", "large", strings.Repeat("a", 3*pageBytes)})
	defer s.Close()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = s.Serve(l) }()
	_, port, _ := net.SplitHostPort(l.Addr().String())
	out := &meddler{act: func(first bool) error { return act(s, first) }}
	var report strings.Builder
	if got := run(t.Context(), []string{"export", "--port", port}, out, &report); got != status || !strings.Contains(report.String(), want) {
		t.Errorf("status %d and %q; want %d and %q", got, &report, status, want)
	}
	return dir, out.written.Bytes()
}

func TestExportRereadsAKeyThatChanged(t *testing.T) {
	for name, change := range map[string][][]any{
		"replaced": {{"SET", "large", strings.Repeat("b", 2*pageBytes), "EX", 9999}},
		"deleted":  {{"DEL", "large"}},
		"retyped":  {{"DEL", "large"}, {"SADD", "large", 1}},
	} {
		dir, script := exportMeddled(t, 0, "the server was running", func(s *server.Server, first bool) error {
			if first {
				mustDo(t, s, change...)
			}
			return nil
		})
		if copied := folderToExport(t, scriptCommands(t, script)...); !reflect.DeepEqual(describeKeys(t, copied), describeKeys(t, dir)) {
			t.Errorf("%s: the copy differs", name)
		}
	}
}

func TestExportNamesAKeyThatNeverRests(t *testing.T) {
	exportMeddled(t, 3, `"large" in database 0 kept changing`, func(s *server.Server, _ bool) error { return s.Do("APPEND", "large", "b").Err() })
}

func TestExportFailsWithItsOutputOrItsServer(t *testing.T) {
	exportMeddled(t, 1, "disk full; the output is incomplete", func(*server.Server, bool) error { return errors.New("disk full") })
	exportMeddled(t, 1, "the output is incomplete", func(s *server.Server, _ bool) error { return s.Close() })
}
