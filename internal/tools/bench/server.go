package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"
)

// patience bounds every wait for a server.
const patience = 2 * time.Minute

// A server is a product's process, with a loopback port and a folder of its own.
type server struct {
	ctx     context.Context // its end stops the process
	product product
	scene   *scene
	parent  string // where dir is made

	dir, addr   string
	secure      *secureAddr // nil unless the scene asks for TLS
	pid         int
	emptyMemory int64 // anonymous resident bytes before the scene was filled
	terminate   context.CancelFunc
	peakMemory  atomic.Int64 // over all its processes so far
	unfinished  []*loop
	exited      chan struct{}
	failure     error // why the process ended unasked; set before exited is closed
}

// startFilled starts the server on a new folder and gives it the scene's data.
func (s *server) startFilled() (err error) {
	if s.dir, err = os.MkdirTemp(s.parent, "bench-"+s.product.name+"-"); err != nil {
		return err
	}
	if s.scene.preload != nil && s.product.isBitroll() {
		if err := s.scene.preload(s.dir); err != nil {
			return err
		}
	}
	if err := s.start(); err != nil || s.scene.fill == nil {
		return err
	}
	if whyNoMemory == "" {
		if s.emptyMemory, err = anonymousMemory(s.pid); err != nil {
			return err
		}
	}
	fill := script{spill: s.play}
	if err := s.scene.fill(&fill, s.product); err != nil {
		return err
	}
	return fill.flush()
}

// start returns once the server answers.
func (s *server) start() error {
	port, err := freePort()
	if err != nil {
		return err
	}
	ctx, terminate := context.WithCancel(s.ctx)
	var output bytes.Buffer
	args := s.product.args(port, s.dir, s.scene.sync)
	if s.scene.maxMemory != "" && s.product.isBitroll() {
		args = append(args, "--maxmemory", s.scene.maxMemory)
	}
	if s.scene.secure {
		if s.secure, err = newSecureAddr(s.dir); err != nil {
			terminate()
			return err
		}
		args = append(args, s.secure.args()...)
	}
	cmd := exec.CommandContext(ctx, s.product.binary, args...)
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = patience
	cmd.SysProcAttr = dieWithParent()
	if err := cmd.Start(); err != nil {
		terminate()
		return err
	}
	s.addr, s.pid = net.JoinHostPort("127.0.0.1", port), cmd.Process.Pid
	s.terminate, s.exited, s.failure = terminate, make(chan struct{}), nil
	go func() {
		defer close(s.exited)
		if err := cmd.Wait(); ctx.Err() == nil || err != nil && !cmd.ProcessState.Success() {
			s.failure = fmt.Errorf("%s ended with %v:\n%s", s.product.name, cmd.ProcessState, bytes.TrimSpace(output.Bytes()))
		}
	}()
	go s.watchMemory(s.pid, s.exited)
	return s.awaitFirstReply()
}

func (s *server) awaitFirstReply() error {
	var ping script
	ping.add("+PONG\r\n", "PING")
	for deadline := time.Now().Add(patience); ; {
		err := s.play(&ping)
		if err == nil || time.Now().After(deadline) {
			return err
		}
		select {
		case <-s.exited:
			return errors.New("did not start")
		case <-time.After(100 * time.Microsecond):
		}
	}
}

// stop shuts the server down cleanly and keeps its files.
func (s *server) stop() error {
	if s.terminate == nil {
		return nil
	}
	s.terminate()
	<-s.exited
	s.terminate = nil
	return s.failure
}

func (s *server) close() error {
	return errors.Join(s.stop(), os.RemoveAll(s.dir))
}

// play sends a script once, untimed, and checks its replies.
func (s *server) play(sc *script) error {
	c, err := dial(s.addr)
	if err != nil {
		return err
	}
	defer c.conn.Close()
	return c.play(sc)
}

// awaitIdle waits for background work to end, so that it cannot slow the next server's round,
// and returns the CPU time used so far.
func (s *server) awaitIdle() (time.Duration, error) {
	const interval = 100 * time.Millisecond
	used, err := cpuTime(s.pid)
	for deadline := time.Now().Add(patience); err == nil; {
		time.Sleep(interval)
		before := used
		if used, err = cpuTime(s.pid); used-before <= interval/10 {
			break
		}
		if time.Now().After(deadline) {
			return 0, fmt.Errorf("still busy %v after its last command", patience)
		}
	}
	return used, err
}

func freePort() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer l.Close()
	_, port, err := net.SplitHostPort(l.Addr().String())
	return port, err
}
