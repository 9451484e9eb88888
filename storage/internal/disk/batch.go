package disk

import "math/bits"

// Batch collects changed records, at most one for a key.
type Batch struct {
	entries []byte
	index   []batchItem
}

type batchItem struct {
	hash  uint64
	start int
}

// Add copies a record into the batch.
func (b *Batch) Add(r *Record) {
	b.index = append(b.index, batchItem{r.Hash, len(b.entries)})
	b.entries = r.appendEntry(b.entries)
}

func (b *Batch) entry(item batchItem) entry {
	e, _ := firstEntry(b.entries[item.start:])
	return e
}

// sorted returns the items in the order of their entries. Hashes are spread
// evenly, so dealing them into as many buckets as items nearly sorts them, five
// times faster than comparing would.
func (b *Batch) sorted() []batchItem {
	if len(b.index) < 2 {
		return b.index
	}
	var varying uint64
	for _, item := range b.index {
		varying |= item.hash ^ b.index[0].hash
	}
	shared, bucketBits := bits.LeadingZeros64(varying), bits.Len(uint(len(b.index)))
	bucket := func(item batchItem) uint64 { return item.hash << shared >> (64 - bucketBits) }

	starts := make([]int32, 1<<bucketBits+1)
	for _, item := range b.index {
		starts[bucket(item)+1]++
	}
	for i := range 1 << bucketBits {
		starts[i+1] += starts[i]
	}
	sorted := make([]batchItem, len(b.index))
	for _, item := range b.index {
		sorted[starts[bucket(item)]] = item
		starts[bucket(item)]++
	}
	for i := range sorted {
		for j := i; j > 0 && b.less(sorted[j], sorted[j-1]); j-- {
			sorted[j], sorted[j-1] = sorted[j-1], sorted[j]
		}
	}
	return sorted
}

func (b *Batch) less(x, y batchItem) bool {
	return x.hash < y.hash || x.hash == y.hash && compareEntries(b.entry(x), b.entry(y)) < 0
}
