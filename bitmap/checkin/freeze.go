package checkin

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/bitmap/piece"
)

var errBadHead = errors.New("checkin: damaged head of a board")

// Freeze implements [piece.Value]. The pieces are the buckets, the pages, and
// then those of each roll. The head is made of varints:
//
//	seed, users, rolls, then for each roll: day, pieces, size of its head, its head
func (b *Board) Freeze() (head []byte, pieces []piece.Piece) {
	head = binary.AppendUvarint(head, b.seed)
	head = binary.AppendUvarint(head, uint64(b.joined))
	head = binary.AppendUvarint(head, uint64(len(b.rolls.days)))
	pieces = make([]piece.Piece, 0, len(b.index)+len(b.pages))
	for _, cell := range b.index {
		pieces = append(pieces, cell.Share())
	}
	for _, cell := range b.pages {
		pieces = append(pieces, cell.Share())
	}
	b.dirty, b.rolls.held = 0, 0
	for i := range b.rolls.days {
		r := &b.rolls.days[i]
		rollHead, rollPieces := r.signed.Freeze()
		head = binary.AppendUvarint(head, uint64(r.day))
		head = binary.AppendUvarint(head, uint64(len(rollPieces)))
		head = appendSized(head, rollHead)
		pieces = append(pieces, rollPieces...)
		b.rolls.held += r.signed.Held()
	}
	return head, pieces
}

// Thaw is the inverse of [Board.Freeze]; refs[i] locates pieces[i]. It loads
// nothing and does not keep head.
func Thaw(head []byte, refs []piece.Ref) (*Board, error) {
	r := reader{rest: head}
	b := &Board{seed: r.number(math.MaxUint64), joined: int(r.number(min(math.MaxUint32, math.MaxInt-pageUsers)))}
	buckets, pages := bucketsFor(b.joined), (b.joined+pageUsers-1)/pageUsers
	if len(refs) < buckets+pages {
		return nil, errBadHead
	}
	b.index, refs = storedCells[bucket](refs[:buckets]), refs[buckets:]
	b.pages, refs = storedCells[page](refs[:pages]), refs[pages:]
	for i := range int(r.number(uint64(MaxDay) + 1)) {
		day, pieces, rollHead := r.day(), r.number(uint64(len(refs))), r.sized()
		if r.failed || i > 0 && day <= b.rolls.days[i-1].day {
			return nil, errBadHead
		}
		signed, err := bitmap.Thaw(rollHead, refs[:pieces])
		if err != nil {
			return nil, fmt.Errorf("%w: %s: %w", errBadHead, day, err)
		}
		b.rolls.insert(i, roll{day: day, signed: signed})
		refs = refs[pieces:]
	}
	if !r.finished() || len(refs) > 0 {
		return nil, errBadHead
	}
	return b, nil
}

func storedCells[T any, P piece.Content[T]](refs []piece.Ref) []*piece.Cell[T, P] {
	cells := make([]*piece.Cell[T, P], len(refs))
	for i, ref := range refs {
		cells[i] = piece.Stored[T, P](ref)
	}
	return cells
}

// Clone returns a copy that shares its pieces with b until either changes
// them. It may run beside other readers.
func (b *Board) Clone() *Board {
	if b == nil {
		return nil
	}
	clone := &Board{seed: b.seed, joined: b.joined, index: sharedCells(b.index), pages: sharedCells(b.pages)}
	for i := range b.rolls.days {
		r := &b.rolls.days[i]
		clone.rolls.insert(i, roll{day: r.day, signed: r.signed.Clone()})
	}
	return clone
}

func sharedCells[T any, P piece.Content[T]](cells []*piece.Cell[T, P]) []*piece.Cell[T, P] {
	shared := make([]*piece.Cell[T, P], len(cells))
	for i, cell := range cells {
		shared[i] = cell.Share()
	}
	return shared
}

// Held implements [piece.Value].
func (b *Board) Held() int {
	if b == nil {
		return 0
	}
	return b.directorySize() + b.dirty + b.rolls.held
}

// Footprint returns the bytes of heap that the board takes now, with the pieces
// that it shares. It may run beside other readers.
func (b *Board) Footprint() int {
	if b == nil {
		return 0
	}
	size := b.directorySize()
	for _, cell := range b.index {
		size += cell.Size()
	}
	for _, cell := range b.pages {
		size += cell.Size()
	}
	for i := range b.rolls.days {
		size += b.rolls.days[i].signed.Footprint()
	}
	return size
}

func (b *Board) directorySize() int {
	return int(unsafe.Sizeof(*b)) +
		(cap(b.index)+cap(b.pages))*int(unsafe.Sizeof(b.index[0])) +
		(len(b.index)+len(b.pages))*piece.CellSize +
		cap(b.rolls.days)*int(unsafe.Sizeof(roll{}))
}
