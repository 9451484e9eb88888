package cli

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestWriteNewFileSparesAFileThatAppearsMeanwhile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "backup")
	err := WriteNewFile(path, func(io.Writer) error { return os.WriteFile(path, []byte("theirs"), 0o600) })
	if kept, _ := os.ReadFile(path); err == nil || string(kept) != "theirs" {
		t.Errorf("error %v, and the file holds %q", err, kept)
	}
}
