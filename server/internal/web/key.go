package web

import (
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/bitroll/bitroll/storage"
)

// maxRedisString is the length of the longest string that Redis holds by default.
const maxRedisString = 512 << 20

// An entry is a key as lists and headings show it.
type entry struct {
	storage.Summary
	Label   string
	Params  url.Values // what names the key in a link or a form
	Expires string
}

func (v *view) entry(name string) entry {
	e := entry{Label: label(name), Params: url.Values{"db": {strconv.Itoa(v.db)}}}
	if len(name) <= maxLabel {
		e.Params.Set("name", spell(name))
	} else { // a key of a megabyte fits no URL
		e.Params.Set("at", strconv.FormatUint(v.viewer.CursorAt([]byte(name)), 10))
	}
	if v.failed() {
		return e
	}
	const leastPieces = 4
	var err error
	e.Summary, err = v.viewer.Summarize(v.db, []byte(name), max(v.pieces/2, leastPieces))
	v.fail(err)
	v.pieces -= e.PiecesRead
	if e.Deadline != 0 {
		e.Expires = duration(uint64(max(0, e.Deadline-v.now.UnixMilli())) / 1000)
	}
	return e
}

func (e entry) Link() string   { return "key?" + e.Params.Encode() }
func (e entry) IsString() bool { return e.Kind == storage.KindString }
func (e entry) IsBoard() bool  { return e.Kind == storage.KindBoard }
func (e entry) TooLong() bool  { return e.Length > maxRedisString }
func (e entry) Size() uint64   { return uint64(e.Bytes) }

func (e entry) Holds() string {
	nouns := map[storage.Kind]string{storage.KindString: "set bit", storage.KindSet: "member", storage.KindBoard: "user"}
	return plural(e.Count, nouns[e.Kind])
}

// keyName is the inverse of an entry's Params.
func (v *view) keyName() (name string, ok bool) {
	if !v.query.Has("at") {
		return unspell(v.query.Get("name")), v.query.Has("name")
	}
	at := v.number("at", 0, 0, math.MaxUint64)
	_, names := v.scan("SCAN", at, "COUNT", 1)
	for _, name := range names {
		if v.viewer.CursorAt([]byte(name)) == at {
			return name, true
		}
	}
	return "", false
}

func keyPage(v *view) page {
	name, ok := v.keyName()
	switch e := v.entry(name); {
	case !ok || e.Kind == storage.KindNone:
		v.refuse(http.StatusNotFound, "Database %d has no such key. It may have expired or been deleted.", v.db)
		return page{}
	case e.IsBoard():
		return page{template: "board", Title: e.Label, Body: v.board(name, e)}
	case e.IsString():
		return page{template: "bitmap", Title: e.Label, Body: v.bitmap(name, e)}
	default:
		return page{template: "set", Title: e.Label, Body: v.members(name, e)}
	}
}

type members struct {
	Key     entry
	Members []string
	Next    string
}

func (v *view) members(name string, key entry) members {
	const perPage = 100
	next, found := v.scan("SSCAN", name, v.cursor(), "COUNT", perPage)
	m := members{Key: key, Members: found}
	if next != 0 {
		m.Next = fmt.Sprint(key.Link(), "&cursor=", next)
	}
	return m
}
