package web

import (
	"cmp"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/bitroll/bitroll/storage"
)

const (
	keysPerPage = 50
	// searchedKeys is how many keys one page of a search looks at.
	searchedKeys = 1_000_000
	maxSearch    = 500 // bytes, which keeps a pattern within SCAN's limit
)

type keyList struct {
	Databases    []database
	Search, Type string
	Types        []string
	Keys         []entry
	Next         string
	Progress     float64 // percent of the database that lies before Next
	Continued    bool
}

func keysPage(v *view) page {
	cursor := v.cursor()
	list := keyList{
		Databases: v.info("keyspace").listed(), Search: v.query.Get("q"), Type: v.query.Get("type"), Continued: cursor != 0,
		Types: []string{storage.KindString.String(), storage.KindSet.String(), storage.KindBoard.String()},
	}
	search := unspell(list.Search)
	if len(search) > maxSearch {
		v.refuse(http.StatusBadRequest, "A search may have at most %d bytes.", maxSearch)
	}
	names, next := v.find(cursor, pattern(search), list.Type)
	slices.Sort(names)
	if search != "" { // The key of that very name comes first, wherever the walk would meet it.
		if names = slices.DeleteFunc(names, func(name string) bool { return name == search }); cursor == 0 {
			names = slices.Insert(names, 0, search)
		}
	}
	for _, name := range names {
		if e := v.entry(name); e.Kind != storage.KindNone && (list.Type == "" || list.Type == e.Kind.String()) {
			list.Keys = append(list.Keys, e)
		}
	}
	if next != 0 {
		list.Progress = math.Floor(percent(next, math.MaxUint64))
		list.Next = "keys?" + url.Values{
			"db": {strconv.Itoa(v.db)}, "q": {list.Search}, "type": {list.Type}, "cursor": {strconv.FormatUint(next, 10)},
		}.Encode()
	}
	return page{template: "keys", Title: "Keys", Body: list}
}

// pattern takes a search with a wildcard for a glob, and any other for a part of a name.
func pattern(search string) string {
	if strings.ContainsAny(search, "*?") {
		return search
	}
	return "*" + strings.NewReplacer(`\`, `\\`, "[", `\[`).Replace(search) + "*"
}

// find returns up to a page of keys, and the cursor of the rest.
func (v *view) find(cursor uint64, pattern, kind string) (names []string, next uint64) {
	const step = 128
	options := []any{"MATCH", pattern, "COUNT", step}
	if kind != "" {
		options = append(options, "TYPE", kind)
	}
	for range searchedKeys / step {
		var found []string
		cursor, found = v.scan(append([]any{"SCAN", cursor}, options...)...)
		if names = append(names, found...); cursor == 0 || len(names) > keysPerPage || v.tired() {
			break
		}
	}
	if len(names) <= keysPerPage {
		return names, cursor
	}
	at := func(name string) uint64 { return v.viewer.CursorAt([]byte(name)) }
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(at(a), at(b)) })
	return names[:keysPerPage], at(names[keysPerPage])
}
