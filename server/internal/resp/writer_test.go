package resp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"
)

func sent(t *testing.T, w *Writer) string {
	t.Helper()
	var out bytes.Buffer
	pending := w.Len()
	n, err := w.WriteTo(&out)
	if err != nil || n != int64(pending) || out.Len() != pending || w.Len() != 0 {
		t.Fatalf("WriteTo = %d, %v: %d bytes of %d arrived and %d are left", n, err, out.Len(), pending, w.Len())
	}
	return out.String()
}

func TestReplyTypes(t *testing.T) {
	for _, c := range []struct {
		write        func(w *Writer)
		resp2, resp3 string
	}{
		{(*Writer).OK, "+OK\r\n", "+OK\r\n"},
		{func(w *Writer) { w.Status("a\nb") }, "+a b\r\n", "+a b\r\n"},
		{func(w *Writer) { w.Error("ERR a\r\n+OK") }, "-ERR a  +OK\r\n", "-ERR a  +OK\r\n"},
		{func(w *Writer) { w.Int(-12) }, ":-12\r\n", ":-12\r\n"},
		{func(w *Writer) { w.Bit(true); w.Bit(false) }, ":1\r\n:0\r\n", ":1\r\n:0\r\n"},
		{func(w *Writer) { w.Bulk(nil) }, "$0\r\n\r\n", "$0\r\n\r\n"},
		{func(w *Writer) { w.BulkString("\r\n") }, "$2\r\n\r\n\r\n", "$2\r\n\r\n\r\n"},
		{func(w *Writer) { w.Double([]byte("1.5")) }, "$3\r\n1.5\r\n", ",1.5\r\n"},
		{(*Writer).Null, "$-1\r\n", "_\r\n"},
		{(*Writer).NullArray, "*-1\r\n", "_\r\n"},
		{func(w *Writer) { w.Array(3) }, "*3\r\n", "*3\r\n"},
		{func(w *Writer) { w.Map(3) }, "*6\r\n", "%3\r\n"},
		{func(w *Writer) { w.Set(3) }, "*3\r\n", "~3\r\n"},
		{func(w *Writer) { w.Push(3) }, "*3\r\n", ">3\r\n"},
		{func(w *Writer) { w.Verbatim("hi") }, "$2\r\nhi\r\n", "=6\r\ntxt:hi\r\n"},
	} {
		var w Writer
		for _, want := range []string{c.resp2, c.resp3} {
			c.write(&w)
			if got := sent(t, &w); got != want {
				t.Errorf("RESP%d: got %q, want %q", w.Protocol(), got, want)
			}
			w.SetProtocol(3)
		}
	}
}

// alphabet is an endless Source that records how it is used.
type alphabet struct{ produced, largest uint64 }

func (a *alphabet) AppendRange(dst []byte, start, n uint64) []byte {
	a.produced, a.largest = a.produced+n, max(a.largest, n)
	for i := range n {
		dst = append(dst, 'a'+byte((start+i)%26))
	}
	return dst
}

func TestBulkFromStreamsInOrder(t *testing.T) {
	for _, n := range []uint64{0, 1, chunkSize - 13, chunkSize, 3*chunkSize + 5} {
		var w Writer
		var src alphabet
		w.Int(1)
		w.BulkFrom(&src, 3, n)
		w.BulkFrom(&src, 0, 2)
		w.OK()
		if src.produced != 0 {
			t.Fatal("bytes were produced before WriteTo")
		}
		want := fmt.Sprintf(":1\r\n$%d\r\n%s\r\n$2\r\nab\r\n+OK\r\n", n, new(alphabet).AppendRange(nil, 3, n))
		if got := sent(t, &w); got != want || src.largest > chunkSize {
			t.Errorf("%d bytes in steps of %d: got %.40q, want %.40q", n, src.largest, got, want)
		}
	}
}

func TestStreamStopsAtAFailedWrite(t *testing.T) {
	var w Writer
	var src alphabet
	w.BulkFrom(&src, 0, 100*chunkSize)
	reader, writer := io.Pipe()
	reader.Close()
	if _, err := w.WriteTo(writer); !errors.Is(err, io.ErrClosedPipe) || src.produced > chunkSize || w.Len() != 0 {
		t.Errorf("WriteTo = %v after producing %d bytes, with %d left", err, src.produced, w.Len())
	}
}

func TestRewind(t *testing.T) {
	var w Writer
	w.BulkFrom(new(alphabet), 0, 1)
	mark := w.Mark()
	w.Array(2)
	w.BulkFrom(new(alphabet), 0, 99)
	w.Rewind(mark)
	w.OK()
	if got, want := sent(t, &w), "$1\r\na\r\n+OK\r\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWriterGivesMemoryBack(t *testing.T) {
	var w Writer
	w.BulkString(strings.Repeat("x", 2*maxKeptReplies))
	if sent(t, &w); w.Size() != 0 {
		t.Errorf("%d bytes kept after a large reply", w.Size())
	}
	w.OK()
	w.Trim()
	if got := sent(t, &w); got != "+OK\r\n" {
		t.Errorf("Trim turned a pending reply into %q", got)
	}
	if w.Trim(); w.Size() != 0 {
		t.Errorf("%d bytes kept after Trim", w.Size())
	}
}

// An integer is valid exactly when it is the usual spelling of an int64.
func FuzzParseInt(f *testing.F) {
	for _, seed := range []string{
		"", "-", "0", "-0", "00", "01", "+1", " 1", "1 ", "1a", "7", "-12", "1.0", "1\x00",
		strconv.FormatInt(math.MaxInt64, 10), strconv.FormatInt(math.MinInt64, 10),
		"9223372036854775808", "-9223372036854775809", "9999999999999999999", "18446744073709551617",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, _ := strconv.ParseInt(text, 10, 64)
		valid := strconv.FormatInt(want, 10) == text
		if got, ok := ParseInt([]byte(text)); ok != valid || ok && got != want {
			t.Errorf("ParseInt(%q) = %d, %v", text, got, ok)
		}
	})
}
