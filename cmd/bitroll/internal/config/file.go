package config

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileBytes is about a hundred times Redis's own annotated file.
const maxFileBytes = 16 << 20

func (l *loader) readFile(path string) error {
	text, info, err := readText(path)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(l.reading, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }) {
		return fmt.Errorf("%s includes itself", path)
	}
	l.reading = append(l.reading, info)
	defer func() { l.reading = l.reading[:len(l.reading)-1] }()

	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		place := fmt.Sprint(path, ":", number)
		words, err := splitWords(line)
		if err != nil {
			return fmt.Errorf("%s: the line has %w", place, err)
		}
		if len(words) == 0 {
			continue
		}
		if err := l.apply(statement{strings.ToLower(words[0]), words[1:], place}); err != nil {
			return err
		}
	}
	return nil
}

func readText(path string) (string, fs.FileInfo, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", nil, err
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if len(text) > maxFileBytes {
		err = fmt.Errorf("%s is over %d MiB, too large for a configuration file", path, maxFileBytes>>20)
	}
	return string(text), info, err
}

// include reads files in the order of their names. As in Redis, a pattern may
// match nothing, but a plain path must exist.
func (l *loader) include(s statement) (err error) {
	paths := []string{l.resolve(s.values[0])}
	if strings.ContainsAny(s.values[0], "*?[") {
		if paths, err = filepath.Glob(paths[0]); err != nil {
			return s.errorf("failed: %w", err)
		}
	}
	for _, path := range paths {
		if err := l.readFile(path); err != nil {
			return s.errorf("failed: %w", err)
		}
	}
	return nil
}
