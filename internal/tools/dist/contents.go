package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const program = "./cmd/bitroll"

type platform struct{ system, arch string }

// A member is a file in an archive.
type member struct {
	name string
	mode fs.FileMode
	data []byte
}

// archive returns the name and the bytes of a platform's archive.
func (p platform) archive(version string) (file string, data []byte, err error) {
	binary, extension, pack := "bitroll", ".tar.gz", packTar
	if p.system == "windows" {
		binary, extension, pack = "bitroll.exe", ".zip", packZip
	}
	compiled, err := p.build(version)
	if err != nil {
		return "", nil, err
	}
	notices, err := p.notices()
	if err != nil {
		return "", nil, err
	}
	manual, err := readManual(os.DirFS("."))
	if err != nil {
		return "", nil, err
	}
	folder := strings.Join([]string{"bitroll", version, p.system, p.arch}, "-")
	data, err = pack(folder, append(manual, member{"THIRD-PARTY-NOTICES.txt", 0o644, notices}, member{binary, 0o755, compiled}))
	return folder + extension, data, err
}

// runGo overrides the settings of this machine that would change a binary.
func (p platform) runGo(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+p.system, "GOARCH="+p.arch,
		"CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off", "GOFLAGS=-buildvcs=false")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}

func (p platform) build(version string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "bitroll-dist")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary := filepath.Join(dir, "bitroll")
	if _, err := p.runGo("build", "-trimpath", "-ldflags", "-s -w -X main.version="+version, "-o", binary, program); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

// notices gathers the licences of Go and of the modules that this platform's binary links.
func (p platform) notices() ([]byte, error) {
	root, err := p.runGo("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	listed, err := p.runGo("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}", program)
	if err != nil {
		return nil, err
	}
	modules := slices.Compact(slices.Sorted(strings.SplitSeq(listed, "\n")))
	all := bytes.NewBufferString("Bitroll's binary contains the following software, under these terms.\n")
	for _, module := range append([]string{"Go\t" + root}, modules...) {
		name, dir, _ := strings.Cut(module, "\t")
		if err := appendNotices(all, name, os.DirFS(dir)); err != nil {
			return nil, err
		}
	}
	return all.Bytes(), nil
}

var noticeFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)`)

func appendNotices(to *bytes.Buffer, name string, module fs.FS) error {
	files, err := readFiles(module, noticeFile.MatchString)
	if err == nil && len(files) == 0 {
		return fmt.Errorf("found no licence for %s", name)
	}
	for _, file := range files {
		fmt.Fprintf(to, "\n======== %s: %s\n\n%s", name, file.name, file.data)
	}
	return err
}

var manualFile = regexp.MustCompile(`^(README\.md|CHANGELOG\.md|LICENSE.*|docs(/[^./][^/]*)*)$`)

func readManual(root fs.FS) ([]member, error) { return readFiles(root, manualFile.MatchString) }

// readFiles enters only the folders that are wanted too. It goes in order of name.
func readFiles(root fs.FS, wanted func(path string) bool) (files []member, err error) {
	err = fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case entry.IsDir() && !wanted(path):
			return fs.SkipDir
		case !entry.IsDir() && wanted(path):
			var data []byte
			data, err = fs.ReadFile(root, path)
			files = append(files, member{path, 0o644, data})
		}
		return err
	})
	return files, err
}
