package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

const (
	redrawInterval = 100 * time.Millisecond
	logInterval    = 5 * time.Second
)

// Progress shows how far long work has come: on one line of a terminal, or else
// as a line every few seconds. Its methods may be called often, from any goroutine.
type Progress struct {
	stderr   io.Writer
	terminal bool
	label    string

	mu    sync.Mutex
	next  time.Time // nothing is shown before
	width int       // of the line on the terminal
}

func NewProgress(stderr io.Writer, label string) *Progress {
	p := &Progress{stderr: stderr, terminal: IsTerminal(stderr), label: label}
	if !p.terminal {
		p.next = time.Now().Add(logInterval)
	}
	return p
}

func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	null, _ := os.Stat(os.DevNull) // the other common character device
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && !os.SameFile(info, null)
}

// Update shows a percentage.
func (p *Progress) Update(done, total int64) {
	if total > 0 {
		p.Show(func() string { return fmt.Sprintf("%3d%%", min(done, total)*100/total) })
	}
}

// Count shows work whose total is unknown, such as "1200 rows".
func (p *Progress) Count(done int64, unit string) {
	p.Show(func() string { return fmt.Sprintf("%d %s", done, unit) })
}

// Finish clears the line for what is printed next.
func (p *Progress) Finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width > 0 {
		_, _ = fmt.Fprint(p.stderr, strings.Repeat(" ", p.width), "\r")
		p.width = 0
	}
}

func (p *Progress) Show(state func() string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if now.Before(p.next) {
		return
	}
	line := p.label + ": " + state()
	if p.terminal {
		p.next, p.width = now.Add(redrawInterval), max(p.width, len(line))
		_, _ = fmt.Fprintf(p.stderr, "%-*s\r", p.width, line)
	} else {
		p.next = now.Add(logInterval)
		_, _ = fmt.Fprintln(p.stderr, line)
	}
}
