package folder

import "golang.org/x/sys/windows"

// FreeBytes returns the room that is left for the folder's files.
func (d OS) FreeBytes() (int64, error) {
	path, err := windows.UTF16PtrFromString(string(d))
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(path, &free, nil, nil)
	return int64(free), err
}
