package server

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// until returns all that comes before the next end.
func (c *client) until(end string) string {
	c.t.Helper()
	var got strings.Builder
	for !strings.HasSuffix(got.String(), end) {
		line, err := c.in.ReadString('\n')
		if err != nil {
			c.t.Fatalf("got %.200q, %v; want %q", got.String(), err, end)
		}
		got.WriteString(line)
	}
	return strings.TrimSuffix(got.String(), end)
}

func (c *client) ask(request string) string {
	c.t.Helper()
	c.send(request + "\r\nECHO end\r\n")
	return c.until("$3\r\nend\r\n")
}

// servePipeClient connects without a socket, for tests on a fake clock.
func servePipeClient(t *testing.T, s *Server) *client {
	near, far := net.Pipe()
	s.users.Go(func() { s.serveClient(far, nil) })
	return newClient(t, near)
}

func TestPassword(t *testing.T) {
	_, addr := start(t, Options{Password: "sesame"})
	const noAuth, wrong = "-NOAUTH Authentication required.\r\n", "-WRONGPASS invalid username-password pair or user is disabled.\r\n"
	c := dial(t, addr)
	c.do("SET k 1\r\nSET k 1\r\nMULTI\r\n", noAuth+noAuth+noAuth)
	c.do("AUTH sesam\r\nAUTH admin sesame\r\nHELLO 3 AUTH default x\r\nPING\r\n", wrong+wrong+wrong+noAuth)
	c.send("HELLO 3\r\n")
	c.expect("-NOAUTH HELLO must")
	c.until("\r\n")
	if reply := c.ask("HELLO 3 AUTH default sesame SETNAME me"); !strings.HasPrefix(reply, "%7\r\n") {
		t.Errorf("HELLO gave %q", reply)
	}
	c.do("GET k\r\nCLIENT GETNAME\r\nSELECT 1\r\nSET k 1\r\n", "_\r\n$2\r\nme\r\n+OK\r\n+OK\r\n")
	c.do("RESET\r\nGET k\r\n", "+RESET\r\n"+noAuth)
	c.do("AUTH sesame\r\nGET k\r\nCLIENT GETNAME\r\n", "+OK\r\n$-1\r\n$-1\r\n")
}

func TestLimitsLiftWithAuth(t *testing.T) {
	_, addr := start(t, Options{Password: "sesame"})
	const header = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$100000\r\n"
	dial(t, addr).do("AUTH sesame\r\n"+header+strings.Repeat("x", 100000)+"\r\n", "+OK\r\n+OK\r\n")
	for request, kind := range map[string]string{header: "bulk", "*11\r\n": "multibulk"} {
		c := dial(t, addr)
		c.send("AUTH wrong\r\n" + request)
		c.until("-ERR Protocol error: unauthenticated " + kind + " length\r\n")
		c.expectEnd()
	}
}

func TestClientListAndKill(t *testing.T) {
	_, addr := start(t, Options{})
	admin := dial(t, addr)
	admin.do("CLIENT ID\r\n", ":1\r\n")
	for i, kill := range []string{"%[2]s", "ID %[1]d", "ADDR %[2]s", "TYPE normal USER default LADDR %[3]s"} {
		c := dial(t, addr)
		c.ask("CLIENT SETNAME worker\r\nSELECT 2\r\nWATCH k")
		c.do("MULTI\r\nPING\r\n", "+OK\r\n+QUEUED\r\n")
		list := admin.ask(fmt.Sprint("CLIENT LIST ID ", i+2))
		for _, want := range []string{fmt.Sprintf("addr=%s laddr=%s name=worker ", c.LocalAddr(), addr), " flags=x db=2 ", " multi=1 watch=1 ", " cmd=ping "} {
			if !strings.Contains(list, want) {
				t.Errorf("%q lacks %q", list, want)
			}
		}
		admin.do("CLIENT KILL MAXAGE 3600\r\nCLIENT KILL TYPE pubsub\r\n", ":0\r\n:0\r\n")
		want := ":1\r\n"
		if i == 0 {
			want = "+OK\r\n"
		}
		admin.do("CLIENT KILL "+fmt.Sprintf(kill, i+2, c.LocalAddr(), addr)+"\r\n", want)
		if list := admin.ask("CLIENT LIST"); strings.Count(list, " laddr=") != 1 {
			t.Errorf("after KILL the list is %q", list)
		}
		c.expectEnd()
	}
	admin.do("CLIENT KILL ID 1 SKIPME no\r\nPING\r\n", ":1\r\n")
	admin.expectEnd()
}

