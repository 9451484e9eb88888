package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"os"
)

// bbolt trusts its pages: a wrong number in one makes it recurse without end,
// allocate gigabytes or hand out pages that are in use. So they are first read
// here, without the mapping. Numbers are in the machine's byte order.
//
//	page      | id 8 | kind 2 | count 2 | further pages 4 | count elements | their keys and values
//	branch    | offset 4 | key size 4 | child 8 |
//	leaf      | is a bucket 4 | offset 4 | key size 4 | value size 4 |
//	bucket    | root 8 | sequence 8 | a leaf page, if root is zero
//	free list | page id 8 | ..., after their number if count is 0xffff
//	meta      | magic 4 | version 4 | page size 4 | flags 4 | bucket 16 | free list 8 | pages 8 | commit 8 | FNV-1a 8 |
const (
	headerSize  = 16 // of a page, an element and a bucket
	metaSize    = 64
	branchKind  = 0x01
	leafKind    = 0x02
	freeKind    = 0x10
	minPageSize = 1 << 10
	maxPageSize = 1 << 16
)

var native = binary.NativeEndian

// pageFile is a bbolt file as of one commit.
type pageFile struct {
	file                                  *os.File
	pageSize, root, freeList, end, commit uint64
	oneMeta                               bool // the other one is damaged
}

// lastCommit reads the meta pages and chooses between them as bbolt does.
func lastCommit(file *os.File) (pageFile, error) {
	first, firstOK := readMeta(file, 0)
	second, secondOK := readMeta(file, first.pageSize)
	secondOK = secondOK && firstOK
	for size := uint64(minPageSize); !firstOK && !secondOK && size <= maxPageSize; size *= 2 {
		second, secondOK = readMeta(file, size)
	}
	last := first
	if !firstOK || secondOK && second.commit > first.commit {
		last = second
	}
	last.oneMeta = firstOK != secondOK
	switch info, err := file.Stat(); { // Last, as the file may be growing.
	case err != nil:
		return last, err
	case info.Size() == 0:
		return last, flaw("it is empty")
	case !firstOK && !secondOK:
		return last, flaw("neither of its two meta pages is readable")
	case uint64(info.Size()) < last.end*last.pageSize:
		return last, flaw(fmt.Sprintf("it is cut short, to %d of %d bytes", info.Size(), last.end*last.pageSize))
	}
	return last, nil
}

func readMeta(file *os.File, offset uint64) (f pageFile, ok bool) {
	var m [metaSize]byte
	_, err := file.ReadAt(m[:], int64(offset+headerSize))
	sum := fnv.New64a()
	_, _ = sum.Write(m[:metaSize-8]) // A hash never fails.
	if err != nil || sum.Sum64() != native.Uint64(m[metaSize-8:]) {
		return f, false
	}
	return pageFile{
		file: file, pageSize: uint64(native.Uint32(m[8:])), root: native.Uint64(m[16:]),
		freeList: native.Uint64(m[32:]), end: native.Uint64(m[40:]), commit: native.Uint64(m[48:]),
	}, true
}

// page is the bytes of a page, and of the further ones that it runs into.
type page []byte

func (p page) kind() uint16 { return native.Uint16(p[8:]) }
func (p page) count() int   { return int(native.Uint16(p[10:])) }
func (p page) span() uint64 { return 1 + uint64(native.Uint32(p[12:])) }

func (p page) element(i int) []byte { return p[headerSize*(i+1):][:headerSize] }
func (p page) child(i int) uint64   { return native.Uint64(p.element(i)[8:]) }
func (p page) isBucket(i int) bool  { return native.Uint32(p.element(i)) != 0 }

// extent returns where an element's key starts, where it ends, and where its value does.
func (p page) extent(i int) (start, middle, end uint64) {
	e, valueSize := p.element(i), uint32(0)
	if p.kind() == leafKind {
		e, valueSize = e[4:], native.Uint32(e[12:])
	}
	start = uint64(headerSize*(i+1)) + uint64(native.Uint32(e))
	middle = start + uint64(native.Uint32(e[4:]))
	return start, middle, middle + uint64(valueSize)
}

