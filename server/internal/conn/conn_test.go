package conn

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bitroll/bitroll/internal/prefetch"
	"github.com/bitroll/bitroll/server/internal/conn/conntest"
	"github.com/bitroll/bitroll/server/internal/resp"
)

// echoSession answers each command with its name.
type echoSession struct {
	replies resp.Writer
	work    time.Duration // that each command takes
	syncErr error

	executed, syncs, mostPending int
}

func (*echoSession) Prefetch([][][]byte)   {}
func (*echoSession) AppendPushes()         {}
func (*echoSession) NeedsAuth() bool       { return false }
func (*echoSession) Durable() bool         { return false }
func (*echoSession) Parked() bool          { return false }
func (*echoSession) Publish()              {}
func (*echoSession) Idle()                 {}
func (*echoSession) Sent()                 {}
func (*echoSession) Touches(*prefetch.Set) {}
func (*echoSession) Trim()                 {}

func (s *echoSession) ExecuteSome(requests [][][]byte) int {
	time.Sleep(s.work)
	s.executed++
	s.replies.Bulk(requests[0][0])
	return 1
}

func (s *echoSession) Sync() error {
	s.syncs++
	s.mostPending = max(s.mostPending, s.replies.Len())
	return s.syncErr
}

func (s *echoSession) Closing() bool { return false }

// servePipe serves s over net.Pipe, which has no buffer, so every write blocks.
func servePipe(ctx context.Context, t *testing.T, s *echoSession) (*conntest.Client, *connection, <-chan error) {
	near, far := net.Pipe()
	conn, ended := newConnection(far, s, &s.replies), make(chan error, 1)
	go func() {
		defer conn.close()
		ended <- conn.serve(ctx)
	}()
	return conntest.NewClient(t, near), conn, ended
}

func TestOneSyncPerBatch(t *testing.T) {
	var s echoSession
	c, _, _ := servePipe(t.Context(), t, &s)
	c.Do(strings.Repeat("a\n", 100), strings.Repeat("$1\r\na\r\n", 100))
	if s.syncs != 1 {
		t.Errorf("%d syncs", s.syncs)
	}
}

func TestNoReplyAfterAFailedSync(t *testing.T) {
	s := echoSession{syncErr: errors.New("disk full")}
	c, _, ended := servePipe(t.Context(), t, &s)
	c.Send("a\n")
	c.ExpectEnd()
	if err := <-ended; !errors.Is(err, s.syncErr) {
		t.Errorf("ended with %v", err)
	}
}

func TestMemoryIsBoundedAndGivenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s echoSession
		c, conn, _ := servePipe(t.Context(), t, &s)
		const reply = "$1\r\na\r\n"
		c.Send(strings.Repeat("a\n", 200_000))
		time.Sleep(2 * trimInterval) // the trim deadline must not end a blocked write's reading
		c.Do("b\n", strings.Repeat(reply, 200_000)+"$1\r\nb\r\n")
		if s.mostPending >= maxPendingReplies+len(reply) {
			t.Errorf("%d bytes of replies were pending", s.mostPending)
		}
		time.Sleep(trimInterval)
		synctest.Wait()
		if held := conn.requests.Size() + s.replies.Size(); held > idleMemory {
			t.Errorf("an idle connection holds %d bytes", held)
		}
		c.Do("a\n", reply)
	})
}

func TestStopLetsTheRunningCommandReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		s := echoSession{work: 10 * closeGrace}
		c, _, _ := servePipe(ctx, t, &s)
		c.Send("a\nb\n")
		synctest.Wait()
		stop()
		c.Expect("$1\r\na\r\n")
		c.ExpectEnd()
		if s.executed != 1 {
			t.Errorf("%d commands ran", s.executed)
		}
	})
}

func TestFullBacklog(t *testing.T) {
	const limit = 10_000
	for name, c := range map[string]struct {
		readsAfter time.Duration
		want       error
	}{
		"slows a client that reads":       {stallTimeout / 2, nil},
		"cuts off a client that does not": {stallTimeout * 2, errBacklog},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				near, far := net.Pipe()
				defer near.Close()
				go func() { _, _ = near.Write(make([]byte, 2*limit)) }()
				defer time.AfterFunc(c.readsAfter, func() { _, _ = io.Copy(io.Discard, near) }).Stop()
				d := newDuplex(far, limit)
				if _, err := d.Write([]byte("reply")); !errors.Is(err, c.want) || d.backlog.size != limit {
					t.Errorf("Write = %v with %d bytes read ahead", err, d.backlog.size)
				}
			})
		})
	}
}

type panicSession struct{ echoSession }

func (*panicSession) ExecuteSome([][][]byte) int { panic("a bug in a command") }

func TestPanicEndsTheProcess(t *testing.T) {
	const child = "BITROLL_TEST_PANIC"
	if os.Getenv(child) != "" {
		near, far := net.Pipe()
		go func() { _ = newConnection(far, new(panicSession), new(resp.Writer)).serve(t.Context()) }()
		c := conntest.NewClient(t, near)
		c.Send("PING\r\n")
		c.ExpectEnd()
		return
	}
	t.Setenv(child, "1")
	out, err := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "panic: a bug in a command") {
		t.Errorf("%v: %s", err, out)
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
