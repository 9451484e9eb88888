package boardcsv

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	prefixBytes = 64 << 10 // The header must be within these,
	headLines   = 100      // and these.
	maxRowBytes = 16 << 20
	separators  = ",;\t|"
)

var (
	errQuote   = errors.New(`it has a stray or unclosed quote; put quotes around that cell, and write each " in it as ""`)
	errLongRow = fmt.Errorf("a row is longer than %d MiB; look for an unclosed quote", maxRowBytes>>20)

	separatorLine = regexp.MustCompile(`(?i)^"?sep=(.)"?\s*$`)
	// decoration is an empty row, or the rules and the count of a database's shell.
	decoration = regexp.MustCompile(`^([-+|=:\pZ\s\x1a]*|\(\d+ rows?\)\s*)$`)
)

// table splits the rows below a header into cells.
type table struct {
	csv      *csv.Reader
	source   *source
	layout   layout
	skipped  int // lines above the header
	lastGood int // the line of the last whole row, from the header on
}

func openTable(file io.Reader, format Format) (*table, error) {
	text := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), prefixBytes)
	prefix, err := text.Peek(prefixBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	t := &table{source: &source{text: text, endsInCR: bytes.Count(prefix, []byte("\r")) > 2*bytes.Count(prefix, []byte("\n"))}}
	t.source.endLines(prefix)
	start, separator, err := t.findHeader(prefix, format.Columns)
	if err != nil {
		return nil, err
	}
	_, _ = text.Discard(start) // It is in the buffer.
	t.csv = newSplitter(t.source, separator)
	t.csv.TrimLeadingSpace = t.csv.TrimLeadingSpace && !format.Verbatim
	_, err = t.next()
	return t, err
}

func newSplitter(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.TrimLeadingSpace = separator != '\t' && separator != ' ' // That would drop empty cells.
	return r
}

// findHeader looks for the first line that names the columns under some separator.
func (t *table) findHeader(prefix []byte, columns Columns) (start int, separator rune, err error) {
	candidates, nearest := separators, columns.noHeader()
	for line := range bytes.Lines(prefix) {
		if declared := separatorLine.FindSubmatch(line); declared != nil {
			candidates = string(declared[1]) + separators
		}
		for _, separator := range candidates {
			cells, err := newSplitter(bytes.NewReader(prefix[start:]), separator).Read()
			if err != nil || len(bytes.TrimSpace(line)) == 0 {
				continue
			}
			if t.layout, err = columns.locate(cells); err == nil {
				return start, separator, nil
			} else if !errors.Is(err, errNoColumns) {
				nearest = fmt.Errorf("line %d: %w", t.skipped+1, err)
			}
		}
		if start, t.skipped = start+len(line), t.skipped+1; t.skipped == headLines {
			break
		}
	}
	return 0, 0, nearest
}

// next returns the cells of a row, which last until the next call.
func (t *table) next() ([]string, error) {
	t.source.left = maxRowBytes
	cells, err := t.csv.Read()
	switch {
	case errors.Is(err, csv.ErrBareQuote) && len(cells) > t.layout.last():
		return cells, nil // mysql leaves quotes bare, and this one is past all that counts.
	case t.source.left < 0:
		return nil, fmt.Errorf("after line %d: %w", t.skipped+t.lastGood, errLongRow)
	case err == nil:
		t.lastGood, _ = t.csv.FieldPos(0)
	}
	return cells, err
}

// line returns the line on which the last row began.
func (t *table) line() int {
	line, _ := t.csv.FieldPos(0)
	return t.skipped + line
}

func isDecoration(cells []string) bool { return decoration.MatchString(strings.Join(cells, "")) }

// source gives package csv what it lacks: a limit to a row, and the line ends of Excel for Mac.
type source struct {
	text     io.Reader
	endsInCR bool
	left     int // bytes that this row may still take
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.text.Read(p)
	if s.left -= n; s.left < 0 {
		return 0, errLongRow
	}
	s.endLines(p[:n])
	return n, err
}

func (s *source) endLines(text []byte) {
	for i := 0; s.endsInCR && i < len(text); i++ {
		if text[i] == '\r' {
			text[i] = '\n'
		}
	}
}
