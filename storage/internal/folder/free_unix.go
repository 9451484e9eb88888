//go:build unix && !linux

package folder

import "golang.org/x/sys/unix"

// FreeBytes returns the room that is left for the folder's files.
func (d OS) FreeBytes() (int64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(string(d), &stat)
	return int64(uint64(stat.Bsize) * stat.Bavail), err
}
