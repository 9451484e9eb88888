package web

import (
	"bytes"
	"fmt"
	"math"
	"net/http"

	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/storage/types/boardtype"
	"github.com/bitroll/bitroll/storage/types/settype"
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
	case e.Kind == settype.Kind:
		return page{template: "set", Title: e.Label(), Body: v.members(key, e)}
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

const membersPerPage = 100

type members struct {
	Key    entry
	Labels []string
	Next   string
}

func (v *view) members(key []byte, e entry) members {
	m := members{Key: e}
	read(v, key, settype.Get, func(s *set.Set) {
		next := s.Scan(v.cursor(), membersPerPage, func(member []byte) {
			m.Labels = append(m.Labels, label(labelled(member)))
		})
		if next != 0 {
			m.Next = fmt.Sprint(e.Link(), "&cursor=", next)
		}
	})
	return m
}
