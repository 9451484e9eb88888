package main

import (
	"fmt"
	"io"
	"runtime/debug"
)

// version is set by the linker: -ldflags "-X main.version=1.2.3".
var version string

func printVersion(args []string, stdout io.Writer) error {
	if len(args) > 0 {
		return usageError("version takes no arguments; try: bitroll version")
	}
	_, err := fmt.Fprintln(stdout, "bitroll", currentVersion())
	return err
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
