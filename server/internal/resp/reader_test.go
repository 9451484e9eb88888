package resp

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

// trickle hands out its input at most step bytes at a time.
type trickle struct {
	input string
	step  int
}

func (s *trickle) Read(p []byte) (int, error) {
	if s.input == "" {
		return 0, io.EOF
	}
	n := copy(p, s.input[:min(s.step, len(s.input))])
	s.input = s.input[n:]
	return n, nil
}

// drain passes r's commands to visit, and returns io.EOF if none was wrong.
func drain(r *Reader, src io.Reader, visit func(args [][]byte)) error {
	for {
		commands, err := r.Next(3)
		for _, args := range commands {
			visit(args)
		}
		if err == nil && len(commands) == 0 {
			err = r.Fill(src)
		}
		if err != nil {
			return err
		}
	}
}

// transcript shows the commands in input, and the error that ends them.
func transcript(input string, step int, limits Limits) string {
	var out strings.Builder
	err := drain(&Reader{Limits: limits}, &trickle{input, step}, func(args [][]byte) { fmt.Fprintf(&out, "%q", args) })
	if !errors.Is(err, io.EOF) {
		out.WriteString(strings.TrimPrefix(err.Error(), "Protocol error: "))
	}
	return out.String()
}

type request struct{ input, want string }

func check(t *testing.T, limits Limits, requests []request) {
	t.Helper()
	for _, r := range requests {
		for _, step := range []int{1, 3, len(r.input)} {
			if got := transcript(r.input, step, limits); got != r.want {
				t.Errorf("%.60q, %d bytes at a time: got %.80s, want %.80s", r.input, step, got, r.want)
			}
		}
	}
}

func arrayRequests() []request {
	return []request{
		{"*2\r\n$4\r\nECHO\r\n$0\r\n\r\n*1\r\n$12\r\n\r\n$1\r\n*2\r\n\x00!\r\n", `["ECHO" ""]["\r\n$1\r\n*2\r\n\x00!"]`},
		{"*0\r\n*-1\r\n*-5\r\nPING\r\n", `["PING"]`},
		{"*2147483647\r\n", ""},
		{"*1\r\n$536870912\r\n", ""},
		{"*1\r\n:1\r", ""},
		{"PING\r\n*x\r\nPING\r\n", `["PING"]invalid multibulk length`},
		{"*\r\n", "invalid multibulk length"},
		{"*01\r\n", "invalid multibulk length"},
		{"*+1\r\n", "invalid multibulk length"},
		{"*2147483648\r\n", "invalid multibulk length"},
		{"*1\n$4\r\n", "invalid multibulk length"},
		{"*1\r\n$-1\r\n", "invalid bulk length"},
		{"*1\r\n$\r\n", "invalid bulk length"},
		{"*1\r\n$04\r\n", "invalid bulk length"},
		{"*1\r\n$536870913\r\n", "invalid bulk length"},
		{"*1\r\n:1\r\n", "expected '$', got ':'"},
		{"*1\r\n\r\n", "expected '$', got '\r'"},
		{"*1\r\n\xff\r\n", "expected '$', got '\xff'"},
		// Redis does not look at these terminators.
		{"*1\rX", "invalid multibulk length"},
		{"*1\r\n$4\rX", "invalid bulk length"},
		{"*1\r\n$3\r\ncafé\r\n", "invalid bulk length"},
	}
}

func inlineRequests() []request {
	const unbalanced = "unbalanced quotes in request"
	return []request{
		{"\r\n\n  \r\nPING\n", `["PING"]`},
		{"$4\r\nPING\r\n", `["$4"]["PING"]`},
		{"ECHO\ta\vb\rc \fd\r\n", `["ECHO" "a\vb" "c" "d"]`},
		{`SET "" '' a"b c"` + "\r\n", `["SET" "" "" "ab c"]`},
		{`"\x41\xfF\x4g\n\r\t\a\b\q\"\\" \x41` + "\r\n", `["A\xffx4g\n\r\t\a\bq\"\\" "\\x41"]`},
		{`'a\'b\n"'` + "\vc\n", `["a'b\\n\"" "c"]`},
		{"a\x00b\n", `["a\x00b"]`},
		{"ECHO \"a\r\n", unbalanced},
		{"ECHO \"a\\\n", unbalanced},
		{"ECHO \"\\x\n", unbalanced},
		{"ECHO \"a\"b\r\n", unbalanced},
		{"ECHO 'a''b'\r\n", unbalanced},
		{"POST / HTTP/1.1\r\n\r\nFLUSHALL\r\n", ErrHTTP.Error()},
		{"PUT / HTTP/1.1\r\nhost: a\r\n\r\nFLUSHALL\r\n", `["PUT" "/" "HTTP/1.1"]` + ErrHTTP.Error()},
		{"ECHO POST\nPOSTS\n", `["ECHO" "POST"]["POSTS"]`},
	}
}

func TestArrayRequests(t *testing.T)  { check(t, DefaultLimits(), arrayRequests()) }
func TestInlineRequests(t *testing.T) { check(t, DefaultLimits(), inlineRequests()) }

func TestLineLimit(t *testing.T) {
	ones := strings.Repeat("1", maxLine)
	check(t, DefaultLimits(), []request{
		{ones + "\n", `["` + ones + `"]`},
		{ones + "1", "too big inline request"},
		{ones + "1\n", "too big inline request"},
		{"*" + ones[1:], ""},
		{"*" + ones, "too big mbulk count string"},
		{"*1\r\n$" + ones, "too big bulk count string"},
	})
}

