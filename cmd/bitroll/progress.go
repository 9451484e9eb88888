package main

import (
	"fmt"
	"io"
	"os"
	"strings"
)

// progress shows how far long work has come, on one line of a terminal.
type progress struct {
	terminal io.Writer // nil if nobody is watching
	label    string
	shown    string
}

func newProgress(stderr io.Writer, label string) *progress {
	p := &progress{label: label}
	if isTerminal(stderr) {
		p.terminal = stderr
	}
	return p
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	null, _ := os.Stat(os.DevNull) // the other common character device
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && !os.SameFile(info, null)
}

// update writes only when the percentage changes, so it may be called often.
func (p *progress) update(done, total int64) {
	if p.terminal != nil && total > 0 {
		p.show(fmt.Sprintf("%s: %3d%%", p.label, min(done, total)*100/total))
	}
}

// finish clears the line for what is printed next.
func (p *progress) finish() {
	p.show(strings.Repeat(" ", len(p.shown)))
	p.shown = ""
}

func (p *progress) show(line string) {
	if line != p.shown {
		p.shown = line
		_, _ = fmt.Fprint(p.terminal, line, "\r")
	}
}
