package journal

import (
	"bytes"
	"errors"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/storage/internal/folder"
)

// memoryFolder holds files for reading.
type memoryFolder struct {
	folder.Folder
	files [2][]byte
}

func (d memoryFolder) Path(name string) string { return name }

func (d memoryFolder) Open(name string) (folder.File, error) {
	return memoryFile{content: bytes.NewReader(d.files[slices.Index(fileNames[:], name)])}, nil
}

type memoryFile struct {
	folder.File
	content *bytes.Reader
}

func (f memoryFile) ReadAt(p []byte, offset int64) (int, error) { return f.content.ReadAt(p, offset) }
func (f memoryFile) Size() (int64, error)                       { return f.content.Size(), nil }
func (f memoryFile) Close() error                               { return nil }

const testSalt = 0x5a17_5a17_5a17_5a17

func emptyFiles(synced Position) (d memoryFolder) {
	for i := range d.files {
		d.files[i] = make([]byte, firstFrame)
		copy(d.files[i], fileHeader{testIdentity, testSalt, synced}.encode())
	}
	return d
}

func requireNamedRefusal(t *testing.T, err error) {
	t.Helper()
	if err != nil && (!errors.Is(err, ErrDamaged) || !strings.HasPrefix(err.Error(), "journal.")) {
		t.Fatalf("got %v; want damage, with the file's name", err)
	}
}

// FuzzReplayOfDamage overwrites and shortens a journal whose first three
// records are known to be synced.
func FuzzReplayOfDamage(f *testing.F) {
	written, synced := []string{"first", "", strings.Repeat("third", 40), "fourth", "fifth"}, 3
	for offset := uint16(0); offset < 400; offset += 23 {
		f.Add(offset%2 == 0, firstFrame+offset, []byte{0xff}, uint16(0))
		f.Add(offset%2 == 0, offset, []byte{0}, offset)
	}
	f.Fuzz(func(t *testing.T, second bool, offset uint16, patch []byte, cut uint16) {
		var frames [2][]byte
		var end, claim Position
		for i, record := range written {
			var fr frame
			grown := fr.add([]byte(record))
			file := min(i/2, 1)
			frames[file] = append(frames[file], bytes.Join(fr.finish(frameHeader{salt: testSalt, position: end, synced: claim}), nil)...)
			if end += Position(grown); i < synced {
				claim = end
			}
		}
		dir := emptyFiles(claim)
		for i := range frames {
			dir.files[i] = append(dir.files[i], frames[i]...)
		}
		target := &dir.files[0]
		if second {
			target = &dir.files[1]
		}
		copy((*target)[int(offset)%len(*target):], patch)
		*target = (*target)[:len(*target)-int(cut)%(len(*target)+1)]

		got, _, err := replay(dir, Mark{})
		requireNamedRefusal(t, err)
		if len(got) > len(written) || !slices.Equal(got, written[:len(got)]) || err == nil && len(got) < synced {
			t.Fatalf("replayed %.10q, with error %v", got, err)
		}
	})
}

// FuzzReplayOfAnyFrame gets past the checksums, which random bytes never do.
func FuzzReplayOfAnyFrame(f *testing.F) {
	f.Add(uint64(0), uint64(0), uint64(3), []byte("\x02ab"), []byte("rest"))
	f.Add(uint64(0), uint64(0), uint64(3), []byte("\x09ab"), []byte{})
	f.Add(uint64(0), uint64(0), uint64(0), []byte{}, []byte{})
	f.Add(uint64(0), uint64(1<<63), uint64(1<<64-1), []byte{}, []byte{})
	f.Fuzz(func(t *testing.T, position, synced, length uint64, payload, rest []byte) {
		header := make([]byte, frameHeaderSize)
		frameHeader{testSalt, Position(position), Position(synced), length, crc32.Checksum(payload, castagnoli)}.put(header)
		dir := emptyFiles(0)
		dir.files[0] = slices.Concat(dir.files[0], header, payload, rest)

		got, _, err := replay(dir, Mark{})
		requireNamedRefusal(t, err)
		if size := len(strings.Join(got, "")) + len(got); size > len(payload)+len(rest) {
			t.Fatalf("replayed %d bytes out of %d", size, len(payload)+len(rest))
		}
		if err := CheckSpent(dir, Identity{}); !errors.Is(err, ErrForeign) {
			t.Fatalf("a journal with a frame passed as spent: %v", err)
		}
	})
}
