package disk

import (
	"bytes"
	"sort"
)

// leafGuard verifies the leaves that [verifier] left unread, each before bbolt
// first rewrites it: bbolt would spread its damage to sound pages. It serves
// one write transaction.
type leafGuard struct {
	pageFile
	unread   pageSet
	branches map[uint64]branch
}

type branch struct {
	page
	aboveLeaves bool
}

// approach verifies the leaf of a key in the tree at id, and its neighbours, with
// which bbolt may merge it.
func (g *leafGuard) approach(id uint64, key []byte) error {
	for b := (bounds{}); id != 0 && g.unread != nil; {
		p, err := g.branch(id, b)
		if err != nil || p.kind() == leafKind {
			return err
		}
		at := max(0, sort.Search(p.count(), func(i int) bool { return bytes.Compare(p.key(i), key) > 0 })-1)
		if p.aboveLeaves {
			return g.verify(p.page, b, max(at-1, 0), min(at+1, p.count()-1))
		}
		id, b = p.child(at), p.childBounds(at, b)
	}
	return nil
}

func (g *leafGuard) verify(parent page, b bounds, first, last int) error {
	for i := first; i <= last; i++ {
		if id := parent.child(i); g.unread.has(id) {
			if _, err := g.node(id, parent.childBounds(i, b)); err != nil {
				return err
			}
			g.unread.remove(id)
		}
	}
	return nil
}

func (g *leafGuard) branch(id uint64, b bounds) (branch, error) {
	if known, ok := g.branches[id]; ok {
		return known, nil
	}
	p, err := g.node(id, b)
	if err != nil {
		return branch{}, err
	}
	read := branch{page: p}
	if p.kind() == branchKind {
		child, err := g.readPrefix(p.child(0), headerSize)
		if err != nil {
			return branch{}, err
		}
		read.aboveLeaves = child.kind() != branchKind
	}
	g.branches[id] = read
	return read, nil
}
