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

	"github.com/bitroll/bitroll/storage"
)

// lendingListener tells, for each connection, when the server has closed the one
// that it was given. Before the client's end, that means a loan.
type lendingListener struct {
	net.Listener
	accepted chan *net.TCPConn
}

func (l lendingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.accepted <- conn.(*net.TCPConn)
	}
	return conn, err
}

// lodger is a server that finds every batch light, and a way to connect to it.
type lodger struct {
	*Server
	lent func() *client // returns a client that has just been lent to a loop
}

func startLodger(t *testing.T, secure bool) lodger {
	t.Helper()
	s, l := open(t, Options{}), lendingListener{listen(t), make(chan *net.TCPConn, 1)}
	s.lightBatch = time.Hour
	serverConfig, clientConfig := selfSigned(t)
	if !secure {
		serverConfig = nil
	}
	go func() { _ = s.serve(l, serverConfig) }()
	return lodger{s, func() *client {
		c, far := dial(t, l.Addr().String()), <-l.accepted
		if secure {
			c = newClient(t, tls.Client(c.Conn, clientConfig))
		}
		for range 2 * minProbation {
			c.do("PING\r\n", "+PONG\r\n")
		}
		if err := far.SetNoDelay(true); !errors.Is(err, net.ErrClosed) {
			t.Fatalf("the connection was not lent: %v", err)
		}
		return c
	}}
}

func TestLentConnection(t *testing.T) {
	word := strings.Repeat("x", 1000)
	for name, check := range map[string]func(*testing.T, lodger){
		"writes a whole pipeline before it reads": func(_ *testing.T, s lodger) {
			s.lent().do(strings.Repeat("ECHO "+word+"\r\n", 20_000), strings.Repeat("$1000\r\n"+word+"\r\n", 20_000))
		},
		"fills the socket with small replies": func(_ *testing.T, s lodger) {
			c := s.lent()
			c.do("SET k "+word+"\r\n", "+OK\r\n")
			for range 10_000 {
				c.send("GET k\r\n")
			}
			c.expect(strings.Repeat("$1000\r\n"+word+"\r\n", 10_000))
		},
		"asks for a long reply": func(_ *testing.T, s lodger) {
			const length = 16 << 20
			s.lent().do(fmt.Sprintf("SETBIT k %d 0\r\nGET k\r\nPING\r\n", 8*length-1),
				fmt.Sprintf(":0\r\n$%d\r\n%s\r\n+PONG\r\n", length, make([]byte, length)))
		},
		"sends a command in pieces": func(_ *testing.T, s lodger) {
			c := s.lent()
			for _, b := range "*2\r\n$4\r\nECHO\r\n$2\r\nhi\r\n" {
				c.send(string(b))
			}
			c.expect("$2\r\nhi\r\n")
		},
		"quits": func(_ *testing.T, s lodger) {
			c := s.lent()
			c.do("INCR n\r\nQUIT\r\nINCR n\r\n", ":1\r\n+OK\r\n")
			c.expectEnd()
			s.lent().do("GET n\r\n", "$1\r\n1\r\n")
		},
		"breaks the protocol": func(_ *testing.T, s lodger) {
			c := s.lent()
			c.do("INCR n\r\n*1\r\n$x\r\n", ":1\r\n-ERR Protocol error: invalid bulk length\r\n")
			c.expectEnd()
		},
		"half closes": func(t *testing.T, s lodger) {
			c := s.lent()
			c.send("INCR n\r\n")
			if err := c.Conn.(interface{ CloseWrite() error }).CloseWrite(); err != nil {
				t.Fatal(err)
			}
			c.expect(":1\r\n")
			c.expectEnd()
		},
		"gets pushes": func(_ *testing.T, s lodger) { checkPushes(s.lent(), s.lent()) },
		"ends with the server": func(t *testing.T, s lodger) {
			c := s.lent()
			if err := s.Close(); err != nil {
				t.Error(err)
			}
			c.expectEnd()
		},
		"waits for a key without holding up the others": func(t *testing.T, s lodger) {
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
			other, waiter := s.lent(), s.lent()
			waiter.send("INCR held\r\n")
			for i := range 100 {
				other.do("INCR free\r\n", fmt.Sprintf(":%d\r\n", i+1))
			}
			close(release)
			waiter.expect(":1\r\n")
			holder.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) { check(t, startLodger(t, false)) })
		t.Run(name+" over TLS", func(t *testing.T) { check(t, startLodger(t, true)) })
	}
}

