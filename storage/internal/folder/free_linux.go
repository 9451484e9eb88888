package folder

import "golang.org/x/sys/unix"

// FreeBytes returns the room that is left for the folder's files.
func (d OS) FreeBytes() (int64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(string(d), &stat)
	return available(&stat), err
}

// available counts in Frsize. Unlike on macOS, Bsize is only the best size for a
// transfer, which on virtiofs is 1 MB for blocks of 4 KB.
func available(stat *unix.Statfs_t) int64 { return int64(uint64(stat.Frsize) * stat.Bavail) }
