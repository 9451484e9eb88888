package resp

import "bytes"

// guard finds the end of a request and checks it on the way. redcon needs it:
// ReadNextCommand panics on some lengths, has no limits, and starts over on
// every call. The guard remembers its place, so a request that arrives in many
// reads is scanned once. The zero value stands at the start of a request.
type guard struct {
	pos      int  // bytes accepted; beyond the input while a bulk is arriving
	searched int  // no line that starts at pos ends before this offset
	args     int  // arguments declared; 0 for an empty request
	seen     int  // arguments whose length has been read
	inBulk   bool // pos is the end of a bulk whose CRLF is still unchecked
}

// scanArray reports whether req, which starts with '*' and may have grown since
// the last call, holds a whole request. If so, it ends at g.pos.
func (g *guard) scanArray(req []byte, limits *Limits) (complete bool, err error) {
	if g.pos == 0 {
		if ok, err := g.scanCount(req, limits); !ok {
			return false, err
		}
	}
	for {
		if g.inBulk {
			if len(req) < g.pos {
				return false, nil
			}
			// Redis skips these two bytes unseen, and so stores a value
			// cut short when a client gets its length wrong.
			if req[g.pos-2] != '\r' || req[g.pos-1] != '\n' {
				return false, errBulk
			}
			g.inBulk = false
		}
		if g.seen == g.args {
			return true, nil
		}
		n, size := shortLength(req[g.pos:], '$')
		if size == 0 {
			if n, size, err = g.bulkLength(req); size == 0 {
				return false, err
			}
		}
		if n > limits.Bulk {
			return false, errBulkUnauth
		}
		g.pos += size + n + len(crlf)
		g.seen++
		g.inBulk = true
		if g.pos+g.seen*argOverhead > limits.Request {
			return false, errRequestTooBig
		}
	}
}

func (g *guard) scanCount(req []byte, limits *Limits) (ok bool, err error) {
	n, size := shortLength(req, '*')
	if size == 0 {
		line, err := g.line(req, '\r', 1, errCountLine)
		if line == nil {
			return false, err
		}
		count, ok := parseLength(line)
		if !ok || count > maxArgs {
			return false, errCount
		}
		n, size = int(max(count, 0)), len(line)
	}
	if n > limits.Args {
		return false, errCountUnauth
	}
	g.pos, g.args = size, n
	return true, nil
}

// bulkLength reads any "$n" line. Its size is 0 if it is unfinished or wrong.
func (g *guard) bulkLength(req []byte) (n, size int, err error) {
	line, err := g.line(req, '\r', 1, errBulkLine)
	if line == nil {
		return 0, 0, err
	}
	if line[0] != '$' {
		return 0, 0, ProtocolError("expected '$', got '" + string(line[:1]) + "'")
	}
	length, ok := parseLength(line)
	if !ok || length < 0 || length > maxBulk {
		return 0, 0, errBulk
	}
	return int(length), len(line), nil
}

// line returns the bytes from g.pos through the first end and extra more, or
// nil if they have not all come.
func (g *guard) line(req []byte, end byte, extra int, tooLong ProtocolError) ([]byte, error) {
	window := req[:min(len(req), g.pos+maxLine+1)]
	from := max(g.pos, g.searched)
	i := bytes.IndexByte(window[from:], end)
	if i < 0 {
		if g.searched = len(window); g.searched-g.pos > maxLine {
			return nil, tooLong
		}
		return nil, nil
	}
	g.searched = from + i
	if stop := g.searched + 1 + extra; stop <= len(req) {
		return req[g.pos:stop], nil
	}
	return nil, nil
}

// parseLength reads the number between a line's first byte and its CRLF.
func parseLength(line []byte) (int64, bool) {
	if line[len(line)-1] != '\n' {
		return 0, false
	}
	return ParseInt(line[1 : len(line)-len(crlf)])
}

// shortLength is the fast path for the usual line: kind, one or two digits and
// CRLF. For anything else its size is 0.
func shortLength(p []byte, kind byte) (n, size int) {
	if len(p) < 5 || p[0] != kind || p[1]-'1' > 8 {
		return 0, 0
	}
	n = int(p[1] - '0')
	switch {
	case p[2] == '\r' && p[3] == '\n':
		return n, 4
	case p[2]-'0' <= 9 && p[3] == '\r' && p[4] == '\n':
		return n*10 + int(p[2]-'0'), 5
	}
	return 0, 0
}
