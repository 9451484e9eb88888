package storage

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/bitroll/bitroll/storage/internal/folder"
)

const sectorSize = 512

// stepKind is a kind of change to the disk.
type stepKind string

const (
	entryChange stepKind = "create, remove or rename"
	fileChange  stepKind = "write or truncate"
	firstSync   stepKind = "sync of a new file"
	laterSync   stepKind = "sync of a file in use"
	folderSync  stepKind = "sync of the folder"
	commitSync  stepKind = "commit to the database file"
)

// volatileFolder is a real folder that also knows what a power cut would leave
// of it. One goroutine at a time may use it.
type volatileFolder struct {
	folder.OS
	rng *rand.Rand
	// before is called ahead of every step, and may fail it.
	before func(stepKind) error
	// ignored is a kind of sync that reports success and does nothing.
	ignored stepKind

	entries  directory
	synced   directory
	unsynced []func(directory)
}

type directory map[string]*inode

type inode struct {
	synced   []byte
	unsynced []fileEdit
	inUse    bool
}

// fileEdit is a write or, without data, a truncation.
type fileEdit struct {
	offset int
	data   []byte
}

func newVolatileFolder(path string, rng *rand.Rand, before func(stepKind) error) *volatileFolder {
	return &volatileFolder{OS: folder.OS(path), rng: rng, before: before, entries: directory{}, synced: directory{}}
}

// cutPower fills an empty folder with one of the things that a power cut could leave.
func (v *volatileFolder) cutPower(into string) error {
	entries := maps.Clone(v.synced)
	for _, change := range v.unsynced {
		if v.rng.IntN(2) == 0 {
			change(entries)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if err := os.WriteFile(filepath.Join(into, name), entries[name].remains(v.rng), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// remains returns the synced bytes with some sectors and sizes of the rest.
func (n *inode) remains(rng *rand.Rand) []byte {
	share := []float64{0, 0.5, 0.95, 1}[rng.IntN(4)]
	return n.content(func() bool { return rng.Float64() < share })
}

func (n *inode) content(kept func() bool) []byte {
	content := bytes.Clone(n.synced)
	for _, edit := range n.unsynced {
		if end := edit.offset + len(edit.data); (edit.data == nil || end > len(content)) && kept() {
			content = append(content, make([]byte, max(0, end-len(content)))...)[:end]
		}
		for at, rest := edit.offset, edit.data; len(rest) > 0 && at < len(content); {
			size := min(len(rest), sectorSize-at%sectorSize)
			if kept() {
				copy(content[at:], rest[:size])
			}
			at, rest = at+size, rest[size:]
		}
	}
	return content
}

func (v *volatileFolder) changeEntries(change func(directory)) {
	change(v.entries)
	v.unsynced = append(v.unsynced, change)
}

func (v *volatileFolder) Create(name string) (folder.File, error) {
	if err := v.before(entryChange); err != nil {
		return nil, err
	}
	file, err := v.OS.Create(name)
	if err != nil {
		return nil, err
	}
	n := v.entries[name]
	if n == nil {
		n = &inode{}
		v.changeEntries(func(d directory) { d[name] = n })
	}
	n.unsynced, n.inUse = append(n.unsynced, fileEdit{}), false
	return &volatileFile{File: file, folder: v, inode: n}, nil
}

func (v *volatileFolder) Remove(name string) error {
	if err := v.before(entryChange); err != nil {
		return err
	}
	v.changeEntries(func(d directory) { delete(d, name) })
	return v.OS.Remove(name)
}

func (v *volatileFolder) Rename(from, to string) error {
	if err := v.before(entryChange); err != nil {
		return err
	}
	n := v.entries[from]
	v.changeEntries(func(d directory) { delete(d, from); d[to] = n })
	return v.OS.Rename(from, to)
}

func (v *volatileFolder) Sync() error {
	err := v.before(folderSync)
	if err == nil && v.ignored != folderSync {
		v.synced, v.unsynced = maps.Clone(v.entries), nil
	}
	return err
}

// Commit fails in either of a commit's two syncs. After the second, the change
// can be read although it is not on the disk.
func (v *volatileFolder) Commit(name string, change func() error) error {
	if err := v.before(commitSync); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	if err := v.before(commitSync); err != nil || v.ignored == commitSync {
		return err
	}
	content, err := os.ReadFile(v.Path(name))
	*v.entries[name] = inode{synced: content}
	return err
}

type volatileFile struct {
	folder.File
	*inode
	folder *volatileFolder
}

// WriteAt writes a part of p when it fails.
func (f *volatileFile) WriteAt(p []byte, offset int64) (int, error) {
	failure := f.folder.before(fileChange)
	if failure != nil {
		p = p[:f.folder.rng.IntN(len(p)+1)]
	}
	if len(p) > 0 {
		f.unsynced = append(f.unsynced, fileEdit{int(offset), bytes.Clone(p)})
	}
	if n, err := f.File.WriteAt(p, offset); err != nil {
		return n, err
	}
	return len(p), failure
}

func (f *volatileFile) Truncate(size int64) error {
	if err := f.folder.before(fileChange); err != nil {
		return err
	}
	f.unsynced = append(f.unsynced, fileEdit{offset: int(size)})
	return f.File.Truncate(size)
}

// Sync fails as on Linux: what it could not store stays readable, and no later
// sync tries again.
func (f *volatileFile) Sync() error {
	kind := firstSync
	if f.inUse {
		kind = laterSync
	}
	f.inUse = true
	err := f.folder.before(kind)
	if err != nil {
		f.synced, f.unsynced = f.remains(f.folder.rng), nil
	} else if f.folder.ignored != kind {
		f.synced, f.unsynced = f.content(func() bool { return true }), nil
	}
	return err
}
