package boardcsv

import (
	"bufio"
	"io"
	"strings"
)

// Writer writes a board, user by user.
type Writer struct {
	out      *bufio.Writer
	verbatim bool

	Rows, Users int64
	Escaped     int64 // users with an apostrophe before them
}

// NewWriter starts a file for spreadsheets or, if verbatim, for a database.
func NewWriter(to io.Writer, verbatim bool) *Writer {
	w := &Writer{out: bufio.NewWriterSize(to, 1<<16), verbatim: verbatim}
	if !verbatim {
		_, _ = w.out.WriteString("\uFEFF") // Excel reads UTF-8 only after this mark.
	}
	_, _ = w.out.WriteString("user_id,date,is_backup\n") // Flush reports a failure.
	return w
}

// Write adds a user's rows by date. Each list is ascending dates with spaces between.
func (w *Writer) Write(user, signed, madeUp string) error {
	if signed == "" && madeUp == "" {
		return nil
	}
	w.Users++
	cell := w.cell(user)
	for signed != "" || madeUp != "" {
		list, end := &signed, ",0\n"
		if signed == "" || madeUp != "" && madeUp < signed {
			list, end = &madeUp, ",1\n"
		}
		var date string
		date, *list, _ = strings.Cut(*list, " ")
		row := append(append(w.out.AvailableBuffer(), cell...), ',')
		if _, err := w.out.Write(append(append(row, date...), end...)); err != nil {
			return err
		}
		w.Rows++
	}
	return nil
}

func (w *Writer) cell(user string) string {
	switch {
	case !w.verbatim:
		cell := escape(user)
		if cell != user {
			w.Escaped++
		}
		return cell
	case strings.ContainsAny(user, ",\"\r\n"):
		return `"` + strings.ReplaceAll(user, `"`, `""`) + `"`
	}
	return user
}

// Flush ends the file.
func (w *Writer) Flush() error { return w.out.Flush() }
