package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// info is the reply of INFO.
type info struct {
	fields    map[string]string
	databases []database // those with keys, in order
}

type database struct {
	Number         int
	Keys, Expiring uint64
}

func parseInfo(text string) info {
	in := info{fields: map[string]string{}}
	for line := range strings.SplitSeq(text, "\r\n") {
		var db database
		if _, err := fmt.Sscanf(line, "db%d:keys=%d,expires=%d", &db.Number, &db.Keys, &db.Expiring); err == nil {
			in.databases = append(in.databases, db)
		} else if name, value, ok := strings.Cut(line, ":"); ok {
			in.fields[name] = value
		}
	}
	return in
}

func (in info) number(field string) uint64 {
	n, _ := strconv.ParseUint(in.fields[field], 10, 64) // a clock that was set back makes the uptime 0
	return n
}

func (in info) keys() (total uint64) {
	for _, db := range in.databases {
		total += db.Keys
	}
	return total
}

// maxDatabases is how many databases a page lists or samples.
const maxDatabases = 64

// largest returns at most maxDatabases databases, smallest first.
func (in info) largest() []database {
	sorted := slices.SortedStableFunc(slices.Values(in.databases), func(a, b database) int { return cmp.Compare(a.Keys, b.Keys) })
	return sorted[max(0, len(sorted)-maxDatabases):]
}

// listed is largest, by number.
func (in info) listed() []database {
	return slices.SortedFunc(slices.Values(in.largest()), func(a, b database) int { return a.Number - b.Number })
}
