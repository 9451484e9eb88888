package web

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bitroll/bitroll/bitmap"
)

const (
	mapColumns  = 64
	mapCells    = mapColumns * 24
	shownBits   = 48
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

func (v *view) bitmap(name string, key entry) bitmapView {
	about := v.do("BITMAP.INFO", name).fields()
	b := bitmapView{Key: key, Tiles: bitmapTiles(key), Zoomed: v.query.Has("from") || v.query.Has("to")}
	if start := wholeRunes(v.do("GETRANGE", name, 0, shownLength-1).String()); readsAsText(start) {
		b.Text, b.Clipped = strings.Split(start, "\n"), uint64(len(start)) < key.Length
	}
	first := v.number("from", about["min"].number(), 0, bitmap.MaxOffset)
	last := v.number("to", max(first, about["max"].number()), first, bitmap.MaxOffset)
	b.Map = v.densityMap(name, first, last)
	for _, offset := range v.do("BITMAP.RANGE", name, b.Map.First, b.Map.Last, "LIMIT", shownBits).list() {
		b.Offsets = append(b.Offsets, offset.number())
	}
	return b
}

func bitmapTiles(key entry) []tile {
	here, redis := tile{"In Bitroll", size(key.Size()), "when all in memory"}, tile{"As a Redis string", size(key.Length), "its length"}
	if key.Estimated {
		here.Note = "estimated, when all in memory"
	}
	if key.TooLong() {
		redis.Note = "past Redis's limit of 512 MiB"
	}
	return []tile{{"Set bits", count(key.Count), fmt.Sprintf("%.3g%% of its bits", percent(key.Count, key.Length*8))}, here, redis}
}

func readsAsText(value string) bool {
	return value != "" && utf8.ValidString(value) &&
		!strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

// densityMap covers the offsets from first to last. Cells are aligned powers of
// two: those of a large bitmap then hold whole pieces, which BITCOUNT need not load.
func (v *view) densityMap(name string, first, last uint64) densityMap {
	width := uint64(1)
	for last/width-first/width >= mapCells {
		width *= 2
	}
	cells := int(last/width - first/width + 1)
	m := densityMap{First: first / width * width, Last: last | (width - 1), Width: width, Rows: (cells-1)/mapColumns + 1}
	for i := range cells {
		from := m.First + uint64(i)*width
		c := mapCell{X: i % mapColumns, Y: i / mapColumns, First: from, Last: from + width - 1}
		c.Set = v.do("BITCOUNT", name, c.First, c.Last, "BIT").number()
		m.Cells, m.Set, m.Most = append(m.Cells, c), m.Set+c.Set, max(m.Most, c.Set)
	}
	for i := range m.Cells {
		m.Cells[i].Shade = shade(m.Cells[i].Set, m.Most)
	}
	return m
}

// shade is 0 only for nothing, so that a single bit shows.
func shade(part, most uint64) int { return int(math.Ceil(percent(part, most) / 100 * shades)) }