func (p page) key(i int) []byte {
	start, middle, _ := p.extent(i)
	return p[start:middle]
}

func (p page) value(i int) []byte {
	_, middle, end := p.extent(i)
	return p[middle:end]
}

// size returns the bytes in use, if keys and values follow the elements without a gap.
func (p page) size() (size uint64, ok bool) {
	if size = uint64(headerSize * (p.count() + 1)); size > uint64(len(p)) {
		return 0, false
	}
	for i := range p.count() {
		start, _, end := p.extent(i)
		if start != size {
			return 0, false
		}
		size = end
	}
	return size, true
}

// bounds are the keys from low up to but excluding high. Nil is no bound.
type bounds struct{ low, high []byte }

// inOrder also demands that the page starts at its lower bound. bbolt finds a page
// in its branch by its first key, and would otherwise list it there twice.
func (p page) inOrder(b bounds) bool {
	if b.low != nil && p.count() > 0 && !bytes.Equal(p.key(0), b.low) {
		return false
	}
	for i := range p.count() {
		key := p.key(i)
		if bytes.Compare(key, b.low) < min(i, 1) || b.high != nil && bytes.Compare(key, b.high) >= 0 {
			return false
		}
		b.low = key
	}
	return true
}

// childBounds narrows a branch's bounds to those of a child.
func (p page) childBounds(i int, b bounds) bounds {
	if b.low = p.key(i); i+1 < p.count() {
		b.high = p.key(i + 1)
	}
	return b
}

func badPage(id uint64) error { return flaw(fmt.Sprintf("page %d is malformed", id)) }

// readPrefix reads the first size bytes of a page.
func (f pageFile) readPrefix(id, size uint64) (page, error) {
	if id >= f.end || size > (f.end-id)*f.pageSize {
		return nil, badPage(id)
	}
	p := make(page, size)
	_, err := f.file.ReadAt(p, int64(id*f.pageSize))
	if errors.Is(err, io.EOF) || err == nil && native.Uint64(p) != id {
		return nil, badPage(id)
	}
	return p, err
}

// freeListHeader returns the free list's header, where its ids start, and their number.
func (f pageFile) freeListHeader() (p page, start, count uint64, err error) {
	if p, err = f.readPrefix(f.freeList, headerSize+8); err != nil {
		return nil, 0, 0, err
	}
	if start, count = headerSize, uint64(p.count()); count == 0xffff {
		start, count = start+8, native.Uint64(p[headerSize:])
	}
	if p.kind() != freeKind || count > (p.span()*f.pageSize-start)/8 {
		return nil, 0, 0, badPage(f.freeList)
	}
	return p, start, count, nil
}

func (f pageFile) freeBytes() (int64, error) {
	_, _, count, err := f.freeListHeader()
	return int64(count * f.pageSize), err
}

// node reads and verifies a branch or a leaf.
func (f pageFile) node(id uint64, b bounds) (page, error) {
	p, err := f.readPrefix(id, f.pageSize)
	if err == nil && headerSize*(p.count()+1) > len(p) {
		p, err = f.readPrefix(id, uint64(headerSize*(p.count()+1)))
	}
	if err != nil {
		return nil, err
	}
	size, packed := p.size()
	// An empty leaf has no first element, so its count was not merely cleared.
	emptied := p.count() == 0 && (p.kind() == branchKind || p.child(0) != 0)
	if p.kind() != branchKind && p.kind() != leafKind || !packed || emptied || (size+f.pageSize-1)/f.pageSize != p.span() {
		return nil, badPage(id)
	}
	if size > uint64(len(p)) {
		if p, err = f.readPrefix(id, size); err != nil {
			return nil, err
		}
	}
	if !p.inOrder(b) {
		return nil, flaw(fmt.Sprintf("the keys of page %d are out of order", id))
	}
	return p, nil
}
