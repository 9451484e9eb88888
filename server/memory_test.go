package server

import (
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bitroll/bitroll/internal/info"
	"github.com/bitroll/bitroll/server/internal/conn"
	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

const megabyte = 1 << 20

func noise(seed byte, size int) string {
	p := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(p)
	return string(p)
}

func bulkOf(s string) string { return fmt.Sprintf("$%d\r\n%s\r\n", len(s), s) }

func infoNumber(t *testing.T, s *Server, field string) int {
	t.Helper()
	text, _ := s.Do("INFO").Text()
	n, err := strconv.Atoi(info.Parse(text).Fields[field])
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func awaitInfo(t *testing.T, s *Server, field string, want int) {
	t.Helper()
	for deadline := time.Now().Add(conntest.Patience); infoNumber(t, s, field) != want; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s is %d, want %d", field, infoNumber(t, s, field), want)
		}
	}
}

// pipeTo returns a client without the kernel's buffers, so what it leaves unread stays with the server.
func pipeTo(t *testing.T, s *Server) *conntest.Client {
	t.Helper()
	conn, err := s.Dial(t.Context(), "", "")
	if err != nil {
		t.Fatal(err)
	}
	return conntest.NewClient(t, conn)
}

func mustDo(t *testing.T, s *Server, command ...any) {
	t.Helper()
	if err := s.Do(command...).Err(); err != nil {
		t.Fatal(err)
	}
}

// sharedLog is a log that a test may read while the server runs.
type sharedLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *sharedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *sharedLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *sharedLog) logger() *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

func TestStalledReadersShareAValue(t *testing.T) {
	s, value := open(t, Options{MaxMemory: 2 * megabyte, clientMemory: 8 * megabyte}), []byte(noise(1, 8*megabyte))
	mustDo(t, s, "SET", "k", value)
	var clients []*conntest.Client
	var values []string
	for i := range 10 { // Each sees another version, which has mostly left the cache.
		mustDo(t, s, "SETRANGE", "k", i*100_000, "changed")
		mustDo(t, s, "SAVE")
		copy(value[i*100_000:], "changed")
		clients, values = append(clients, pipeTo(t, s)), append(values, string(value))
		clients[i].Do("GET k\r\n", "$8388608\r\n")
	}
	if held := infoNumber(t, s, "mem_clients_normal"); held < 8*megabyte || held > 13*megabyte {
		t.Errorf("ten readers of 8 MB hold %d bytes", held)
	}
	mustDo(t, s, "FLUSHALL")
	for range 2 { // The second sweeps the value away.
		mustDo(t, s, "SET", "other", noise(2, megabyte))
		mustDo(t, s, "SAVE")
	}
	for i, c := range clients {
		c.Expect(values[i] + "\r\n")
		c.Close()
	}
	awaitInfo(t, s, "mem_clients_normal", 0)
}

// Each way to hold memory leaves a client holding about size bytes, or gets it dropped.
func waysToHold(t *testing.T, s *Server) map[string]func(c *conntest.Client, size int) {
	send := func(c *conntest.Client, requests string) { _, _ = io.WriteString(c.Conn, requests) }
	stall := func(c *conntest.Client, requests string) { send(c, requests); _, _ = c.Read(make([]byte, 1)) }
	var keys int
	newKey := func() string { keys++; return fmt.Sprint("k", keys) }
	return map[string]func(*conntest.Client, int){
		"unread value": func(c *conntest.Client, size int) {
			key := newKey()
			mustDo(t, s, "SET", key, noise(byte(keys), size))
			stall(c, "GET "+key+"\r\n")
		},
		"unread list": func(c *conntest.Client, size int) {
			key := newKey()
			mustDo(t, s, "BITMAP.FILL", key, 1_000_000, 1_000_000+size/10, 1)
			stall(c, "BITMAP.RANGE "+key+" - +\r\n")
		},
		"half a request": func(c *conntest.Client, size int) {
			send(c, fmt.Sprintf("*2\r\n$4\r\nECHO\r\n$%d\r\n%s", size+2, strings.Repeat("x", size)))
			send(c, "x") // The server reads this only after it has counted the rest.
		},
		"requests read ahead": func(c *conntest.Client, size int) {
			stall(c, "PING\r\n")
			send(c, strings.Repeat("PING\r\n", size/6))
		},
		"open transaction": func(c *conntest.Client, size int) {
			c.Do("MULTI\r\n", "+OK\r\n")
			for range size / 50_000 {
				stall(c, "SET k "+strings.Repeat("x", 50_000)+"\r\n")
				_, _ = io.ReadFull(c.Conn, make([]byte, len("QUEUED\r\n")))
			}
		},
	}
}

func TestWorstOffenderIsDropped(t *testing.T) {
	var log sharedLog
	s := open(t, Options{Log: log.logger(), clientMemory: 8 * megabyte})
	for name, hold := range waysToHold(t, s) {
		before := infoNumber(t, s, "evicted_clients")
		worst := pipeTo(t, s)
		hold(worst, 24*megabyte)
		var others []*conntest.Client
		for infoNumber(t, s, "evicted_clients") == before && len(others) < 8 {
			others = append(others, pipeTo(t, s))
			hold(others[len(others)-1], 2*megabyte)
		}
		if len(others) < 3 || len(others) > 5 {
			t.Errorf("%s: one client of 24 MB made room for %d of 2 MB", name, len(others))
		}
		awaitInfo(t, s, "connected_clients", len(others))
		if n, err := io.Copy(io.Discard, worst.Conn); err != nil || n > megabyte {
			t.Errorf("%s: the worst got %d more bytes, and %v", name, n, err)
		}
		for _, c := range others {
			c.Close()
		}
		awaitInfo(t, s, "mem_clients_normal", 0)
		awaitInfo(t, s, "connected_clients", 0)
		awaitInfo(t, s, "evicted_clients", before+1)
	}
	if !strings.Contains(log.String(), conn.ErrHeldMost.Error()) {
		t.Errorf("the log says %q", log.String())
	}
}

func TestKeptBuffersMakeRoomBeforeAClientIsDropped(t *testing.T) {
	s, message := open(t, Options{clientMemory: 8 * megabyte}), bulkOf(noise(1, 600_000))
	for range 30 {
		c := pipeTo(t, s)
		c.Do("*2\r\n$4\r\nECHO\r\n"+message, message)
		c.Do("PING\r\n", "+PONG\r\n") // The server is then done with the message.
	}
	if dropped := infoNumber(t, s, "evicted_clients"); dropped != 0 {
		t.Errorf("%d clients were dropped", dropped)
	}
}
