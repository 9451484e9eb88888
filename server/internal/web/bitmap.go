package web

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bitroll/bitroll/bitmap"
	"github.com/bitroll/bitroll/internal/phrase"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

const (
	mapColumns  = 64
	mapCells    = mapColumns * 24
	shownBits   = 24
	shownLength = 2048
	// shades is how many classes s1, s2... the style sheet has beyond s0.
	shades = 8
)

type bitmapView struct {
	Key     entry
	Tiles   []tile
	Text    []string // the first lines, if the value reads as text
	Clipped bool
	Zoomed  bool
	Map     densityMap
	Offsets []uint64 // the first on the map
}

type densityMap struct {
	First, Last uint64
	Width       uint64 // of a cell, in bits
	Set, Most   uint64 // bits in all cells, and in the fullest
	Rows        int
	Cells       []mapCell
}

type mapCell struct {
	X, Y, Shade      int
	First, Last, Set uint64
}

func (v *view) readBitmap(key []byte, use func(*bitmap.Bitmap)) {
	read(v, key, func(k *value.Key) (*bitmap.Bitmap, error) {
		value, _, err := stringtype.Get(k)
		return value, err
	}, use)
}

func (v *view) bitmap(key []byte, e entry) bitmapView {
	b := bitmapView{Key: e, Tiles: bitmapTiles(e), Zoomed: v.query.Has("from") || v.query.Has("to")}
	var start string
	var lowest, highest uint64
	v.readBitmap(key, func(value *bitmap.Bitmap) {
		start, b.Clipped = string(value.AppendRange(nil, 0, min(shownLength, value.Len()))), value.Len() > shownLength
		lowest, _ = value.Find(true, 0, bitmap.MaxOffset)
		for highest = range value.OnesBackward(0, bitmap.MaxOffset) {
			break
		}
	})
	if b.Clipped {
		start = wholeRunes(start)
	}
	if readsAsText(start) {
		b.Text = strings.Split(start, "\n")
	}
	if v.number("to", highest, 0, bitmap.MaxOffset) < lowest {
		lowest = 0
	}
	first := v.number("from", lowest, 0, bitmap.MaxOffset)
	last := v.number("to", max(first, highest), first, bitmap.MaxOffset)
	b.Map = v.densityMap(key, first, last)
	v.readBitmap(key, func(value *bitmap.Bitmap) {
		for offset := range value.Ones(b.Map.First, b.Map.Last) {
			if b.Offsets = append(b.Offsets, offset); len(b.Offsets) == shownBits {
				break
			}
		}
	})
	return b
}

func bitmapTiles(key entry) []tile {
	here, redis := tile{"In Bitroll", phrase.Size(key.Size()), "when all in memory"}, tile{"As a Redis string", phrase.Size(key.Length), "its length"}
	if key.Estimated {
		here.Note = "estimated, when all in memory"
	}
	if key.TooLong() {
		redis.Note = "too long for Redis"
	}
	density := fmt.Sprintf("%.3g%% of its bits", percent(key.Count, key.Length*8))
	if key.Count > 0 && key.Length*8/key.Count >= 1000 {
		density = "1 in " + phrase.Count(key.Length*8/key.Count)
	}
	return []tile{{"Set bits", phrase.Count(key.Count), density}, here, redis}
}

func readsAsText(value string) bool {
	return value != "" && utf8.ValidString(value) &&
		!strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

// densityMap covers the offsets from first to last. Cells are aligned powers of
// two: those of a large bitmap then hold whole pieces, which need not be loaded.
func (v *view) densityMap(key []byte, first, last uint64) densityMap {
	width := uint64(1)
	for last/width-first/width >= mapCells {
		width *= 2
	}
	cells := int(last/width - first/width + 1)
	m := densityMap{First: first / width * width, Last: last | (width - 1), Width: width, Rows: (cells-1)/mapColumns + 1}
	for y := range m.Rows {
		v.readBitmap(key, func(value *bitmap.Bitmap) {
			for x := range min(mapColumns, cells-y*mapColumns) {
				from := m.First + uint64(y*mapColumns+x)*width
				c := mapCell{X: x, Y: y, First: from, Last: from + width - 1, Set: value.CountRange(from, from+width-1)}
				m.Cells, m.Set, m.Most = append(m.Cells, c), m.Set+c.Set, max(m.Most, c.Set)
			}
		})
	}
	for i := range m.Cells {
		m.Cells[i].Shade = shade(m.Cells[i].Set, m.Most)
	}
	return m
}

// shade is 0 only for nothing, so that a single bit shows.
func shade[N phrase.Natural](part, most N) int {
	return int(math.Ceil(percent(part, most) / 100 * shades))
}
