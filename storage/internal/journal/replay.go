package journal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"

	"github.com/bitroll/bitroll/internal/wire"
	"github.com/bitroll/bitroll/storage/internal/folder"
)

// Reasons why a journal cannot be replayed. Errors wrap them with the file's name.
var (
	ErrMissing = errors.New("the journal file is missing")
	ErrForeign = errors.New("the journal does not belong to this database file")
	ErrDamaged = errors.New("the journal is damaged")
)

// IsDamage reports whether an error wraps one of those reasons.
func IsDamage(err error) bool {
	return errors.Is(err, ErrDamaged) || errors.Is(err, ErrMissing) || errors.Is(err, ErrForeign)
}

// Advise adds the ways out to an error that [IsDamage].
func Advise(err error) error {
	if IsDamage(err) {
		return fmt.Errorf("%w; put the right file back, restore a backup, or give up what cannot be read with: bitroll check --cut-journal", err)
	}
	return err
}

// Outcome describes a finished replay.
type Outcome struct {
	Records int
	// Torn reports that frames which were never known to be synced were left out.
	Torn bool
}

// Replay passes each record from the mark on to apply, which must not keep it.
// It changes nothing on disk. Before an error, it passes on what precedes the damage.
func Replay(dir folder.Folder, id Identity, from Mark, apply func(record []byte) error) (outcome Outcome, err error) {
	var readers [2]*reader
	var last *reader
	end := from.Position
	for i := range readers {
		r, err := openReader(dir, fileNames[(from.File+i)%2])
		if err != nil {
			return outcome, err
		}
		defer r.close()
		if readers[i] = r; r.header.Identity != id {
			return outcome, r.blame(ErrForeign)
		}
		start := end
		if end, err = r.replay(start, &outcome, apply); err != nil {
			return outcome, r.blame(err)
		}
		if i == 0 || end > start {
			last = r
		}
	}
	for _, r := range readers {
		synced, torn, err := r.inspectRest(end)
		if err != nil {
			return outcome, err
		}
		if synced > end {
			return outcome, last.blame(fmt.Errorf("%w after byte %d: %d synced bytes cannot be read", ErrDamaged, last.offset, synced-end))
		}
		outcome.Torn = outcome.Torn || torn
	}
	return outcome, nil
}

// CheckSpent verifies that the journal files in dir, if there are any, hold
// nothing that a database whose last finished run was id lacks.
func CheckSpent(dir folder.Folder, id Identity) error {
	for _, name := range fileNames {
		r, err := openReader(dir, name)
		if errors.Is(err, ErrMissing) || errors.Is(err, ErrDamaged) {
			continue // A crash can leave a file half made.
		}
		if err != nil {
			return err
		}
		synced, used, err := r.inspectRest(0)
		r.close()
		if err != nil {
			return err
		}
		if (used || synced > 0) && (r.header.Database != id.Database || r.header.Run > id.Run) {
			return r.blame(ErrForeign)
		}
	}
	return nil
}

// reader reads one journal file from the top.
type reader struct {
	file   folder.File
	path   string
	header fileHeader
	offset int64
	size   int64
}

func openReader(dir folder.Folder, name string) (r *reader, err error) {
	r = &reader{path: dir.Path(name), offset: firstFrame}
	if r.file, err = dir.Open(name); errors.Is(err, fs.ErrNotExist) {
		return nil, r.blame(ErrMissing)
	} else if err != nil {
		return nil, err
	}
	if err := r.readHeader(); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *reader) readHeader() (err error) {
	if r.size, err = r.file.Size(); err != nil {
		return err
	}
	top := make([]byte, fileHeaderSize)
	if _, err := r.file.ReadAt(top, 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	var ok bool
	if r.header, ok = decodeFileHeader(top); !ok {
		return r.blame(fmt.Errorf("%w: its header is unreadable", ErrDamaged))
	}
	return nil
}

func (r *reader) close() { _ = r.file.Close() } // Nothing was written.

func (r *reader) blame(err error) error { return fmt.Errorf("%s: %w", r.path, err) }

// replay applies the file's frames for as long as they continue from position
// at, and returns where they end.
func (r *reader) replay(at Position, outcome *Outcome, apply func([]byte) error) (Position, error) {
	var payload []byte
	for {
		var ok bool
		var err error
		if payload, ok, err = r.readFrame(at, payload); !ok {
			return at, err
		}
		err = eachRecord(payload, func(record []byte) error {
			err := apply(record)
			if err == nil {
				outcome.Records++
			}
			return err
		})
		if errors.Is(err, ErrDamaged) {
			return at, fmt.Errorf("%w, after byte %d", err, r.offset)
		} else if err != nil {
			return at, err
		}
		r.offset += frameHeaderSize + int64(len(payload))
		at += frameHeaderSize + Position(len(payload))
	}
}

// readFrame returns the payload at the reader's offset, in buffer if that has room.
// It reports false unless a whole frame with that position lies there.
func (r *reader) readFrame(at Position, buffer []byte) (payload []byte, ok bool, err error) {
	h, ok, err := r.frameAt(r.offset)
	if !ok || h.position != at || h.length == 0 || h.length > uint64(r.size-r.offset-frameHeaderSize) {
		return nil, false, err
	}
	payload = slices.Grow(buffer[:0], int(h.length))[:h.length]
	if _, err := r.file.ReadAt(payload, r.offset+frameHeaderSize); err != nil {
		return nil, false, err
	}
	return payload, crc32.Checksum(payload, castagnoli) == h.checksum, nil
}

func eachRecord(payload []byte, visit func(record []byte) error) error {
	for records := wire.NewReader(payload); records.More(); {
		record := records.Bytes()
		if err := records.Err(); err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		if err := visit(record); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) frameAt(offset int64) (h frameHeader, ok bool, err error) {
	if offset+frameHeaderSize > r.size {
		return h, false, nil
	}
	var p [frameHeaderSize]byte
	if _, err := r.file.ReadAt(p[:], offset); err != nil {
		return h, false, err
	}
	h, ok = decodeFrameHeader(p[:])
	return h, ok && h.salt == r.header.salt, nil
}

// inspectRest searches what replay did not consume for frame headers. It
// returns the highest position that anything claims was synced, and whether
// there are frames from end on.
func (r *reader) inspectRest(end Position) (synced Position, later bool, err error) {
	const window = 1 << 20
	salt := binary.LittleEndian.AppendUint64(nil, r.header.salt)
	synced = r.header.synced
	buffer := make([]byte, max(0, min(window+frameHeaderSize, r.size-r.offset)))
	for offset := r.offset; offset < r.size; offset += window {
		n, err := r.file.ReadAt(buffer, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, false, err
		}
		for rest := buffer[:n]; ; rest = rest[1:] {
			i := bytes.Index(rest, salt)
			if i < 0 || len(rest)-i < frameHeaderSize {
				break
			}
			rest = rest[i:]
			if h, ok := decodeFrameHeader(rest[:frameHeaderSize]); ok {
				synced, later = max(synced, h.synced), later || h.position >= end
			}
		}
	}
	return synced, later, nil
}
