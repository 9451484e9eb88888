package checkin

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/stored"
)

// Active returns how many users a selection has.
func (b *Board) Active(s Selection) int { return b.formula(s).count() }

// A page of a scan looks at minScan users, or scanFactor for each one asked
// for, before it returns what it has found.
const (
	minScan    = 1 << 16
	scanFactor = 64
)

// Scan returns up to count users of a selection in joining order, and the cursor
// of the next page. A scan starts at cursor 0 and ends when that comes back; a
// page before the end may be short or empty. A user who is selected throughout
// appears exactly once, whatever else changes.
func (b *Board) Scan(s Selection, cursor uint64, count int) (users []string, next uint64) {
	f := b.formula(s)
	if len(f.included) == 0 {
		return nil, 0
	}
	count = max(min(count, b.joined), 1)
	end, reach := uint64(b.joined), max(minScan, uint64(count)*scanFactor)
	// The window starts small and grows, so that the work follows the page's size.
	for at, size := cursor, uint64(stored.MaxShort); at < end; size = min(4*size, minScan/8) {
		if at-cursor >= reach {
			return users, at
		}
		base := at &^ 7
		for offset := range f.window(base/8, size).evaluate().Ones(at-base, bitmap.MaxOffset) {
			if len(users) == count {
				return users, base + offset
			}
			users = append(users, string(b.nameOf(base+offset)))
		}
		at = base + 8*size
	}
	return users, 0
}

func (b *Board) nameOf(number uint64) []byte {
	return b.page(int(number / pageUsers)).name(int(number % pageUsers))
}

// IDs returns the bitmap that has a bit set for each user of a selection, at the
// offset that the user's name spells. It fails if one of them spells none.
func (b *Board) IDs(s Selection) (bitmap.Bitmap, error) {
	numbers := b.formula(s).evaluate()
	offsets := make([]uint64, 0, numbers.Count())
	for number := range numbers.Ones(0, bitmap.MaxOffset) {
		name := b.nameOf(number)
		offset, err := strconv.ParseUint(string(name), 10, 64)
		if err != nil || offset > bitmap.MaxOffset || name[0] == '0' && len(name) > 1 {
			return bitmap.Bitmap{}, fmt.Errorf("user %s is not a bit offset, which is a number from 0 to %d "+
				"with no sign or leading zero", quote(name), uint64(bitmap.MaxOffset))
		}
		offsets = append(offsets, offset)
	}
	slices.Sort(offsets) // A bitmap grows fastest at its end.
	var ids bitmap.Bitmap
	for _, offset := range offsets {
		ids.SetBit(offset, true)
	}
	return ids, nil
}
