package conn

import (
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// wakeGrace is how long a read that starts after a wake still looks for input.
// Without it a steady flow of pushes would keep a client's requests from being read.
const wakeGrace = time.Millisecond

// wokenError ends a read that was woken. It is temporary, so TLS survives it.
type wokenError struct{}

func (wokenError) Error() string   { return "read woken" }
func (wokenError) Timeout() bool   { return true }
func (wokenError) Temporary() bool { return true }

// A waker lets any goroutine end the current or the next wait for input. It
// borrows the socket's read deadline, but only while a read of its own waits.
type waker struct {
	mu             sync.Mutex
	socket         net.Conn
	waiting, woken bool
	signal         chan struct{} // for the next wake to close
}

func (w *waker) wake() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.woken = true; w.waiting {
		_ = w.socket.SetReadDeadline(longAgo())
	}
	if w.signal != nil {
		close(w.signal)
		w.signal = nil
	}
}

// limitWrites lets any goroutine set the socket's write deadline.
func (w *waker) limitWrites(deadline time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.socket.SetWriteDeadline(deadline)
}

// nextWake returns a channel that is closed once there is a wake for read to report.
func (w *waker) nextWake() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	signal := make(chan struct{})
	if w.woken {
		close(signal)
	} else {
		w.signal = signal
	}
	return signal
}

// setSocket continues with another socket.
func (w *waker) setSocket(socket net.Conn) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.socket, w.signal = socket, nil
}

// read reads from the socket, whose read deadline is and stays deadline. A wake
// is remembered until a read reports it.
func (w *waker) read(p []byte, deadline time.Time) (int, error) {
	w.mu.Lock()
	if w.waiting = !w.woken; w.woken {
		_ = w.socket.SetReadDeadline(time.Now().Add(wakeGrace))
	}
	w.mu.Unlock()

	n, err := w.socket.Read(p)

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting = false; w.woken {
		_ = w.socket.SetReadDeadline(deadline)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			w.woken, err = false, wokenError{}
		}
	}
	return n, err
}

// Read is read without a deadline. It reports a wake even while input keeps coming.
func (w *waker) Read(p []byte) (int, error) {
	n, err := w.read(p, time.Time{})
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil && w.woken {
		w.woken, err = false, wokenError{}
	}
	return n, err
}

// longAgo is a deadline that ends a wait at once.
func longAgo() time.Time { return time.Unix(1, 0) }
