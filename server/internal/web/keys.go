package web

import (
	"bytes"
	"cmp"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/bitroll/bitroll/server/internal/glob"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/value"
)

const (
	keysPerPage = 50
	maxSearch   = 256 // bytes; matching may take that many steps for each byte of a key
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
		Databases: databasesOf(v.stats().Store).listed(),
		Search:    v.query.Get("q"), Type: strings.ToLower(v.query.Get("type")), Continued: cursor != 0,
	}
	for _, t := range types.All {
		list.Types = append(list.Types, t.Name)
	}
	search := []byte(unspell(list.Search))
	if len(search) > maxSearch {
		v.refuse(http.StatusBadRequest, "A search may have at most %d bytes.", maxSearch)
	}
	if list.Type != "" && !slices.Contains(list.Types, list.Type) {
		v.refuse(http.StatusBadRequest, "type must be one of %s.", strings.Join(list.Types, ", "))
	}
	typed := func(kind value.Kind) bool {
		return kind != value.None && (list.Type == "" || list.Type == types.Name(kind))
	}
	matches := matcher(search)
	// The key of that very name comes first, wherever the walk would meet it.
	exact := func(key []byte) bool { return len(search) > 0 && bytes.Equal(key, search) }
	keys, next := v.find(cursor, func(key []byte, kind value.Kind) bool { return typed(kind) && matches(key) && !exact(key) })
	slices.SortFunc(keys, bytes.Compare)
	if len(search) > 0 && cursor == 0 {
		keys = slices.Insert(keys, 0, search)
	}
	for _, key := range keys {
		if e := v.entry(key); typed(e.Kind) {
			list.Keys = append(list.Keys, e)
		}
	}
	if next != 0 {
		list.Progress = math.Floor(100 * storage.ShareBefore(next))
		list.Next = "keys?" + url.Values{
			"db": {strconv.Itoa(v.db)}, "q": {list.Search}, "type": {list.Type}, "cursor": {strconv.FormatUint(next, 10)},
		}.Encode()
	}
	return page{template: "keys", Title: "Keys", Body: list}
}

// matcher takes a search with a wildcard for a glob, and any other for a part of a name.
func matcher(search []byte) func(key []byte) bool {
	if bytes.ContainsAny(search, "*?") {
		return func(key []byte) bool { return glob.Match(search, key) }
	}
	return func(key []byte) bool { return bytes.Contains(key, search) }
}

// find returns about a page of keys, and the cursor of the rest.
func (v *view) find(cursor uint64, wanted func(key []byte, kind value.Kind) bool) (keys [][]byte, next uint64) {
	for walked := 0; walked < v.left.keys; walked += keysPerStep {
		cursor = v.step(cursor, func(key []byte, kind value.Kind, _ int) {
			if wanted(key, kind) {
				keys = append(keys, bytes.Clone(key))
			}
		})
		if cursor == 0 || len(keys) > keysPerPage || v.tired() {
			break
		}
	}
	return firstPage(keys, cursor, v.tx.CursorAt)
}

// firstPage cuts the keys that a walk met before cursor down to a page. Keys that
// share a cursor stay together, since the next page would repeat them otherwise.
func firstPage(keys [][]byte, cursor uint64, cursorAt func(key []byte) uint64) (first [][]byte, next uint64) {
	slices.SortFunc(keys, func(a, b []byte) int { return cmp.Compare(cursorAt(a), cursorAt(b)) })
	for end := keysPerPage; end < len(keys); end++ {
		if next := cursorAt(keys[end]); next != cursorAt(keys[end-1]) {
			return keys[:end], next
		}
	}
	return keys, cursor
}
