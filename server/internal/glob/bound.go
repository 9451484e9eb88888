package glob

// MaxStretch is the most bytes of a pattern between two stars, after the last
// one, or in one class. Matching tries a stretch again at each byte of a name.
const MaxStretch = 1024

// Bound returns an equivalent pattern whose matching takes time in proportion to
// the name's length alone, or false if a stretch is longer than MaxStretch.
func Bound(pattern []byte) (bounded []byte, ok bool) {
	var starred bool
	var stars, stretch int
	for len(pattern) > 0 {
		width, _ := matchByte(pattern, 0)
		if pattern[0] == '*' {
			starred, stars, stretch = true, stars+1, 0
		} else {
			stars, stretch = 0, stretch+width
		}
		if width > MaxStretch || starred && stretch > MaxStretch {
			return nil, false
		}
		if stars <= 2 { // "**" differs from "*" on the empty name
			bounded = append(bounded, pattern[:width]...)
		}
		pattern = pattern[width:]
	}
	return bounded, true
}
