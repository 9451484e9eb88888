package server

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

// until returns all that comes before the next end.
func until(c *conntest.Client, end string) string {
	c.T.Helper()
	var got strings.Builder
	for !strings.HasSuffix(got.String(), end) {
		line, err := c.In.ReadString('\n')
		if err != nil {
			c.T.Fatalf("got %.200q, %v; want %q", got.String(), err, end)
		}
		got.WriteString(line)
	}
	return strings.TrimSuffix(got.String(), end)
}

func ask(c *conntest.Client, request string) string {
	c.T.Helper()
	c.Send(request + "\r\nECHO end\r\n")
	return until(c, "$3\r\nend\r\n")
}

// servePipeClient connects without a socket, for tests on a fake clock.
func servePipeClient(t *testing.T, s *Server) *conntest.Client {
	near, far := net.Pipe()
	s.users.Go(func() { s.connections.Serve(s.running, far, nil) })
	return conntest.NewClient(t, near)
}

func TestPassword(t *testing.T) {
	_, addr := start(t, Options{Password: "sesame"})
	const noAuth, wrong = "-NOAUTH Authentication required.\r\n", "-WRONGPASS invalid username-password pair or user is disabled.\r\n"
	c := conntest.Dial(t, addr)
	c.Do("SET k 1\r\nSET k 1\r\nMULTI\r\n", noAuth+noAuth+noAuth)
	c.Do("AUTH sesam\r\nAUTH admin sesame\r\nHELLO 3 AUTH default x\r\nPING\r\n", wrong+wrong+wrong+noAuth)
	c.Send("HELLO 3\r\n")
	c.Expect("-NOAUTH HELLO must")
	until(c, "\r\n")
	if reply := ask(c, "HELLO 3 AUTH default sesame SETNAME me"); !strings.HasPrefix(reply, "%7\r\n") {
		t.Errorf("HELLO gave %q", reply)
	}
	c.Do("GET k\r\nCLIENT GETNAME\r\nSELECT 1\r\nSET k 1\r\n", "_\r\n$2\r\nme\r\n+OK\r\n+OK\r\n")
	c.Do("RESET\r\nGET k\r\n", "+RESET\r\n"+noAuth)
	c.Do("AUTH sesame\r\nGET k\r\nCLIENT GETNAME\r\n", "+OK\r\n$-1\r\n$-1\r\n")
}

func TestLimitsLiftWithAuth(t *testing.T) {
	_, addr := start(t, Options{Password: "sesame"})
	const header = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$100000\r\n"
	conntest.Dial(t, addr).Do("AUTH sesame\r\n"+header+strings.Repeat("x", 100000)+"\r\n", "+OK\r\n+OK\r\n")
	for request, kind := range map[string]string{header: "bulk", "*11\r\n": "multibulk"} {
		c := conntest.Dial(t, addr)
		c.Send("AUTH wrong\r\n" + request)
		until(c, "-ERR Protocol error: unauthenticated "+kind+" length\r\n")
		c.ExpectEnd()
	}
}

func TestClientListAndKill(t *testing.T) {
	_, addr := start(t, Options{})
	admin := conntest.Dial(t, addr)
	admin.Do("CLIENT ID\r\n", ":1\r\n")
	for i, kill := range []string{"%[2]s", "ID %[1]d", "ADDR %[2]s", "TYPE normal USER default LADDR %[3]s"} {
		c := conntest.Dial(t, addr)
		ask(c, "CLIENT SETNAME worker\r\nSELECT 2\r\nWATCH k")
		c.Do("MULTI\r\nPING\r\n", "+OK\r\n+QUEUED\r\n")
		list := ask(admin, fmt.Sprint("CLIENT LIST ID ", i+2))
		for _, want := range []string{fmt.Sprintf("addr=%s laddr=%s name=worker ", c.LocalAddr(), addr), " flags=x db=2 ", " multi=1 watch=1 ", " cmd=ping "} {
			if !strings.Contains(list, want) {
				t.Errorf("%q lacks %q", list, want)
			}
		}
		admin.Do("CLIENT KILL MAXAGE 3600\r\nCLIENT KILL TYPE pubsub\r\n", ":0\r\n:0\r\n")
		want := ":1\r\n"
		if i == 0 {
			want = "+OK\r\n"
		}
		admin.Do("CLIENT KILL "+fmt.Sprintf(kill, i+2, c.LocalAddr(), addr)+"\r\n", want)
		if list := ask(admin, "CLIENT LIST"); strings.Count(list, " laddr=") != 1 {
			t.Errorf("after KILL the list is %q", list)
		}
		c.ExpectEnd()
	}
	admin.Do("CLIENT KILL ID 1 SKIPME no\r\nPING\r\n", ":1\r\n")
	admin.ExpectEnd()
}

