package folder

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestFreeSpaceIsCountedInFragments(t *testing.T) {
	stat := unix.Statfs_t{Bsize: 1 << 20, Frsize: 4096, Blocks: 1000, Bfree: 30, Bavail: 10}
	if got := available(&stat); got != 40960 {
		t.Errorf("10 blocks of 4 KB are %d bytes", got)
	}
}
