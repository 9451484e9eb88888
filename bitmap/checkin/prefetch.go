package checkin

import "github.com/bitroll/bitroll/internal/prefetch"

// Prefetch makes calls of [Board.User] for a few dozen names quicker. Each lookup is
// a chain of cache misses; taking one link of all chains at a time overlaps them.
// For a writer, who has the board alone, it also notes the users' numbers.
func (v *view) Prefetch(names [][]byte, writer bool) {
	b := v.Board()
	const most, tooFewToMiss = 32, 4096
	if b.joined < tooFewToMiss {
		return
	}
	var all [most]lookup
	lookups := all[:min(len(names), most)]
	for i := range lookups {
		lookups[i].hash = b.hash(names[i])
		b.index.buckets.Prefetch(uint64(lookups[i].hash))
	}
	for i := range lookups {
		_, lookups[i].within = b.index.locate(lookups[i].hash)
		prefetch.Line(lookups[i].within.Cell)
	}
	for i := range lookups {
		lookups[i].bucket = lookups[i].within.Cell.Get()
		prefetch.Line(lookups[i].bucket)
	}
	for i := range lookups {
		l := &lookups[i]
		guess := l.bucket.guess(l.hash, l.within)
		for at := max(guess-8, 0); at < min(guess+9, len(l.bucket.entries)); at += 8 {
			prefetch.Line(&l.bucket.entries[at])
		}
	}
	known := b.prefetchUsers(lookups)
	if !writer {
		return
	}
	if b.expected == nil {
		b.expected = new([256]entry)
	}
	for i := range known {
		b.expected[byte(known[i].hash)] = newEntry(known[i].hash, known[i].number)
	}
}

// lookup is how far the search for one name has come.
type lookup struct {
	hash, number uint32
	within       *bucketEntry
	entry        *pageEntry
	bucket       *bucket
	page         *page
}

func (b *Board) prefetchUsers(lookups []lookup) (known []lookup) {
	known = lookups[:0]
	for _, l := range lookups {
		rest := l.bucket.entries[l.bucket.search(l.hash, l.within):]
		if len(rest) > 0 && rest[0].hash() == l.hash && int(rest[0].number()) < b.joined {
			l.number = rest[0].number()
			known = append(known, l)
			b.pages.Prefetch(uint64(l.number / pageUsers))
		}
	}
	for i := range known {
		known[i].entry = b.pages.At(int(known[i].number / pageUsers))
		prefetch.Line(known[i].entry.Cell)
	}
	for i := range known {
		l := &known[i]
		l.page = l.entry.Cell.Get()
		prefetch.Line(l.page)
		prefetch.Line(&l.page.starts[l.number%pageUsers])
		prefetch.Line(&l.page.starts[l.number%pageUsers+1])
	}
	for i := range known {
		p, slot := known[i].page, int(known[i].number%pageUsers)
		prefetchEnds(p.name(slot))
		prefetchEnds(p.history(slot))
	}
	return known
}

func prefetchEnds[E any](s []E) {
	if len(s) > 0 {
		prefetch.Line(&s[0])
		prefetch.Line(&s[len(s)-1])
	}
}
