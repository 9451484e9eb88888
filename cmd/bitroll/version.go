package main

import (
	"fmt"
	"io"
	"runtime/debug"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
)

// version is set by the linker: -ldflags "-X main.version=1.2.3".
var version string

func printVersion(args []string, stdout io.Writer) error {
	if len(args) > 0 {
		return cli.UsageError("version takes no arguments; try: bitroll version")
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
