package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// Past memoryCap the kernel refuses the server more, and it dies. A connection lasts timeCap.
	memoryCap = 6 << 30
	timeCap   = 2 * time.Minute
)

func fullSize() bool { return os.Getenv("BITROLL_SOAK") != "" }

func sized(quick, full int) int {
	if fullSize() {
		return full
	}
	return quick
}

func launchCapped(t *testing.T, binary, dir string) *process {
	t.Helper()
	p := launch(t, binary, "--dir", dir)
	if err := unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil); err != nil {
		t.Fatal(err)
	}
	return p
}

// peakMemory returns the most bytes that the server has had resident.
func (p *process) peakMemory(t *testing.T) int {
	t.Helper()
	kilobytes := p.figure("status", "VmHWM")
	if kilobytes == 0 {
		t.Fatal("the server is gone")
	}
	return kilobytes << 10
}

// rawClient writes all its requests before it reads.
type rawClient struct {
	t *testing.T
	net.Conn
	in *bufio.Reader
}

func (p *process) dialRaw(t *testing.T) rawClient {
	t.Helper()
	conn, err := net.Dial("tcp", p.address("address"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(timeCap))
	return rawClient{t, conn, bufio.NewReader(conn)}
}

func (c rawClient) do(requests, want string) {
	c.t.Helper()
	if _, err := io.WriteString(c.Conn, requests); err != nil {
		c.t.Fatal(err)
	}
	got := make([]byte, len(want))
	if n, err := io.ReadFull(c.in, got); err != nil || string(got) != want {
		c.t.Fatalf("%.60q: got %.200q, %v; want %.200q", requests, got[:n], err, want)
	}
}

// skipTo reads whole lines up to and including last, and counts the errors among them.
func (c rawClient) skipTo(last string) (failures int) {
	c.t.Helper()
	for {
		line, err := c.in.ReadSlice('\n')
		switch {
		case string(line) == last:
			return failures
		case len(line) == 0:
			c.t.Fatal(err)
		case bytes.HasPrefix(line, []byte("-ERR")):
			failures++
		}
	}
}

func bulk(s string) string { return "$" + strconv.Itoa(len(s)) + "\r\n" + s + "\r\n" }

// withNumbers returns a request of the words, and then of the numbers below n.
func withNumbers(n int, words ...string) string {
	request := fmt.Appendf(nil, "*%d\r\n", len(words)+n)
	for _, word := range words {
		request = append(request, bulk(word)...)
	}
	for i := range n {
		request = append(request, bulk(strconv.Itoa(i))...)
	}
	return string(request)
}

func TestSoakRequests(t *testing.T) {
	binary := build(t)
	cases := map[string]func(*testing.T, *process){
		"arguments": manyArguments, "pipeline": longPipeline, "idle": idleConnections, "declared": declaredLengths,
	}
	if fullSize() { // package command tests these with lower limits
		cases["replies"], cases["growth"], cases["queue"] = hugeReplies, hugeGrowth, hugeQueue
	}
	for name, run := range cases {
		t.Run(name, func(t *testing.T) {
			p := launchCapped(t, binary, t.TempDir())
			run(t, p)
			t.Logf("peak memory %d MB", p.peakMemory(t)>>20)
		})
	}
	t.Run("value", func(t *testing.T) { longestValue(t, binary) })
}

func longestValue(t *testing.T, binary string) {
	dir, random := t.TempDir(), randomBytes(sized(4<<20, 512<<20))
	value := bulk(string(random))
	for _, request := range []string{"*3\r\n$3\r\nSET\r\n$1\r\nk\r\n" + value, "SAVE\r\n", "SELECT 0\r\n"} {
		p := launchCapped(t, binary, dir)
		c := p.dialRaw(t)
		c.do(request, "+OK\r\n")
		c.do("GET k\r\n", value)
		t.Logf("peak memory %d MB", p.peakMemory(t)>>20)
		p.kill()
	}
}

func manyArguments(t *testing.T, p *process) {
	c, n := p.dialRaw(t), sized(10_000, 1_000_000)
	c.do(withNumbers(n, "MSET"), "+OK\r\n")
	c.do(withNumbers(n, "DEL"), fmt.Sprintf(":%d\r\n", n/2))
	c.do(withNumbers(n, "SADD", "set"), fmt.Sprintf(":%d\r\n", n))
	c.do(withNumbers(n, "BITMAP.ADD", "bits"), fmt.Sprintf(":%d\r\n", n))
}

func longPipeline(t *testing.T, p *process) {
	var requests, replies []byte
	for i := range sized(10_000, 1_000_000) {
		requests, replies = fmt.Appendf(requests, "INCR n%d\r\n", i%1000), fmt.Appendf(replies, ":%d\r\n", i/1000+1)
	}
	p.dialRaw(t).do(string(requests), string(replies))
}

func idleConnections(t *testing.T, p *process) {
	first := p.dialRaw(t)
	n := sized(200, 10_000)
	first.do(fmt.Sprintf("CONFIG SET maxclients %d\r\n", n), "+OK\r\n")
	for range n - 1 {
		p.dialRaw(t).do("PING\r\n", "+PONG\r\n")
	}
	p.dialRaw(t).do("", "-ERR max number of clients reached\r\n")
	first.do("INCR n\r\n", ":1\r\n")
}

func declaredLengths(t *testing.T, p *process) {
	for range 50 {
		p.dialRaw(t).do("PING\r\n*2\r\n$4\r\nECHO\r\n$536870912\r\nx", "+PONG\r\n")
		p.dialRaw(t).do("PING\r\n*2147483647\r\n$1\r\nx", "+PONG\r\n")
	}
	p.dialRaw(t).do("*1\r\n$536870913\r\n", "-ERR Protocol error: invalid bulk length\r\n")
	p.dialRaw(t).do("*2147483648\r\n", "-ERR Protocol error: invalid multibulk length\r\n")
	key := strings.Repeat("k", 1<<20)
	p.dialRaw(t).do("*2\r\n$4\r\nINCR\r\n"+bulk(key)+"*2\r\n$4\r\nINCR\r\n"+bulk(key+"k"), ":1\r\n-ERR key is longer than 1 MB\r\n")
	if peak := p.peakMemory(t); peak > 200<<20 {
		t.Errorf("the server took %d bytes", peak)
	}
}

func hugeReplies(t *testing.T, p *process) {
	c := p.dialRaw(t)
	c.do("SADD set "+strings.Repeat("x", 50_000)+"\r\nSETRANGE short 127 x\r\n", ":1\r\n:128\r\n")
	c.do("MULTI\r\n"+strings.Repeat("SMEMBERS set\r\n", 1_000_000)+"INCR n\r\nEXEC\r\n", "+OK\r\n")
	if failures := c.skipTo(":1\r\n"); failures < 900_000 || failures > 990_000 {
		t.Errorf("%d reads were refused", failures)
	}
	const keys = 10_000_000
	c.do(fmt.Sprintf("*%d\r\n$4\r\nMGET\r\n%s", keys+1, strings.Repeat(bulk("short"), keys)), "-ERR a command or transaction may name at most 4,000,000 keys\r\n")
}

func hugeGrowth(t *testing.T, p *process) {
	const writes = 100_000
	c := p.dialRaw(t)
	c.do("SETBIT wide 4294967295 0\r\n", ":0\r\n")
	for _, write := range []string{"BITMAP.FILL k%d 0 4294967295 1\r\n", "BITOP NOT k%d wide\r\n"} {
		requests := []byte("MULTI\r\n")
		for i := range writes {
			requests = fmt.Appendf(requests, write, i)
		}
		c.do(string(requests)+"EXEC\r\nDBSIZE\r\n", "+OK\r\n"+strings.Repeat("+QUEUED\r\n", writes)+
			"-EXECABORT Transaction discarded because of: its writes exceed the limit of 1 GB of memory; split it\r\n:1\r\n")
	}
}

func hugeQueue(t *testing.T, p *process) {
	c, set := p.dialRaw(t), "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n"+bulk(strings.Repeat("x", 64<<20))
	c.do("MULTI\r\n", "+OK\r\n")
	for range 15 {
		c.do(set, "+QUEUED\r\n")
	}
	c.do(set+"EXEC\r\nDBSIZE\r\n", "-ERR the transaction exceeds the limit of 1 GB of queued commands\r\n"+
		"-EXECABORT Transaction discarded because of previous errors.\r\n:0\r\n")
	c.do("*3\r\n"+bulk("ECHO")+bulk(strings.Repeat("x", 512<<20))+"$536870912\r\n", "-ERR Protocol error: too big request\r\n")
}

func TestFilesArePrivateAndHoldNoPassword(t *testing.T) {
	binary := build(t)
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0))
	p := spawn(t, binary, "--logfile", "log", "--loglevel", "debug", "--pidfile", "pid", "--unixsocket", "s", "--requirepass", "sesame")
	for deadline := time.Now().Add(timeCap); p.ready == ""; time.Sleep(10 * time.Millisecond) {
		log, _ := os.ReadFile("log")
		if p.ready = regexp.MustCompile(`msg=ready.*\n`).FindString(string(log)); time.Now().After(deadline) {
			t.Fatalf("the server did not start:\n%s", log)
		}
	}
	p.dialRaw(t).do("AUTH sesame\r\nSET k 1\r\nSAVE\r\nCONFIG SET requirepass sesame2\r\nAUTH sesame3\r\n", "+OK\r\n+OK\r\n+OK\r\n+OK\r\n-WRONGPASS")
	p.kill()
	var seen []string
	err := filepath.Walk(".", func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == "." {
			return err
		}
		seen = append(seen, path)
		if text, _ := os.ReadFile(path); info.Mode().Perm()&0o077 != 0 || bytes.Contains(text, []byte("sesame")) {
			t.Errorf("%s has mode %v, or a password", path, info.Mode())
		}
		return nil
	})
	if err != nil || len(seen) < 6 {
		t.Errorf("found %v, %v", seen, err)
	}
}