func TestMaxClients(t *testing.T) {
	_, addr := start(t, Options{MaxClients: 1})
	c := dial(t, addr)
	c.do("PING\r\n", "+PONG\r\n")
	extra := dial(t, addr)
	extra.do("SET k 1\r\n", "-ERR max number of clients reached\r\n")
	extra.expectEnd()
	c.do("EXISTS k\r\nCONFIG SET maxclients 2\r\n", ":0\r\n+OK\r\n")
	dial(t, addr).do("PING\r\n", "+PONG\r\n")
	info := c.ask("INFO")
	for _, want := range []string{"connected_clients:2", "rejected_connections:1", "total_connections_received:2", "total_commands_processed:4"} {
		if !strings.Contains(info, want+"\r\n") {
			t.Errorf("INFO lacks %s", want)
		}
	}
}

func TestIdleTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, Options{})
		idle, uploading := servePipeClient(t, s), servePipeClient(t, s)
		time.Sleep(time.Minute)
		idle.do("PING\r\n", "+PONG\r\n")
		uploading.do("CONFIG SET timeout 5\r\n", "+OK\r\n")
		for _, part := range []string{"PI", "NG", "\r\n"} {
			time.Sleep(4 * time.Second)
			uploading.send(part)
		}
		uploading.expect("+PONG\r\n")
		idle.expectEnd()
	})
}

const invalidateK = ">2\r\n$10\r\ninvalidate\r\n*1\r\n$1\r\nk\r\n"

// checkPushes has each change reach a reader that sends nothing.
func checkPushes(reader, writer *client) {
	reader.ask("HELLO 3\r\nCLIENT TRACKING ON")
	for range 100 {
		reader.do("GETBIT k 100\r\n", ":0\r\n")
		writer.do("SET k 1\r\n", "+OK\r\n")
		reader.expect(invalidateK)
	}
	writer.do("FLUSHALL\r\n", "+OK\r\n")
	reader.expect(">2\r\n$10\r\ninvalidate\r\n_\r\n")
}

func TestPushesReachAnIdleClient(t *testing.T) {
	_, addr := start(t, Options{})
	checkPushes(dial(t, addr), dial(t, addr))
}

func TestExpiryIsPushed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := servePipeClient(t, open(t, Options{}))
		c.ask("HELLO 3\r\nSET k 1 EX 10\r\nCLIENT TRACKING ON NOLOOP\r\nGET k")
		c.expect(invalidateK)
	})
}

func TestClientThatNeverReadsPushesBlocksNoWriter(t *testing.T) {
	s, addr := start(t, Options{})
	servePipeClient(t, s).ask("HELLO 3\r\nCLIENT TRACKING ON BCAST")
	writer := dial(t, addr)
	for range 3 {
		writer.do(strings.Repeat("SET k 1\r\n", 1000), strings.Repeat("+OK\r\n", 1000))
	}
}

func TestWakeDoesNotHideInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		go func() { _, _ = near.Write([]byte("x")) }()
		w, p := waker{socket: far}, make([]byte, 1)
		w.wake()
		if n, err := w.read(p, time.Time{}); n != 1 || err != nil {
			t.Errorf("first read = %d, %v", n, err)
		}
		if _, err := w.read(p, time.Time{}); !errors.Is(err, wokenError{}) {
			t.Errorf("second read = %v", err)
		}
	})
}

func TestInfoCountsTheBytesOfPastAndPresentClients(t *testing.T) {
	s, addr := start(t, Options{})
	gone := dial(t, addr)
	gone.do("QUIT\r\n", "+OK\r\n")
	gone.expectEnd()
	present := dial(t, addr)
	for range 100 {
		present.do("PING\r\n", "+PONG\r\n")
	}
	stats, err := s.Do("INFO", "stats").Text()
	if !strings.Contains(stats, "total_net_input_bytes:606\r\ntotal_net_output_bytes:705\r\n") {
		t.Errorf("%s, %v", stats, err)
	}
}

func TestSlowlogOptionsMayBeZero(t *testing.T) {
	_, addr := start(t, Options{SlowlogMicros: new(0), SlowlogLength: new(2)})
	dial(t, addr).do("SLOWLOG LEN\r\nPING\r\nPING\r\nSLOWLOG LEN\r\n", ":0\r\n+PONG\r\n+PONG\r\n:2\r\n")
	_, addr = start(t, Options{SlowlogMicros: new(0), SlowlogLength: new(0)})
	dial(t, addr).do("PING\r\nSLOWLOG LEN\r\n", "+PONG\r\n:0\r\n")
}