func TestMaxClients(t *testing.T) {
	_, addr := start(t, Options{MaxClients: 1})
	c := conntest.Dial(t, addr)
	c.Do("PING\r\n", "+PONG\r\n")
	extra := conntest.Dial(t, addr)
	extra.Do("SET k 1\r\n", "-ERR max number of clients reached\r\n")
	extra.ExpectEnd()
	c.Do("EXISTS k\r\nCONFIG SET maxclients 2\r\n", ":0\r\n+OK\r\n")
	conntest.Dial(t, addr).Do("PING\r\n", "+PONG\r\n")
	info := ask(c, "INFO")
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
		idle.Do("PING\r\n", "+PONG\r\n")
		uploading.Do("CONFIG SET timeout 5\r\n", "+OK\r\n")
		for _, part := range []string{"PI", "NG", "\r\n"} {
			time.Sleep(4 * time.Second)
			uploading.Send(part)
		}
		uploading.Expect("+PONG\r\n")
		idle.ExpectEnd()
	})
}

const invalidateK = ">2\r\n$10\r\ninvalidate\r\n*1\r\n$1\r\nk\r\n"

// checkPushes has each change reach a reader that sends nothing.
func checkPushes(reader, writer *conntest.Client) {
	ask(reader, "HELLO 3\r\nCLIENT TRACKING ON")
	for range 100 {
		reader.Do("GETBIT k 100\r\n", ":0\r\n")
		writer.Do("SET k 1\r\n", "+OK\r\n")
		reader.Expect(invalidateK)
	}
	writer.Do("FLUSHALL\r\n", "+OK\r\n")
	reader.Expect(">2\r\n$10\r\ninvalidate\r\n_\r\n")
}

func TestPushesReachAnIdleClient(t *testing.T) {
	_, addr := start(t, Options{})
	checkPushes(conntest.Dial(t, addr), conntest.Dial(t, addr))
}

func TestExpiryIsPushed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := servePipeClient(t, open(t, Options{}))
		ask(c, "HELLO 3\r\nSET k 1 EX 10\r\nCLIENT TRACKING ON NOLOOP\r\nGET k")
		c.Expect(invalidateK)
	})
}

func TestClientThatNeverReadsPushesBlocksNoWriter(t *testing.T) {
	s, addr := start(t, Options{})
	ask(servePipeClient(t, s), "HELLO 3\r\nCLIENT TRACKING ON BCAST")
	writer := conntest.Dial(t, addr)
	for range 3 {
		writer.Do(strings.Repeat("SET k 1\r\n", 1000), strings.Repeat("+OK\r\n", 1000))
	}
}

func TestInfoCountsTheBytesOfPastAndPresentClients(t *testing.T) {
	s, addr := start(t, Options{})
	gone := conntest.Dial(t, addr)
	gone.Do("QUIT\r\n", "+OK\r\n")
	gone.ExpectEnd()
	present := conntest.Dial(t, addr)
	for range 100 {
		present.Do("PING\r\n", "+PONG\r\n")
	}
	stats, err := s.Do("INFO", "stats").Text()
	if !strings.Contains(stats, "total_net_input_bytes:606\r\ntotal_net_output_bytes:705\r\n") {
		t.Errorf("%s, %v", stats, err)
	}
}

func TestSlowlogOptionsMayBeZero(t *testing.T) {
	_, addr := start(t, Options{SlowlogMicros: new(0), SlowlogLength: new(2)})
	conntest.Dial(t, addr).Do("SLOWLOG LEN\r\nPING\r\nPING\r\nSLOWLOG LEN\r\n", ":0\r\n+PONG\r\n+PONG\r\n:2\r\n")
	_, addr = start(t, Options{SlowlogMicros: new(0), SlowlogLength: new(0)})
	conntest.Dial(t, addr).Do("PING\r\nSLOWLOG LEN\r\n", "+PONG\r\n:0\r\n")
}
