package journal

import (
	"errors"
	"io/fs"

	"github.com/bitroll/bitroll/storage/internal/folder"
)

const (
	// zeroAhead is how far a file is zeroed beyond a small frame that reaches
	// its end, so that the following syncs change no metadata.
	zeroAhead  = 1 << 20
	smallFrame = zeroAhead / 8
)

// file is one of the journal's two files, open for writing.
type file struct {
	folder.File
	offset int64 // where the next frame goes
	size   int64
}

func createFile(dir folder.Folder, name string, header fileHeader) (*file, error) {
	handle, err := dir.Create(name)
	if err != nil {
		return nil, err
	}
	top := make([]byte, firstFrame)
	copy(top, header.encode())
	if _, err = handle.WriteAt(top, 0); err == nil {
		err = handle.Sync()
	}
	if err != nil {
		return nil, errors.Join(err, handle.Close())
	}
	return &file{File: handle, offset: firstFrame, size: firstFrame}, nil
}

func (f *file) writeFrame(parts [][]byte, size int) error {
	if end := f.offset + int64(size); end > f.size && size <= smallFrame {
		if _, err := f.WriteAt(make([]byte, zeroAhead), f.size); err != nil {
			return err
		}
		f.size += zeroAhead
	}
	for _, part := range parts {
		if _, err := f.WriteAt(part, f.offset); err != nil {
			return err
		}
		f.offset += int64(len(part))
	}
	f.size = max(f.size, f.offset)
	return nil
}

// reuse starts again at the top, giving back the space beyond keep bytes.
func (f *file) reuse(keep int64) error {
	f.offset = firstFrame
	if keep += firstFrame; f.size > keep {
		f.size = keep
		return f.Truncate(keep)
	}
	return nil
}

// FileNames lists the files that a journal has.
func FileNames() []string { return []string{fileNames[0], fileNames[1]} }

// Remove deletes the journal's files, once the database holds all that is in them.
func Remove(dir folder.Folder) error {
	for _, name := range fileNames {
		if err := dir.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
