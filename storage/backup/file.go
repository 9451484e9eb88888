// Package backup looks after a store's files: it wraps, restores, checks and compacts
// them. It exists for package storage and the bitroll command, and may change with them.
//
// It touches a folder only under that folder's lock, and changes its database only
// by renaming a finished [Draft] over it.
package backup

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/zeebo/xxh3"
)

// A backup is a cleanly stopped database file in a wrapper, with big-endian numbers:
//
//	"bitroll backup 1" | length of the database 8 | database | XXH3-64 of all before 8
const (
	backupName     = "bitroll backup "
	backupMagic    = backupName + "1"
	backupHeader   = len(backupMagic) + 8
	backupChecksum = 8
)

// ErrBadBackup is wrapped by the errors for what is not a whole, sound backup.
var ErrBadBackup = errors.New("not a usable backup")

// Wrap returns the backup of a database file with that length, and its size.
func Wrap(database io.Reader, length int64) (backup io.Reader, size int64) {
	header := binary.BigEndian.AppendUint64([]byte(backupMagic), uint64(length))
	sum := xxh3.New()
	summed := io.TeeReader(io.MultiReader(bytes.NewReader(header), database), sum)
	return io.MultiReader(summed, &sumReader{hash: sum}), int64(backupHeader) + length + backupChecksum
}

// sumReader yields the sum that a hash has when it is first read.
type sumReader struct {
	hash hash.Hash
	sum  io.Reader
}

func (r *sumReader) Read(p []byte) (int, error) {
	if r.sum == nil {
		r.sum = bytes.NewReader(r.hash.Sum(nil))
	}
	return r.sum.Read(p)
}

// Verify reads a backup to its end, and checks its length and checksum.
func Verify(backup io.Reader, progress func(done, total int64)) error {
	return unwrapBackup(io.Discard, backup, progress)
}

func unwrapBackup(database io.Writer, backup io.Reader, progress func(done, total int64)) error {
	sum := xxh3.New()
	summed := io.TeeReader(backup, sum)
	length, err := readBackupHeader(summed)
	if err != nil {
		return err
	}
	buffer := make([]byte, 1<<20)
	for done := int64(0); done < length; {
		chunk := buffer[:min(int64(len(buffer)), length-done)]
		if _, err := io.ReadFull(summed, chunk); err != nil {
			return cutShort(err)
		}
		if _, err := database.Write(chunk); err != nil {
			return err
		}
		done += int64(len(chunk))
		progress(done, length)
	}
	switch rest, err := io.ReadAll(io.LimitReader(backup, backupChecksum+1)); {
	case err != nil:
		return err
	case len(rest) < backupChecksum:
		return cutShort(io.EOF)
	case !bytes.HasPrefix(rest, sum.Sum(nil)):
		return fmt.Errorf("%w: its checksum does not match", ErrBadBackup)
	case len(rest) > backupChecksum:
		return fmt.Errorf("%w: something follows its end", ErrBadBackup)
	}
	return nil
}

func readBackupHeader(backup io.Reader) (length int64, err error) {
	switch header, err := io.ReadAll(io.LimitReader(backup, int64(backupHeader))); {
	case err != nil:
		return 0, err
	case len(header) == 0:
		return 0, fmt.Errorf("%w: it is empty", ErrBadBackup)
	case !bytes.HasPrefix(header, []byte(backupName)):
		return 0, fmt.Errorf("%w: bitroll backup did not write it, or it is still compressed", ErrBadBackup)
	case len(header) < backupHeader:
		return 0, cutShort(io.EOF)
	case !bytes.HasPrefix(header, []byte(backupMagic)):
		return 0, fmt.Errorf("%w: its format needs a later version of Bitroll", ErrBadBackup)
	default:
		return int64(binary.BigEndian.Uint64(header[len(backupMagic):])), nil
	}
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: it is cut short", ErrBadBackup)
	}
	return err
}
