package conn

import (
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/bitroll/bitroll/server/internal/conn/poller"
)

const (
	// maxBacklog bounds the input that is read ahead for one client.
	maxBacklog = 1 << 30
	// maxBacklogBeforeAuth does so for one that has yet to give the password.
	maxBacklogBeforeAuth = 64 << 10
	// stallTimeout is how long a write may stay blocked with the backlog full.
	stallTimeout = 5 * time.Second
)

var errBacklog = errors.New("too many requests sent without reading a reply")

// duplex is a connection that keeps reading while a write is blocked. Many
// clients write a whole pipeline before they read; once the socket's buffers are
// full, each side would otherwise wait for the other for ever.
//
// A write that the socket takes at once costs one system call and no goroutine.
// One goroutine at a time may use a duplex, and any may wake it.
type duplex struct {
	net.Conn
	eager        *eagerWriter   // nil if every write must be assumed to block
	attached     *poller.Socket // stands in for Conn, which is closed, between attach and detach
	waker        waker
	backlog      backlog
	limit        int
	readDeadline time.Time

	received, sent atomic.Int64 // bytes
}

func newDuplex(socket net.Conn, limit int) *duplex {
	return &duplex{Conn: socket, eager: newEagerWriter(socket), waker: waker{socket: socket}, limit: limit}
}

func (d *duplex) Read(p []byte) (n int, err error) {
	switch {
	case d.backlog.size > 0:
		n = d.backlog.take(p)
	case d.attached != nil:
		n, err = d.attached.Read(p)
	default:
		n, err = d.waker.read(p, d.readDeadline)
	}
	d.received.Add(int64(n))
	return n, err
}

func (d *duplex) Write(p []byte) (int, error) {
	d.sent.Add(int64(len(p)))
	return d.send(p)
}

// traffic may be called from any goroutine.
func (d *duplex) traffic() (received, sent int64) { return d.received.Load(), d.sent.Load() }

func (d *duplex) send(p []byte) (int, error) {
	if d.attached != nil {
		return d.attached.Write(p)
	}
	sent := d.eager.write(p)
	if sent == len(p) {
		return sent, nil
	}
	n, err := d.writeWhileReading(p[sent:])
	return sent + n, err
}

// attach makes reads and writes return without waiting, until detach. A wake then
// closes woken. If the socket cannot be attached, attach returns nil.
func (d *duplex) attach() (socket *poller.Socket, woken <-chan struct{}) {
	if d.attached = poller.FromConn(d.Conn); d.attached == nil {
		return nil, nil
	}
	return d.attached, d.waker.nextWake()
}

// detach returns the bytes that were written but not yet sent.
func (d *duplex) detach() (unsent []byte) {
	d.Conn, unsent = d.attached.ToConn()
	d.attached, d.eager = nil, newEagerWriter(d.Conn)
	d.waker.setSocket(d.Conn)
	return unsent
}

func (d *duplex) SetReadDeadline(t time.Time) error {
	d.readDeadline = t
	return d.Conn.SetReadDeadline(t)
}

func (d *duplex) SetDeadline(t time.Time) error {
	d.readDeadline = t
	return d.Conn.SetDeadline(t)
}

// writeWhileReading borrows the read deadline to stop its reader. Setting one
// fails only on a closed connection, whose reads and writes fail anyway.
func (d *duplex) writeWhileReading(p []byte) (int, error) {
	written, result := make(chan struct{}), make(chan error)
	_ = d.Conn.SetReadDeadline(time.Time{})
	go func() { result <- d.readAhead(written) }()

	n, err := d.Conn.Write(p)

	close(written)
	_ = d.Conn.SetReadDeadline(longAgo())
	if overflow := <-result; overflow != nil {
		return n, overflow
	}
	_ = d.Conn.SetReadDeadline(d.readDeadline)
	return n, err
}

// readAhead fills the backlog until a read fails. At the limit, a client that
// is reading is merely slowed down, and one that is not is cut off.
func (d *duplex) readAhead(written <-chan struct{}) error {
	for d.backlog.size < d.limit {
		// An error other than the deadline comes again after the backlog.
		if d.backlog.fill(d.Conn, d.limit-d.backlog.size) != nil {
			return nil
		}
	}
	select {
	case <-written:
		return nil
	case <-time.After(stallTimeout):
		_ = d.Close()
		return errBacklog
	}
}

// awaitWake returns once the duplex is woken. It reads ahead meanwhile, which is the
// only way to learn that the client has left.
func (d *duplex) awaitWake() error {
	_ = d.Conn.SetReadDeadline(time.Time{})
	defer d.Conn.SetReadDeadline(d.readDeadline) //nolint:errcheck // as in writeWhileReading
	for d.backlog.size < d.limit {
		if err := d.backlog.fill(&d.waker, d.limit-d.backlog.size); errors.Is(err, wokenError{}) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return errBacklog
}