func TestLentConnectionRepliesOnlyAfterASync(t *testing.T) {
	s := startLodger(t, false)
	c := s.lent()
	for i := range 200 {
		c.do("INCR n\r\n", fmt.Sprintf(":%d\r\n", i+1))
		tx := s.store.NewTx()
		tx.Declare(0, []byte("n"), storage.Read)
		if err := tx.Run(0, func() error { return nil }); err != nil || !tx.Durable() {
			t.Fatalf("write %d was acknowledged before its sync: %v", i, err)
		}
	}
}

func TestProbationGrowsUntilALoanPays(t *testing.T) {
	h := habits{light: lightBatch, probation: minProbation}
	for range 20 {
		h.endLoan(1)
	}
	if h.probation != maxProbation {
		t.Errorf("probation is %d after short loans", h.probation)
	}
	if h.endLoan(4 * maxProbation); h.probation != minProbation {
		t.Errorf("probation is %d after a long loan", h.probation)
	}
	if h.note(time.Second); !h.fitsLoop() {
		t.Error("one slow batch ends a loan")
	}
	for range 8 {
		h.note(4 * lightBatch)
	}
	if h.fitsLoop() {
		t.Error("heavy batches stay in a loop")
	}
}

func TestCloseLeaksNothingAfterLoans(t *testing.T) {
	for _, secure := range []bool{false, true} {
		leaks, s := leakCheck(t), startLodger(t, secure)
		s.lent().Close()
		var clients []*client
		var busy sync.WaitGroup
		for range 4 {
			c := s.lent()
			clients = append(clients, c)
			busy.Go(func() { // keeps the loop running until the server ends
				for err := error(nil); err == nil; _, err = c.in.ReadString('\n') {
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

// A loop that goes idle returns its guests anyway, which would hide a lost wake from a client.
func TestWakeRecallsALoanAndOutlastsIt(t *testing.T) {
	for _, wakeFirst := range []bool{true, false} {
		l := listen(t)
		dial(t, l.Addr().String())
		socket, err := l.Accept()
		if err != nil {
			t.Fatal(err)
		}
		d := newDuplex(socket, maxBacklog)
		if wakeFirst {
			d.waker.wake()
		}
		_, recall := d.lend()
		if !wakeFirst {
			d.waker.wake()
		}
		select {
		case <-recall:
		default:
			t.Errorf("wake first %v: the loan is not recalled", wakeFirst)
		}
		d.reclaim()
		_ = d.SetReadDeadline(time.Now().Add(patience))
		if _, err := d.Read(make([]byte, 1)); !errors.Is(err, wokenError{}) {
			t.Errorf("wake first %v: the next read gives %v", wakeFirst, err)
		}
		d.Close()
	}
}

func TestClientInACrowdIsLentSooner(t *testing.T) {
	h := habits{light: lightBatch, probation: minProbation}
	if h.proven(false) || !h.proven(true) {
		t.Errorf("at the start: proven alone %t, in a crowd %t", h.proven(false), h.proven(true))
	}
	if h.endLoan(0); h.proven(true) {
		t.Error("proven straight after a short loan")
	}
	for range 20 {
		h.waited = true
		h.note(time.Second)
	}
	if !h.fitsLoop() {
		t.Error("waiting for a key counts as heavy work")
	}
}
