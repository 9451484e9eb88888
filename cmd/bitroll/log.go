package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
)

// serverLog is the server's log, in a file that can be rotated or on stderr.
type serverLog struct {
	*slog.Logger
	path string // empty for stderr

	mu   sync.Mutex
	file *os.File
}

func openLog(path string, level slog.Leveler, stderr io.Writer) (*serverLog, error) {
	l, to := &serverLog{path: path}, stderr
	if path != "" {
		if err := l.openFile(); err != nil {
			return nil, fmt.Errorf("%w; choose another --logfile", err)
		}
		to = l
	}
	l.Logger = slog.New(slog.NewTextHandler(to, &slog.HandlerOptions{Level: level}))
	return l, nil
}

// Write appends to the present file.
func (l *serverLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.file.Write(line)
}

// reopen moves on to the file that has the path now.
func (l *serverLog) reopen() {
	if l.path == "" {
		return
	}
	if err := l.openFile(); err != nil {
		l.Error("cannot reopen the log file; the old one stays in use", "error", err)
		return
	}
	l.Info("reopened the log file")
}

func (l *serverLog) openFile() error {
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil {
		_ = l.file.Close()
	}
	l.file = file
	return nil
}

// close ends the log. It writes a failure only to a log file, since the caller prints it to stderr.
func (l *serverLog) close(failure error) {
	if l.path == "" {
		return
	}
	if failure != nil {
		l.Error("failed", "error", failure)
	}
	_ = l.file.Close()
}
