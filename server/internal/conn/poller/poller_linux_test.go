package poller

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/bitroll/bitroll/internal/prefetch"
	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

// echo is a handler that repeats its input, a byte in each round. It calls wait
// in its Run for a 'w', and in its Reply for an 'r'.
type echo struct {
	socket *Socket
	wait   func(*Socket)
	input  []byte
	ended  bool

	inTurn   atomic.Bool
	detached atomic.Int64 // times
}

func (e *echo) Run() Outcome {
	e.inTurn.Store(true)
	defer e.inTurn.Store(false)
	input := make([]byte, 1)
	if _, err := e.socket.Read(input); errors.Is(err, NoInputError{}) {
		return Stay
	} else if err != nil {
		e.ended = true
		return Detach
	}
	if e.input = input; input[0] == 'w' {
		e.wait(e.socket)
	}
	return Later
}

func (e *echo) Reply() Outcome {
	e.inTurn.Store(true)
	defer e.inTurn.Store(false)
	if e.input[0] == 'r' {
		e.wait(e.socket)
	}
	_, _ = e.socket.Write(e.input)
	e.input = nil
	return Stay
}

func (*echo) Touches(*prefetch.Set) {}

// onePoller makes all sockets share a poller, however many cores there are.
func onePoller(t *testing.T) *Pool {
	p := NewPool()
	p.pollers = p.pollers[:1]
	p.Count(crowd)
	t.Cleanup(func() { p.Count(-crowd); p.Wait() })
	return p
}

// onePollerWithoutWatchdog leaves HandOff as the only way past a waiting handler.
func onePollerWithoutWatchdog(t *testing.T) *Pool {
	p := onePoller(t)
	only := &p.pollers[0]
	var err error
	if only.epoll, err = newEpoll(); err != nil {
		t.Fatal(err)
	}
	only.attached = map[int]*attachment{}
	p.running.Go(only.run)
	return p
}

// connect returns a client of an echo that reads only while it is attached. It
// attaches again whenever it is detached, until the client leaves.
func connect(t *testing.T, p *Pool, wait func(*Socket)) (*conntest.Client, *echo) {
	listener := conntest.Listen(t)
	client := conntest.Dial(t, listener.Addr().String())
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	e := &echo{socket: FromConn(conn), wait: wait}
	var serving sync.WaitGroup
	serving.Go(func() {
		for !e.ended {
			p.Attach(e.socket, e, nil)
			if e.inTurn.Load() {
				t.Error("a socket was detached during its turn")
			}
			if e.detached.Add(1); e.input != nil {
				e.Reply()
			}
		}
		conn, _ := e.socket.ToConn()
		conn.Close()
	})
	t.Cleanup(func() { client.Close(); serving.Wait() })
	return client, e
}

func TestHandlerThatHandsOffHoldsUpNobodyAndStays(t *testing.T) {
	const waiters = 20
	p, waiting := onePollerWithoutWatchdog(t), make(chan struct{})
	release, open := context.WithCancel(t.Context())
	wait := func(s *Socket) { s.HandOff(); waiting <- struct{}{}; <-release.Done() }
	clients := make([]*conntest.Client, waiters)
	for i := range clients {
		clients[i], _ = connect(t, p, wait)
		clients[i].Send("w" + "also"[:i%5]) // Input may come during the wait.
		<-waiting
	}
	other, _ := connect(t, p, wait)
	other.Do("x", "x")

	open()
	for i, client := range clients {
		client.Expect("w" + "also"[:i%5])
		client.Do("again", "again")
	}
}

// The stuck handlers never call HandOff, so only the watchdog can get the poller past them.
func TestWatchdogGetsPastStuckTurnsAndDetachesThem(t *testing.T) {
	for stuckIn, input := range map[string]string{"Run": "w", "Reply": "r"} {
		t.Run(stuckIn, func(t *testing.T) {
			const stuck = 3 // The watchdog must go on after it has replaced a runner.
			p, waiting := onePoller(t), make(chan struct{}, stuck)
			release, open := context.WithCancel(t.Context())
			wait := func(*Socket) { waiting <- struct{}{}; <-release.Done() }
			other, _ := connect(t, p, wait)

			detachedBefore := map[*echo]int64{}
			var clients []*conntest.Client
			for range stuck {
				client, e := connect(t, p, wait)
				clients, detachedBefore[e] = append(clients, client), e.detached.Load()
				client.Send(input)
				<-waiting
				other.Do("x", "x")
			}

			open()
			for _, client := range clients {
				client.Expect(input)
				client.Do("again", "again")
			}
			for e, before := range detachedBefore {
				if e.detached.Load() == before {
					t.Error("a socket that held the poller up is still attached")
				}
			}
		})
	}
}
