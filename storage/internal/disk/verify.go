package disk

import (
	"bytes"
	"fmt"
	"os"
)

// pageSet has a bit for each page.
type pageSet []uint64

func (s pageSet) has(id uint64) bool { return id/64 < uint64(len(s)) && s[id/64]>>(id%64)&1 != 0 }
func (s pageSet) add(id uint64)      { s[id/64] |= 1 << (id % 64) }
func (s pageSet) remove(id uint64)   { s[id/64] &^= 1 << (id % 64) }

// verifier verifies that no page is used twice, or both used and free. Unless it
// is thorough it passes over the leaves that hold users' data, which are nearly
// the whole file, and leaves them to [leafGuard].
type verifier struct {
	pageFile
	thorough      bool
	progress      Proceed
	taken, unread pageSet
	pagesTaken    uint64
}

// verifyPages is thorough if somebody follows its progress, or if a meta page is
// damaged: the other one may be of a commit whose pages were since reused.
func (db *DB) verifyPages(progress Proceed) (err error) {
	defer db.guard(&err, trapFaults())
	file, err := os.Open(db.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	pages, err := lastCommit(file)
	if err != nil {
		return err
	}
	s := verifier{pageFile: pages, thorough: progress != nil || pages.oneMeta, progress: progress}
	if err := s.run(); err != nil {
		return err
	}
	db.unread, db.oneMeta = s.unread, pages.oneMeta
	db.freeAtOpen, err = pages.freeBytes()
	return err
}

func (s *verifier) run() error {
	s.taken, s.unread = make(pageSet, s.end/64+1), make(pageSet, s.end/64+1)
	if err := s.take(0, 2); err != nil {
		return err
	}
	if _, err := s.walk(s.root, bounds{}, s.buckets); err != nil {
		return err
	}
	if err := s.takeFreePages(); err != nil {
		return err
	}
	if s.thorough && s.pagesTaken != s.end {
		return flaw(fmt.Sprintf("%d pages are neither used nor free", s.end-s.pagesTaken))
	}
	return nil
}

func (s *verifier) take(first, count uint64) error {
	if first >= s.end || count > s.end-first {
		return flaw(fmt.Sprintf("page %d lies past the end", first))
	}
	for id := first; id < first+count; id++ {
		if s.taken.has(id) {
			return usedTwice(id)
		}
		s.taken.add(id)
	}
	if s.pagesTaken += count; s.progress != nil {
		return s.progress(int64(s.pagesTaken*s.pageSize), int64(s.end*s.pageSize))
	}
	return nil
}

func usedTwice(id uint64) error { return flaw(fmt.Sprintf("page %d has two uses", id)) }

// walk takes the pages of a tree and returns its height. It passes each leaf to
// visit; without one, it reads only the first leaf under each branch.
func (s *verifier) walk(id uint64, b bounds, visit func(id uint64, leaf page) error) (height int, err error) {
	p, err := s.node(id, b)
	if err == nil {
		err = s.take(id, p.span())
	}
	if err != nil {
		return 0, err
	}
	if p.kind() == leafKind {
		if visit != nil {
			err = visit(id, p)
		}
		return 1, err
	}
	for i := 0; i < p.count() && err == nil; i++ {
		if height != 1 || visit != nil {
			height, err = s.walk(p.child(i), p.childBounds(i, b), visit)
		} else if err = s.take(p.child(i), 1); err == nil {
			s.unread.add(p.child(i))
		}
	}
	return height + 1, err
}

// buckets walks the buckets that a leaf of the root lists.
func (s *verifier) buckets(id uint64, leaf page) error {
	for i := range leaf.count() {
		name, bucket := leaf.key(i), leaf.value(i)
		if !leaf.isBucket(i) || len(bucket) < headerSize {
			return badPage(id)
		}
		root, visit := native.Uint64(bucket), plainValues
		if !s.thorough && holdsData(name) {
			visit = nil
		}
		var err error
		if root == 0 {
			err = inlineLeaf(id, bucket[headerSize:])
		} else {
			_, err = s.walk(root, bounds{}, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func holdsData(bucket []byte) bool {
	return bytes.Equal(bucket, blocksBucket) || bytes.Equal(bucket, piecesBucket) || bytes.Equal(bucket, refsBucket)
}

func inlineLeaf(in uint64, p page) error {
	if len(p) < headerSize || p.kind() != leafKind {
		return badPage(in)
	}
	if size, ok := p.size(); !ok || size != uint64(len(p)) || !p.inOrder(bounds{}) {
		return badPage(in)
	}
	return plainValues(in, p)
}

func plainValues(id uint64, leaf page) error {
	for i := range leaf.count() {
		if leaf.isBucket(i) {
			return badPage(id)
		}
	}
	return nil
}

func (s *verifier) takeFreePages() error {
	ids, err := s.readFreeList()
	for ; err == nil && len(ids) > 0; ids = ids[8:] {
		id := native.Uint64(ids)
		if err = s.take(id, 1); err == nil {
			err = s.checkNotWithinLeaf(id)
		}
	}
	return err
}

func (s *verifier) readFreeList() (ids []byte, err error) {
	p, start, count, err := s.freeListHeader()
	if err != nil {
		return nil, err
	}
	if err := s.take(s.freeList, p.span()); err != nil {
		return nil, err
	}
	if p, err = s.readPrefix(s.freeList, start+8*count); err != nil {
		return nil, err
	}
	return p[start:], nil
}

// checkNotWithinLeaf makes sure that an unread leaf before a free page ends in time.
func (s *verifier) checkNotWithinLeaf(free uint64) error {
	before := free - 1
	for !s.taken.has(before) {
		before--
	}
	if !s.unread.has(before) {
		return nil
	}
	p, err := s.readPrefix(before, headerSize)
	if err == nil && before+p.span() > free {
		return usedTwice(free)
	}
	return err
}
