package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestArchivesKeepContentsAndModes(t *testing.T) {
	members := []member{{"bitroll", 0o755, []byte("binary")}}

	tarred := tar.NewReader(must(gzip.NewReader(bytes.NewReader(must(packTar("top", members))))))
	header := must(tarred.Next())
	if data := must(io.ReadAll(tarred)); header.Name != "top/bitroll" || header.Mode != 0o755 || !header.ModTime.Equal(stamp) || string(data) != "binary" {
		t.Errorf("tar has %+v with %q", header, data)
	}

	packed := must(packZip("top", members))
	zipped := must(zip.NewReader(bytes.NewReader(packed), int64(len(packed))))
	info := must(fs.Stat(zipped, "top/bitroll"))
	if data := must(fs.ReadFile(zipped, "top/bitroll")); info.Mode() != 0o755 || !info.ModTime().Equal(stamp) || string(data) != "binary" {
		t.Errorf("zip has %v with %q", info, data)
	}
}

func TestManualHasNoStrayFiles(t *testing.T) {
	root := fstest.MapFS{}
	for name := range strings.FieldsSeq("README.md CHANGELOG.md go.mod docs/a.md docs/.a.md.swp docs/img/b.png testdata/README.md") {
		root[name] = new(fstest.MapFile)
	}
	var got []string
	for _, m := range must(readManual(root)) {
		got = append(got, m.name)
	}
	if want := []string{"CHANGELOG.md", "README.md", "docs/a.md", "docs/img/b.png"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryModuleNeedsANotice(t *testing.T) {
	var notices bytes.Buffer
	module := fstest.MapFS{"LICENSE.txt": {Data: []byte("terms")}, "NOTICE": {Data: []byte("credit")}, "main.go": {Data: []byte("code")}}
	if err := appendNotices(&notices, "m v1", module); err != nil || notices.String() != "\n======== m v1: LICENSE.txt\n\nterms\n======== m v1: NOTICE\n\ncredit" {
		t.Errorf("got %q, %v", &notices, err)
	}
	if err := appendNotices(new(bytes.Buffer), "bare", fstest.MapFS{"main.go": {}}); err == nil {
		t.Error("a module without a licence passed")
	}
}

func TestVersionMustBePlain(t *testing.T) {
	for _, version := range []string{"", "release/1", "1 -X other=2"} {
		if err := release(version, nil, t.TempDir()); err == nil {
			t.Errorf("%q passed", version)
		}
	}
}
