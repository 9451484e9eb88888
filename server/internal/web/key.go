package web

import (
	"bytes"
	"fmt"
	"math"
	"net/http"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/server/internal/double"
	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/types/boardtype"
	"github.com/bitroll/bitroll/storage/types/stringtype"
	"github.com/bitroll/bitroll/storage/value"
)

func keyPage(v *view) page {
	key, named := v.namedKey()
	switch e := v.entry(key); {
	case !named || e.Kind == value.None:
		v.refuse(http.StatusNotFound, "Database %d has no such key. It may have expired or been deleted.", v.db)
		return page{}
	case e.Kind == boardtype.Kind:
		return page{template: "board", Title: e.Label(), Body: v.board(key, e)}
	case e.Kind == stringtype.Kind:
		return page{template: "bitmap", Title: e.Label(), Body: v.bitmap(key, e)}
	case types.Of(e.Kind).Collection != nil:
		return page{template: "elements", Title: e.Label(), Body: v.elements(key, e)}
	default:
		v.refuse(http.StatusNotImplemented, "The dashboard has no page for a %s.", e.Type())
		return page{}
	}
}

// namedKey is the inverse of [entry.Params].
func (v *view) namedKey() (key []byte, ok bool) {
	if !v.query.Has("at") {
		return []byte(unspell(v.query.Get("name"))), v.query.Has("name")
	}
	at := v.number("at", 0, 0, math.MaxUint64)
	v.step(at, func(met []byte, _ value.Kind, _ int) {
		if v.tx.CursorAt(met) == at {
			key, ok = bytes.Clone(met), true
		}
	})
	return key, ok
}

const elementsPerPage = 100

type elementList struct {
	Key      entry
	Detail   string // the heading of a second column, if there is one
	Elements []labelledElement
	Next     string
}

type labelledElement struct{ Name, Detail string }

func (v *view) elements(key []byte, e entry) elementList {
	of := types.Of(e.Kind).Collection
	list := elementList{Key: e, Detail: map[value.Detail]string{value.WithValue: "Value", value.WithScore: "Score"}[of.Detail]}
	get := func(k *value.Key) (piece.Value, error) { return k.Value(), k.Expect(e.Kind) }
	read(v, key, get, func(held piece.Value) {
		if held == nil {
			return
		}
		next := of.Scan(held, v.cursor(), elementsPerPage, func(e value.Element) {
			if of.Detail == value.WithScore {
				e.Value = double.Append(nil, e.Score)
			}
			list.Elements = append(list.Elements, labelledElement{label(labelled(e.Name)), label(labelled(e.Value))})
		})
		if next != 0 {
			list.Next = fmt.Sprint(e.Link(), "&cursor=", next)
		}
	})
	return list
}
