package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"time"
)

// listenUnix replaces the socket that a killed server left behind, but never a
// live one or another kind of file.
func listenUnix(path string, mode fs.FileMode) (net.Listener, error) {
	if info, err := os.Lstat(path); err == nil {
		if info.Mode().Type() != fs.ModeSocket {
			return nil, fmt.Errorf("%s exists and is not a socket", path)
		}
		conn, err := net.DialTimeout("unix", path, time.Second)
		if err == nil {
			_ = conn.Close()
			return nil, fmt.Errorf("another server is listening on %s", path)
		}
		if !errors.Is(err, errRefused) {
			return nil, fmt.Errorf("cannot tell whether the socket is in use: %w", err)
		}
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	return createSocket(path, mode)
}
