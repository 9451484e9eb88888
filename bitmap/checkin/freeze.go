package checkin

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/piece"
)

var errBadHead = errors.New("checkin: damaged head of a board")

// Freeze implements [piece.Value]. The pieces are the buckets, the pages, and
// then those of each roll. The head is made of varints:
//
//	seed, users ever, users now, settings, holidays, rolls, then for each roll:
//	day, and for each of its two bitmaps: pieces, size of its head, its head
func (b *Board) Freeze() (head []byte, pieces []piece.Piece) {
	head = binary.AppendUvarint(head, b.seed)
	head = binary.AppendUvarint(head, uint64(b.joined))
	head = binary.AppendUvarint(head, uint64(b.present))
	head = b.holidays.encode(b.settings.encode(head))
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
		head = binary.AppendUvarint(head, uint64(r.day))
		for _, users := range r.bitmaps() {
			usersHead, usersPieces := users.Freeze()
			head = appendSized(binary.AppendUvarint(head, uint64(len(usersPieces))), usersHead)
			pieces = append(pieces, usersPieces...)
		}
		b.rolls.held += r.held()
	}
	return head, pieces
}

// Thaw is the inverse of [Board.Freeze]; refs[i] locates pieces[i]. It loads
// nothing and does not keep head.
func Thaw(head []byte, refs []piece.Ref) (*Board, error) {
	r := reader{rest: head}
	b := &Board{seed: r.number(math.MaxUint64), joined: int(r.number(maxJoined))}
	b.present, b.settings, b.holidays = int(r.number(uint64(b.joined))), r.settings(), r.history(kind(Work))
	buckets, pages := bucketsFor(b.joined), (b.joined+pageUsers-1)/pageUsers
	if len(refs) < buckets+pages {
		return nil, errBadHead
	}
	b.index, refs = storedCells[bucket](refs[:buckets]), refs[buckets:]
	b.pages, refs = storedCells[page](refs[:pages]), refs[pages:]
	for i := range int(r.number(uint64(MaxDay) + 1)) {
		next := roll{day: r.day()}
		for _, users := range next.bitmaps() {
			pieces, usersHead := r.number(uint64(len(refs))), r.sized()
			if r.failed || i > 0 && next.day <= b.rolls.days[i-1].day {
				return nil, errBadHead
			}
			var err error
			if *users, err = bitmap.Thaw(usersHead, refs[:pieces]); err != nil {
				return nil, fmt.Errorf("%w: %s: %w", errBadHead, next.day, err)
			}
			refs = refs[pieces:]
		}
		b.rolls.insert(i, next)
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
	clone := &Board{
		seed: b.seed, joined: b.joined, present: b.present, settings: b.settings, holidays: b.holidays,
	}
	clone.index, clone.pages = sharedCells(b.index, &clone.dirty), sharedCells(b.pages, &clone.dirty)
	for i := range b.rolls.days {
		r := &b.rolls.days[i]
		clone.rolls.insert(i, roll{day: r.day, signed: r.signed.Clone(), newcomers: r.newcomers.Clone()})
	}
	return clone
}

func sharedCells[T any, P piece.Content[T]](cells []*piece.Cell[T, P], dirty *int) []*piece.Cell[T, P] {
	shared := make([]*piece.Cell[T, P], len(cells))
	for i, cell := range cells {
		shared[i] = cell.Share()
		*dirty += cell.Unsaved()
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

// Footprint implements [piece.Value].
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
		size += b.rolls.days[i].signed.Footprint() + b.rolls.days[i].newcomers.Footprint()
	}
	return size
}

func (b *Board) directorySize() int {
	return int(unsafe.Sizeof(*b)) + 8*cap(b.holidays) +
		(cap(b.index)+cap(b.pages))*int(unsafe.Sizeof(b.index[0])) +
		(len(b.index)+len(b.pages))*piece.CellSize +
		cap(b.rolls.days)*int(unsafe.Sizeof(roll{}))
}
