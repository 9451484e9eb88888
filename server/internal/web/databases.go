package web

import (
	"cmp"
	"slices"

	"github.com/bitroll/bitroll/storage"
)

// A database is the number of a database and the counts of its keys.
type database struct {
	Number         int
	Keys, Expiring uint64
}

// databases is those that have keys, by number.
type databases []database

func databasesOf(stats storage.Stats) (used databases) {
	for number, db := range stats.Databases {
		if db.Keys > 0 {
			used = append(used, database{number, uint64(db.Keys), uint64(db.Expiring)})
		}
	}
	return used
}

func (all databases) keys() (total uint64) {
	for _, db := range all {
		total += db.Keys
	}
	return total
}

// maxDatabases is how many databases a page lists or samples.
const maxDatabases = 64

// largest returns at most maxDatabases databases, smallest first.
func (all databases) largest() []database {
	sorted := slices.SortedStableFunc(slices.Values(all), func(a, b database) int { return cmp.Compare(a.Keys, b.Keys) })
	return sorted[max(0, len(sorted)-maxDatabases):]
}

// listed is largest, by number.
func (all databases) listed() []database {
	return slices.SortedFunc(slices.Values(all.largest()), func(a, b database) int { return a.Number - b.Number })
}
