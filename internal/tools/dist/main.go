// Command dist builds the release archives. `make dist` runs it in the
// repository's root. The same source, version and Go release give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const allPlatforms = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"

func main() {
	version := flag.String("version", "", "what the binaries report, such as v0.1.0")
	platforms := flag.String("platforms", allPlatforms, "what to build for")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	if err := release(*version, strings.Fields(*platforms), *out); err != nil {
		fmt.Fprintln(os.Stderr, "bitroll-dist:", err)
		os.Exit(1)
	}
}

// A version goes into file names and the linker's flags.
var plainVersion = regexp.MustCompile(`^\w[\w.+-]*$`)

func release(version string, platforms []string, out string) error {
	if !plainVersion.MatchString(version) {
		return fmt.Errorf("%q is no version; try: make dist VERSION=v0.1.0", version)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, name := range platforms {
		system, arch, ok := strings.Cut(name, "/")
		if !ok {
			return fmt.Errorf("%q is no platform; try: linux/amd64", name)
		}
		file, archive, err := platform{system, arch}.archive(version)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := os.WriteFile(filepath.Join(out, file), archive, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), file)
		fmt.Println(filepath.Join(out, file))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}
