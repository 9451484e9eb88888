package loop

import (
	"errors"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// idleAfter is how long a loop of a few guests waits for input before it ends.
	idleAfter = 10 * time.Millisecond
	// spinFor is how long a busy loop looks for input before it sleeps. Waking a
	// thread takes a good part of that, much of it on the sender's core.
	spinFor = 40 * time.Microsecond
)

// poller finds the sockets that have input.
type poller struct {
	epoll  int
	spins  bool // there is another core for input to come from
	busy   bool // the last wait was short
	events []unix.EpollEvent
}

func newPoller() (*poller, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	return &poller{epoll: epoll, spins: runtime.GOMAXPROCS(0) > 1, events: make([]unix.EpollEvent, 256)}, err
}

func (p *poller) add(fd int) error {
	return unix.EpollCtl(p.epoll, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(fd)})
}

// remove fails only for a socket that is not there.
func (p *poller) remove(fd int) { _ = unix.EpollCtl(p.epoll, unix.EPOLL_CTL_DEL, fd, nil) }

func (p *poller) close() { _ = unix.Close(p.epoll) }

// wait returns no events after idleAfter. Otherwise it returns those of all the
// sockets, of which there are at most so many, so that they share one sync.
func (p *poller) wait(sockets int) []unix.EpollEvent {
	if sockets > len(p.events) {
		p.events = make([]unix.EpollEvent, 2*sockets)
	}
	start := time.Now()
	for p.busy && time.Since(start) < spinFor {
		n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(p.epoll), uintptr(unsafe.Pointer(&p.events[0])), uintptr(len(p.events)), 0, 0, 0)
		if errno == 0 && n > 0 {
			return p.events[:n]
		}
	}
	for {
		n, err := unix.EpollWait(p.epoll, p.events, int(idleAfter.Milliseconds()))
		if !errors.Is(err, unix.EINTR) {
			p.busy = p.spins && time.Since(start) < 2*spinFor
			return p.events[:max(n, 0)]
		}
	}
}
