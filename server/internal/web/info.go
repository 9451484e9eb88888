package web

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/bitroll/bitroll/internal/info"
)

// status is the reply of INFO.
type status struct{ info.Reply }

func parseInfo(text string) status { return status{info.Parse(text)} }

func (in status) number(field string) uint64 {
	n, _ := strconv.ParseUint(in.Fields[field], 10, 64) // a clock that was set back makes the uptime 0
	return n
}

func (in status) keys() (total uint64) {
	for _, db := range in.Databases {
		total += db.Keys
	}
	return total
}

// maxDatabases is how many databases a page lists or samples.
const maxDatabases = 64

// largest returns at most maxDatabases databases, smallest first.
func (in status) largest() []info.Database {
	sorted := slices.SortedStableFunc(slices.Values(in.Databases), func(a, b info.Database) int { return cmp.Compare(a.Keys, b.Keys) })
	return sorted[max(0, len(sorted)-maxDatabases):]
}

// listed is largest, by number.
func (in status) listed() []info.Database {
	return slices.SortedFunc(slices.Values(in.largest()), func(a, b info.Database) int { return a.Number - b.Number })
}
