// Package boardcsv reads and writes a board as a table with the columns user_id,
// date and is_backup. It owns that format, and reaches a board only by commands
// through the client that it is given. Rows that outgrow memory wait in TMPDIR.
package boardcsv

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

const (
	maxNamedRows = 10
	maxExcerpt   = 64
)

// Format is what a file cannot say for itself.
type Format struct {
	Columns  Columns
	Dates    Dates
	Verbatim bool // ids are taken byte for byte
}

// Row is one check-in.
type Row struct {
	User   string
	Day    checkin.Day
	MadeUp bool
}

// Summary counts a file's rows.
type Summary struct {
	Rows, MadeUp int64
	Instants     int64 // rows whose day came from the board's zone
	Period       checkin.Period
	HasFlag      bool // a column tells the make-ups
}

type reader struct {
	Format
	*table
	summary  Summary
	rounding rounding
	named    []string // the first bad rows
	bad      int64
}

// Read passes a file's rows to keep. They are good only if it returns no error,
// as one row can cast doubt on another. Bad rows are named by their lines.
func Read(file io.Reader, format Format, keep func(Row) error) (Summary, error) {
	t, err := openTable(file, format)
	if err != nil {
		return Summary{}, err
	}
	r := reader{Format: format, table: t}
	for {
		cells, err := r.next()
		if errors.Is(err, io.EOF) {
			r.summary.HasFlag = r.layout.madeUp >= 0
			return r.summary, r.verdict()
		} else if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			r.refuse(r.skipped+syntax.StartLine, errQuote)
			continue
		} else if err != nil {
			return Summary{}, err
		}
		if row, err := r.parse(cells); err != nil {
			r.skipOrRefuse(cells, err)
		} else if r.bad == 0 {
			if err := keep(row); err != nil {
				return Summary{}, err
			}
		}
	}
}

func (r *reader) parse(cells []string) (row Row, err error) {
	if len(cells) > r.layout.width && !isBlank(cells[r.layout.width:]) {
		return row, fmt.Errorf("it has %d cells and the header has %d; put quotes around a cell that holds %q",
			len(cells), r.layout.width, r.csv.Comma)
	}
	isInstant := false
	if row.Day, isInstant, err = r.Dates.parse(cell(cells, r.layout.date)); err != nil {
		return row, err
	}
	if row.MadeUp, err = parseFlag(cell(cells, r.layout.madeUp)); err != nil {
		return row, err
	}
	if row.User, err = r.user(cell(cells, r.layout.user)); err != nil {
		return row, err
	}
	r.summary.add(row, isInstant)
	return row, checkin.CheckName([]byte(row.User))
}

func (r *reader) user(text string) (string, error) {
	if r.Verbatim {
		return text, nil
	}
	if name, isEscaped := unescape(text); isEscaped {
		return name, nil
	}
	name, err := parseID(text, r.csv.Comma == ';')
	if err != nil {
		return "", fmt.Errorf("id %s %w", quote(text), err)
	}
	r.rounding.note(name, r.line)
	return name, nil
}

// skipOrRefuse deals with cells that are no check-in. Looking for a header only
// now keeps it off the path of good rows.
func (r *reader) skipOrRefuse(cells []string, why error) {
	if isDecoration(cells) {
		return
	}
	if layout, err := r.Columns.locate(cells); err == nil {
		r.layout = layout
		return
	}
	r.refuse(r.line(), why)
}

func (r *reader) refuse(line int, why error) {
	if r.bad++; r.bad <= maxNamedRows {
		r.named = append(r.named, fmt.Sprintf("line %d: %v", line, why))
	}
}

func (r *reader) verdict() error {
	lines := r.named
	if more := r.bad - int64(len(lines)); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more bad rows", more))
	}
	if err := r.rounding.verdict(); err != nil {
		lines = append(lines, err.Error())
	}
	if len(lines) == 0 {
		return nil
	}
	return errors.New(strings.Join(lines, "\n"))
}

func (s *Summary) add(row Row, isInstant bool) {
	if s.Rows++; s.Rows == 1 {
		s.Period = row.Day.Period()
	}
	s.Period.First, s.Period.Last = min(s.Period.First, row.Day), max(s.Period.Last, row.Day)
	if row.MadeUp {
		s.MadeUp++
	}
	if isInstant {
		s.Instants++
	}
}

// cell reads a missing column, or one that a row stops short of, as empty.
func cell(cells []string, i int) string {
	if i < 0 || i >= len(cells) {
		return ""
	}
	return cells[i]
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(text string) bool { return strings.TrimSpace(text) != "" })
}

func parseFlag(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "0", "", "f", "false", "n", "no", "null", "na", "nan", `\n`, `\0`, "\x00", "0x00", "falsch", "faux", "falso", "否":
		return false, nil
	case "1", "t", "true", "y", "yes", "\x01", "0x01", "wahr", "vrai", "verdadero", "是":
		return true, nil
	}
	if number, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64); err == nil && (number == 0 || number == 1) {
		return number == 1, nil
	}
	return false, fmt.Errorf("%s does not say whether the day is made up; write 1 or 0, true or false, yes or no", quote(text))
}

func quote(text string) string {
	if len(text) > maxExcerpt {
		return strconv.Quote(text[:maxExcerpt]) + "..."
	}
	return strconv.Quote(text)
}
