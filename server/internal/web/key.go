package web

import (
	"bytes"
	"fmt"
	"math"
	"net/http"

	"github.com/bitroll/bitroll/internal/set"
	"github.com/bitroll/bitroll/storage"
)

func keyPage(v *view) page {
	key, named := v.namedKey()
	switch e := v.entry(key); {
	case !named || e.Kind == storage.KindNone:
		v.refuse(http.StatusNotFound, "Database %d has no such key. It may have expired or been deleted.", v.db)
		return page{}
	case e.Kind == storage.KindBoard:
		return page{template: "board", Title: e.Label(), Body: v.board(key, e)}
	case e.Kind == storage.KindString:
		return page{template: "bitmap", Title: e.Label(), Body: v.bitmap(key, e)}
	default:
		return page{template: "set", Title: e.Label(), Body: v.members(key, e)}
	}
}

// namedKey is the inverse of [entry.Params].
func (v *view) namedKey() (key []byte, ok bool) {
	if !v.query.Has("at") {
		return []byte(unspell(v.query.Get("name"))), v.query.Has("name")
	}
	at := v.number("at", 0, 0, math.MaxUint64)
	v.step(at, func(met []byte, _ storage.Kind, _ int) {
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
	read(v, key, v.tx.Set, func(s *set.Set) {
		next := s.Scan(v.cursor(), membersPerPage, func(member []byte) {
			m.Labels = append(m.Labels, label(labelled(member)))
		})
		if next != 0 {
			m.Next = fmt.Sprint(e.Link(), "&cursor=", next)
		}
	})
	return m
}
