package endpoint

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/redcon"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
	"github.com/bitroll/bitroll/internal/info"
)

const replyTimeout = time.Minute

// Server says how to reach a running server.
type Server struct {
	host, socket, password string
	port                   uint
	tls                    bool
	certificates
}

func (t *Server) Declare(flags cli.Flags) {
	flags.StringVar(&t.host, "host", "", "")
	flags.UintVar(&t.port, "port", 0, "")
	flags.StringVar(&t.socket, "unixsocket", "", "")
	flags.StringVar(&t.password, "password", os.Getenv(config.PasswordVariable), "")
	flags.BoolVar(&t.tls, "tls", false, "")
	t.declare(flags, "")
}

func (t *Server) Validate() error {
	host, port, err := net.SplitHostPort(t.host)
	switch {
	case err == nil:
		return cli.UsageError(fmt.Sprintf("--host takes no port; try: --host %s --port %s", host, port))
	case t.port > 65535:
		return cli.UsageError("--port must be from 1 to 65535; try: --port 6379")
	case t.socket != "" && (t.host != "" || t.port != 0 || t.encrypted()):
		return cli.UsageError("--unixsocket goes without --host, --port and TLS; try: --unixsocket " + t.socket)
	case t.keyFile != "" && t.certFile == "":
		return cli.UsageError("--key needs its certificate; try: --cert client.crt --key " + t.keyFile)
	}
	return nil
}

func (t *Server) encrypted() bool { return t.tls || t.caFile != "" || t.certFile != "" }

func (t *Server) dial(ctx context.Context) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: replyTimeout}
	if t.socket != "" {
		return dialer.DialContext(ctx, "unix", t.socket)
	}
	address := net.JoinHostPort(cmp.Or(t.host, "127.0.0.1"), fmt.Sprint(cmp.Or(t.port, 6379)))
	if !t.encrypted() {
		return dialer.DialContext(ctx, "tcp", address)
	}
	encryption := new(tls.Config)
	if err := t.load(encryption); err != nil {
		return nil, err
	}
	return (&tls.Dialer{NetDialer: dialer, Config: encryption}).DialContext(ctx, "tcp", address)
}

// remote is a connection to a server, for the few commands that a backup needs.
type remote struct {
	conn    net.Conn
	replies *bufio.Reader
}

func (t *Server) connect(ctx context.Context) (*remote, error) {
	conn, err := t.dial(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot connect: %w; check --host and --port, or --unixsocket, and the TLS options", err)
	}
	return &remote{conn, bufio.NewReader(conn)}, nil
}

func (r *remote) hangUp() { _ = r.conn.Close() }

// greet logs in and makes sure of the server, since Redis has the same default port.
func (r *remote) greet(password string) error {
	if err := r.logIn(password); err != nil {
		return err
	}
	reply, err := r.call('$', replyTimeout, "INFO", "server")
	if err != nil {
		return err
	}
	size, err := strconv.ParseUint(reply, 10, 16)
	if err != nil {
		return errNotBitroll
	}
	text := make([]byte, int(size)+len("\r\n"))
	if _, err := io.ReadFull(r.replies, text); err != nil {
		return lost(err)
	}
	if info.Parse(string(text)).Fields["bitroll_version"] == "" {
		return errNotBitroll
	}
	return nil
}

// logIn gives the password only to a server that asks for one.
func (r *remote) logIn(password string) error {
	_, err := r.call('+', replyTimeout, "PING")
	if refusal, ok := errors.AsType[serverError](err); !ok || !strings.HasPrefix(string(refusal), "NOAUTH") {
		return err
	}
	if password == "" {
		return errors.New("the server needs a password; set " + config.PasswordVariable)
	}
	_, err = r.call('+', replyTimeout, "AUTH", password)
	return err
}

type serverError string

func (e serverError) Error() string { return fmt.Sprintf("the server says %q", string(e)) }

// call returns the first line of a reply of the given kind. A zero timeout is none.
func (r *remote) call(kind byte, timeout time.Duration, words ...string) (string, error) {
	var deadline time.Time
	if timeout > 0 {
		deadline = time.Now().Add(timeout)
	}
	_ = r.conn.SetDeadline(deadline) // On a closed connection the write fails too.
	request := redcon.AppendArray(nil, len(words))
	for _, word := range words {
		request = redcon.AppendBulkString(request, word)
	}
	if _, err := r.conn.Write(request); err != nil {
		return "", lost(err)
	}
	line, err := r.replies.ReadSlice('\n')
	if err != nil {
		return "", lost(err)
	}
	switch text := strings.TrimSpace(string(line[1:])); line[0] {
	case kind:
		return text, nil
	case '-':
		return "", serverError(text)
	}
	return "", errNotBitroll
}

var errNotBitroll = errors.New("that is not a Bitroll server; --host and --port, by default 127.0.0.1 and 6379, must name Bitroll rather than Redis or the dashboard")

func lost(err error) error {
	return fmt.Errorf("lost the connection (%w); check that the server is running, and whether its port needs --tls", err)
}

// Backup has the server take a backup, which the caller reads and closes.
// asked is called before the wait for it.
func (t *Server) Backup(ctx context.Context, asked func()) (backup io.ReadCloser, size int64, err error) {
	r, err := t.connect(ctx)
	if err != nil {
		return nil, 0, err
	}
	stop := context.AfterFunc(ctx, r.hangUp)
	s := &snapshotReader{remote: r, stop: stop}
	if err = r.greet(t.password); err == nil {
		asked()
		s.left, err = r.takeSnapshot()
	}
	if err != nil {
		return nil, 0, errors.Join(err, s.Close())
	}
	return s, s.left, nil
}

func (r *remote) takeSnapshot() (size int64, err error) {
	reply, err := r.call(':', 0, "SNAPSHOT", "TAKE") // It takes as long as the data is large.
	if err != nil {
		return 0, err
	}
	size, err = strconv.ParseInt(reply, 10, 64)
	if err != nil {
		return 0, errNotBitroll
	}
	return size, nil
}

// snapshotReader reads the backup that a server holds for this connection.
type snapshotReader struct {
	*remote
	left int64
	stop func() bool // ends the watch on the context
}

func (s *snapshotReader) Close() error {
	s.stop()
	s.hangUp()
	return nil
}

func (s *snapshotReader) Read(p []byte) (int, error) {
	if s.left <= 0 {
		return 0, io.EOF
	}
	reply, err := s.call('$', replyTimeout, "SNAPSHOT", "READ", strconv.Itoa(len(p)))
	if err != nil {
		return 0, err
	}
	n, err := strconv.Atoi(reply)
	if err != nil || n <= 0 || n > len(p) {
		return 0, errNotBitroll
	}
	if _, err := io.ReadFull(s.replies, p[:n]); err != nil {
		return 0, lost(err)
	}
	if _, err := s.replies.Discard(len("\r\n")); err != nil {
		return 0, lost(err)
	}
	s.left -= int64(n)
	return n, nil
}
