package web

import (
	"net/url"
	"strconv"

	"github.com/bitroll/bitroll/internal/phrase"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

// maxRedisString is the length of the longest string that Redis holds by default.
const maxRedisString = 512 << 20

// An entry is a key as lists and headings show it.
type entry struct {
	storage.Summary
	DB     int
	start  string // of the name, as labelled cuts it
	cursor uint64
}

func (v *view) entry(key []byte) entry {
	e := entry{DB: v.db, start: labelled(key), cursor: v.tx.CursorAt(key)}
	if v.failed() {
		return e
	}
	const leastPieces, mostPieces = 2, 256 // the key's writers wait for them
	var err error
	e.Summary, err = v.tx.Summarize(v.db, key, min(max(v.left.pieces/4, leastPieces), mostPieces))
	v.fail(err)
	v.left.pieces -= e.PiecesRead
	return e
}

// Params is what names the key in a link or a form.
func (e entry) Params() url.Values {
	params := url.Values{"db": {strconv.Itoa(e.DB)}}
	if len(e.start) <= maxLabel {
		params.Set("name", spell(e.start))
	} else { // a key of a megabyte fits no URL
		params.Set("at", strconv.FormatUint(e.cursor, 10))
	}
	return params
}

func (e entry) Link() string   { return "key?" + e.Params().Encode() }
func (e entry) Label() string  { return label(e.start) }
func (e entry) IsString() bool { return e.Kind == stringtype.Kind }
func (e entry) TooLong() bool  { return e.Length > maxRedisString }
func (e entry) Size() uint64   { return uint64(e.Bytes) }

func (e entry) Expires() string {
	if !e.Expiring {
		return ""
	}
	return duration(uint64(e.MillisLeft) / 1000)
}

func (e entry) Type() string { return types.Name(e.Kind) }

func (e entry) Holds() string { return phrase.Plural(e.Count, types.Of(e.Kind).Element) }
