package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bitroll/bitroll/server/internal/conn"
	"github.com/bitroll/bitroll/server/internal/conn/conntest"
	"github.com/bitroll/bitroll/storage"
)

// attachListener tells, for each connection, when the server has closed the one
// that it was given. Before the client's end, that means that it is attached.
type attachListener struct {
	net.Listener
	accepted chan *net.TCPConn
}

func (l attachListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.accepted <- conn.(*net.TCPConn)
	}
	return conn, err
}

// attachingServer is a server that finds every batch light, and a way to connect to it.
type attachingServer struct {
	*Server
	attached func() *conntest.Client // returns a client that has just been attached to a poller
}

func startAttaching(t *testing.T, secure bool) attachingServer {
	t.Helper()
	s, l := open(t, Options{}), attachListener{conntest.Listen(t), make(chan *net.TCPConn, 1)}
	s.connections.LightBatch = time.Hour
	serverConfig, clientConfig := selfSigned(t)
	if !secure {
		serverConfig = nil
	}
	go func() { _ = s.serve(l, serverConfig) }()
	return attachingServer{s, func() *conntest.Client {
		c, far := conntest.Dial(t, l.Addr().String()), <-l.accepted
		if secure {
			c = conntest.NewClient(t, tls.Client(c.Conn, clientConfig))
		}
		for range 2 * conn.MinStreak {
			c.Do("PING\r\n", "+PONG\r\n")
		}
		if err := far.SetNoDelay(true); !errors.Is(err, net.ErrClosed) {
			t.Fatalf("the connection was not attached: %v", err)
		}
		return c
	}}
}

func TestAttachedConnection(t *testing.T) {
	word := strings.Repeat("x", 1000)
	for name, check := range map[string]func(*testing.T, attachingServer){
		"writes a whole pipeline before it reads": func(_ *testing.T, s attachingServer) {
			s.attached().Do(strings.Repeat("ECHO "+word+"\r\n", 20_000), strings.Repeat("$1000\r\n"+word+"\r\n", 20_000))
		},
		"fills the socket with small replies": func(_ *testing.T, s attachingServer) {
			c := s.attached()
			c.Do("SET k "+word+"\r\n", "+OK\r\n")
			for range 10_000 {
				c.Send("GET k\r\n")
			}
			c.Expect(strings.Repeat("$1000\r\n"+word+"\r\n", 10_000))
		},
		"asks for a long reply": func(_ *testing.T, s attachingServer) {
			const length = 16 << 20
			s.attached().Do(fmt.Sprintf("SETBIT k %d 0\r\nGET k\r\nPING\r\n", 8*length-1),
				fmt.Sprintf(":0\r\n$%d\r\n%s\r\n+PONG\r\n", length, make([]byte, length)))
		},
		"sends a command in pieces": func(_ *testing.T, s attachingServer) {
			c := s.attached()
			for _, b := range "*2\r\n$4\r\nECHO\r\n$2\r\nhi\r\n" {
				c.Send(string(b))
			}
			c.Expect("$2\r\nhi\r\n")
		},
		"quits": func(_ *testing.T, s attachingServer) {
			c := s.attached()
			c.Do("INCR n\r\nQUIT\r\nINCR n\r\n", ":1\r\n+OK\r\n")
			c.ExpectEnd()
			s.attached().Do("GET n\r\n", "$1\r\n1\r\n")
		},
		"breaks the protocol": func(_ *testing.T, s attachingServer) {
			c := s.attached()
			c.Do("INCR n\r\n*1\r\n$x\r\n", ":1\r\n-ERR Protocol error: invalid bulk length\r\n")
			c.ExpectEnd()
		},
		"half closes": func(t *testing.T, s attachingServer) {
			c := s.attached()
			c.Send("INCR n\r\n")
			if err := c.Conn.(interface{ CloseWrite() error }).CloseWrite(); err != nil {
				t.Fatal(err)
			}
			c.Expect(":1\r\n")
			c.ExpectEnd()
		},
		"gets pushes": func(_ *testing.T, s attachingServer) { checkPushes(s.attached(), s.attached()) },
		"ends with the server": func(t *testing.T, s attachingServer) {
			c := s.attached()
			if err := s.Close(); err != nil {
				t.Error(err)
			}
			c.ExpectEnd()
		},
		"waits for a key without holding up the others": func(t *testing.T, s attachingServer) {
			held, release := make(chan struct{}), make(chan struct{})
			var holder sync.WaitGroup
			holder.Go(func() {
				tx := s.store.NewTx()
				tx.Declare(0, []byte("held"), storage.Write)
				if err := tx.Run(0, func() error { close(held); <-release; return nil }); err != nil {
					t.Error(err)
				}
			})
			<-held
			other, waiter := s.attached(), s.attached()
			waiter.Send("INCR held\r\n")
			for i := range 100 {
				other.Do("INCR free\r\n", fmt.Sprintf(":%d\r\n", i+1))
			}
			close(release)
			waiter.Expect(":1\r\n")
			holder.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) { check(t, startAttaching(t, false)) })
		t.Run(name+" over TLS", func(t *testing.T) { check(t, startAttaching(t, true)) })
	}
}

func TestAttachedConnectionRepliesOnlyAfterASync(t *testing.T) {
	s := startAttaching(t, false)
	c := s.attached()
	for i := range 200 {
		c.Do("INCR n\r\n", fmt.Sprintf(":%d\r\n", i+1))
		tx := s.store.NewTx()
		tx.Declare(0, []byte("n"), storage.Read)
		if err := tx.Run(0, func() error { return nil }); err != nil || !tx.Durable() {
			t.Fatalf("write %d was acknowledged before its sync: %v", i, err)
		}
	}
}

func TestCloseLeaksNothingAfterAttaching(t *testing.T) {
	for _, secure := range []bool{false, true} {
		leaks, s := leakCheck(t), startAttaching(t, secure)
		s.attached().Close()
		var clients []*conntest.Client
		var busy sync.WaitGroup
		for range 4 {
			c := s.attached()
			clients = append(clients, c)
			busy.Go(func() { // keeps the poller running until the server ends
				for err := error(nil); err == nil; _, err = c.In.ReadString('\n') {
					_, _ = c.Write([]byte("PING\r\n"))
				}
			})
		}
		closeAndExpectNoLeak(t, s.Server, leaks, func() {
			busy.Wait()
			for _, c := range clients {
				c.Close()
			}
		})
	}
}
