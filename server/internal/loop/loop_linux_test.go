package loop

import (
	"io"
	"net"
	"sync"
	"testing"

	"github.com/bitroll/bitroll/internal/prefetch"
)

// echo is a guest that repeats its input, after calling wait for a 'w'.
type echo struct {
	socket *Socket
	wait   func(*Socket)
	input  []byte
}

func (e *echo) Run() Outcome {
	e.input = make([]byte, 1)
	if _, err := e.socket.Read(e.input); err != nil {
		return Leave
	}
	if e.input[0] == 'w' {
		e.wait(e.socket)
	}
	return Later
}

func (e *echo) Reply() Outcome {
	_, _ = e.socket.Write(e.input)
	return Stay
}

func (*echo) Touches(*prefetch.Set) {}

// oneLoop is a pool whose loop ends only with the test. It has no watchdog, which
// would get a guest out of the way too, only later.
func oneLoop(t *testing.T) *Pool {
	p := NewPool()
	p.loops = p.loops[:1]
	p.Count(crowd)
	l := &p.loops[0]
	var err error
	if l.poller, err = newPoller(); err != nil {
		t.Fatal(err)
	}
	l.seats = map[int]*seat{}
	p.running.Go(l.run)
	t.Cleanup(func() { p.Count(-crowd); p.Wait() })
	return p
}

func host(t *testing.T, p *Pool, wait func(*Socket)) (client net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if client, err = net.Dial("tcp", listener.Addr().String()); err != nil {
		t.Fatal(err)
	}
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	var hosted sync.WaitGroup
	hosted.Go(func() {
		socket := Lend(conn)
		p.Host(socket, &echo{socket: socket, wait: wait}, nil)
		reclaimed, _ := socket.Reclaim()
		reclaimed.Close()
	})
	t.Cleanup(func() { client.Close(); hosted.Wait() })
	return client
}

func expect(t *testing.T, client net.Conn, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(client, got); err != nil || string(got) != want {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func TestGuestThatStepsAsideHoldsUpNobodyAndStays(t *testing.T) {
	const waiters = 20
	p, waiting, release := oneLoop(t), make(chan struct{}), make(chan struct{})
	wait := func(s *Socket) { s.StepAside(); waiting <- struct{}{}; <-release }
	clients := make([]net.Conn, waiters)
	for i := range clients {
		clients[i] = host(t, p, wait)
		_, _ = io.WriteString(clients[i], "w"+"more"[:i%5]) // Input may come during the wait.
		<-waiting
	}
	other := host(t, p, wait)
	_, _ = io.WriteString(other, "x")
	expect(t, other, "x")
	close(release)
	for i, client := range clients {
		expect(t, client, "w"+"more"[:i%5])
		_, _ = io.WriteString(client, "again")
		expect(t, client, "again")
	}
}