func TestLimits(t *testing.T) {
	check(t, UnauthenticatedLimits(), []request{
		{"*10\r\n$16384\r\n", ""},
		{"*11\r\n", "unauthenticated multibulk length"},
		{"*1\r\n$16385\r\n", "unauthenticated bulk length"},
		{"*1\r\n$536870913\r\n", "invalid bulk length"},
	})
	check(t, Limits{Args: 1000, Bulk: 1000, Request: 200}, []request{
		{"*1\r\n$100\r\n", ""},
		{"*1\r\n$200\r\n", "too big request"},
		{"*99\r\n" + strings.Repeat("$0\r\n\r\n", 10), "too big request"},
	})
}

func TestDeclaredLengthsAllocateNothing(t *testing.T) {
	for _, arrived := range []int{0, 1 << 20} {
		r := Reader{Limits: DefaultLimits()}
		input := "*2000000000\r\n$536870912\r\n" + strings.Repeat("x", arrived)
		err := drain(&r, strings.NewReader(input), nil)
		if !errors.Is(err, io.EOF) || r.Size() > max(idleBuffer, 4*arrived) {
			t.Errorf("%v, holding %d bytes after %d arrived", err, r.Size(), arrived)
		}
	}
}

// Arriving in steps this small, these requests would take hours if every read
// restarted the scan or moved the buffer.
func TestLargeRequests(t *testing.T) {
	const count, size = 1_000_000, 32 << 20
	for input, want := range map[string][2]int{
		fmt.Sprintf("*%d\r\n%s", count, strings.Repeat("$1\r\nk\r\n", count)): {count, 1},
		fmt.Sprintf("*1\r\n$%d\r\n%s\r\n", size, strings.Repeat("v", size)):   {1, size},
	} {
		r := Reader{Limits: DefaultLimits()}
		var got [2]int
		var peak int
		err := drain(&r, &trickle{input, 20}, func(args [][]byte) {
			got, peak = [2]int{len(args), len(args[len(args)-1])}, cap(r.buf)
		})
		if !errors.Is(err, io.EOF) || got != want {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
		// The buffer doubles, but not past the declared end of a long value.
		if peak > min(2*len(input), size*5/4) || r.Size() > idleBuffer {
			t.Errorf("%d bytes of input took %d and left %d", len(input), peak, r.Size())
		}
	}
}

func TestTrimKeepsAnUnfinishedRequest(t *testing.T) {
	r := Reader{Limits: DefaultLimits()}
	var last string
	keep := func(args [][]byte) { last = fmt.Sprintf("%s", args) }
	_ = drain(&r, strings.NewReader(strings.Repeat("PING\r\n", 20000)+"*2\r\n$4\r\nECHO\r\n$2\r\nh"), keep)
	before := r.Size()
	if r.Trim(); before < batchBuffer || r.Size() != idleBuffer {
		t.Errorf("Trim went from %d to %d bytes", before, r.Size())
	}
	if _ = drain(&r, strings.NewReader("i\r\n"), keep); last != "[ECHO hi]" {
		t.Errorf("got %s", last)
	}
}

const setbit = "*4\r\n$6\r\nSETBIT\r\n$19\r\nsign:1234567:202701\r\n$2\r\n17\r\n$1\r\n1\r\n"

func TestReadingDoesNotAllocate(t *testing.T) {
	r, src := Reader{Limits: DefaultLimits()}, new(strings.Reader)
	input, commands := strings.Repeat(setbit+"ECHO \"\\x41\"\r\n", 64), 0
	allocs := testing.AllocsPerRun(20, func() {
		src.Reset(input)
		_ = drain(&r, src, func([][]byte) { commands++ })
	})
	if allocs != 0 || commands != 21*128 {
		t.Errorf("%v allocations per batch, over %d commands", allocs, commands)
	}
}

// Whatever the bytes, nothing panics, redcon accepts what the guard does, and
// the result does not depend on how the bytes arrive.
func FuzzReader(f *testing.F) {
	for _, r := range append(arrayRequests(), inlineRequests()...) {
		f.Add(r.input, uint8(0))
	}
	f.Fuzz(func(t *testing.T, input string, step uint8) {
		whole := transcript(input, len(input), DefaultLimits())
		if pieces := transcript(input, int(step)+1, DefaultLimits()); pieces != whole {
			t.Errorf("whole: %s\nin pieces: %s", whole, pieces)
		}
		err := drain(&Reader{Limits: DefaultLimits()}, strings.NewReader(input), func([][]byte) {})
		if _, ours := errors.AsType[ProtocolError](err); !ours && !errors.Is(err, io.EOF) && !errors.Is(err, ErrHTTP) {
			t.Errorf("the guard let through a request that gives %v", err)
		}
	})
}

func BenchmarkReadPipeline(b *testing.B) {
	r, src := Reader{Limits: DefaultLimits()}, new(strings.Reader)
	input := strings.Repeat(setbit, 128)
	for b.Loop() {
		src.Reset(input)
		_ = drain(&r, src, func([][]byte) {})
	}
	b.ReportMetric(float64(b.Elapsed())/float64(128*b.N), "ns/command")
}
