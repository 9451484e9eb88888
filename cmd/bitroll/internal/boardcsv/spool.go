package boardcsv

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

// History is some of one user's days.
type History struct {
	User           string
	Signed, MadeUp []checkin.Day
}

// Spool holds a file's rows until all are known to be good: the last batch in
// memory, and any before it in temporary files.
type Spool struct {
	batch batch
	// Make-ups wait for every signed day, so that a day that comes both ways is
	// signed whatever the order of the rows.
	signed, madeUp shelf
}

// NewSpool returns an empty spool, which must be closed.
func NewSpool() *Spool { return &Spool{batch: newBatch(batchRows)} }

// Add keeps a row.
func (s *Spool) Add(row Row) error {
	// A full batch waits for the next row, so that the last one is never empty.
	if s.batch.isFull() {
		err := s.batch.drain(func(h History) error {
			return errors.Join(s.signed.put(h.User, h.Signed), s.madeUp.put(h.User, h.MadeUp))
		})
		if err != nil {
			return fmt.Errorf("%w; set TMPDIR to a folder with room", err)
		}
	}
	s.batch.add(row)
	return nil
}

// Drain gives all that was added, a user perhaps in several parts. A history's
// lists last until visit returns.
func (s *Spool) Drain(visit func(History) error) error {
	if err := errors.Join(s.signed.rewind(), s.madeUp.rewind()); err != nil {
		return err
	}
	err := s.signed.each(func(user string, days []checkin.Day) error { return visit(History{User: user, Signed: days}) })
	if err != nil {
		return err
	}
	if err := s.batch.drain(visit); err != nil {
		return err
	}
	return s.madeUp.each(func(user string, days []checkin.Day) error { return visit(History{User: user, MadeUp: days}) })
}

// Close removes the temporary files.
func (s *Spool) Close() {
	s.signed.close()
	s.madeUp.close()
}

// A shelf is a temporary file of entries: the lengths of a name and of a list of
// days, the name, and the days. Every number takes two bytes.
type shelf struct {
	file *os.File // nil until the first entry
	out  *bufio.Writer
}

func (s *shelf) put(user string, days []checkin.Day) (err error) {
	if len(days) == 0 {
		return nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "bitroll-import-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // Where an open file can lose its name, even a kill leaves nothing.
		s.out = bufio.NewWriterSize(s.file, 1<<16)
	}
	entry := binary.LittleEndian.AppendUint16(s.out.AvailableBuffer(), uint16(len(user)))
	entry = append(binary.LittleEndian.AppendUint16(entry, uint16(len(days))), user...)
	for _, day := range days {
		entry = binary.LittleEndian.AppendUint16(entry, uint16(day))
	}
	_, err = s.out.Write(entry)
	return err
}

func (s *shelf) rewind() error {
	if s.file == nil {
		return nil
	}
	if err := s.out.Flush(); err != nil {
		return err
	}
	_, err := s.file.Seek(0, io.SeekStart)
	return err
}

func (s *shelf) each(visit func(user string, days []checkin.Day) error) error {
	if s.file == nil {
		return nil
	}
	in := bufio.NewReaderSize(s.file, 1<<17) // It holds the longest entry.
	var days []checkin.Day
	for {
		lengths, err := in.Peek(4)
		if errors.Is(err, io.EOF) && len(lengths) == 0 {
			return nil
		} else if err != nil {
			return err
		}
		nameEnd := 4 + int(binary.LittleEndian.Uint16(lengths))
		entry, err := in.Peek(nameEnd + 2*int(binary.LittleEndian.Uint16(lengths[2:])))
		if err != nil {
			return err
		}
		days = days[:0]
		for at := nameEnd; at < len(entry); at += 2 {
			days = append(days, checkin.Day(binary.LittleEndian.Uint16(entry[at:])))
		}
		if err := visit(string(entry[4:nameEnd]), days); err != nil {
			return err
		}
		_, _ = in.Discard(len(entry)) // It is in the buffer.
	}
}

func (s *shelf) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
