package main

import (
	"io/fs"
	"net"

	"golang.org/x/sys/windows"
)

const errRefused = windows.WSAECONNREFUSED

// createSocket leaves access to the folder's ACL, since Windows has no modes.
func createSocket(path string, _ fs.FileMode) (net.Listener, error) {
	return net.Listen("unix", path)
}
