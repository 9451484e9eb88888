package web

import (
	"fmt"
	"net/url"
	"slices"
	"testing"
)

const listedName = `class="name"[^>]*>([^<]*)</(?:a|li)>`

func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf("%s%04d", prefix, i))
	}
	return names
}

func (f *fixture) expectList(link string, want []string) (pages int) {
	f.Helper()
	got, pages := f.walk(link, listedName)
	if slices.Sort(got); !slices.Equal(got, want) {
		f.Errorf("%s lists %d names, want %d: %.20q", link, len(got), len(want), got[:min(len(got), 10)])
	}
	return pages
}

func TestListMeetsEachKeyOnce(t *testing.T) {
	f := newFixture(t)
	f.get("keys").shows("This database is empty")
	names := numbered("key:", 1000)
	for _, name := range names {
		f.do("SET", name, 1)
	}
	if pages := f.expectList("keys", names); pages != len(names)/keysPerPage {
		t.Errorf("%d pages", pages)
	}
	f.restart()
	f.expectList("keys", names)

	f.budget.keys = 200
	if pages := f.expectList("keys?q=:099", names[990:]); pages < 4 {
		t.Errorf("a search of 200 keys a page took %d pages", pages)
	}
	f.get("keys?q=key:0777").shows("key:0777 string") // wherever it lies
}

func TestPageKeepsKeysOfOneCursorTogether(t *testing.T) {
	const walkedTo = 1000
	// Here a key's cursor is its length, and three keys share the last one of a page.
	var keys [][]byte
	for length := range keysPerPage {
		keys = append(keys, make([]byte, length+1))
	}
	keys = append(keys, make([]byte, keysPerPage), make([]byte, keysPerPage))
	cursorAt := func(key []byte) uint64 { return uint64(len(key)) }
	for want, met := range map[uint64][][]byte{walkedTo: keys, 700: append([][]byte{make([]byte, 700)}, keys...)} {
		if first, next := firstPage(met, walkedTo, cursorAt); len(first) != len(keys) || next != want {
			t.Errorf("got %d keys and cursor %d, want %d and %d", len(first), next, len(keys), want)
		}
	}
}

func TestSearch(t *testing.T) {
	f := newFixture(t)
	f.do("MSET", "sign", 1, "sign:1", 1, "design[1]", 1, "\xff", 1)
	f.do("CHECKIN.SIGN", "signs", 7)
	for search, want := range map[string][]string{
		"sign": {"design[1]", "sign", "sign:1", "signs"}, "sign*": {"sign", "sign:1", "signs"}, "sign?": {"signs"},
		"[1]": {"design[1]"}, `\xff`: {`\xff`}, "*[": nil, "none": nil,
	} {
		f.expectList("keys?q="+url.QueryEscape(search), want)
	}
	f.expectList("keys?q=sign&type=checkin", []string{"signs"})
	f.expectList("keys?db=1", nil)
}

func TestSetPage(t *testing.T) {
	f := newFixture(t)
	names := numbered("member", 250)
	for _, name := range names {
		f.do("SADD", "set", name)
	}
	f.do("EXPIRE", "set", 7200)
	f.get("key?name=set").shows("250 members", "expires in 2 h 0 min")
	if pages := f.expectList("key?name=set", names); pages != 3 {
		t.Errorf("%d pages", pages)
	}
}

func TestPagesShowEachElementOnce(t *testing.T) {
	f := newFixture(t)
	names := numbered("<b>", 700)
	for i, name := range names {
		f.do("HSET", "hash", name, fmt.Sprint("value", i))
		f.do("ZADD", "zset", fmt.Sprint(i, ".5"), name)
		f.do("RPUSH", "list", name)
	}
	for key, detail := range map[string]string{"hash": "value7", "zset": "7.5", "list": ""} {
		link := "key?name=" + key
		rows, pages := f.walk(link, `class="name">(&lt;b&gt;\d+)<`)
		if slices.Sort(rows); pages < 2 || !slices.Equal(rows, names) {
			t.Errorf("the %s shows %d elements on %d pages", key, len(rows), pages)
		}
		if cells, _ := f.walk(link, `class="name">([^<]*)<`); detail != "" && cells[slices.Index(cells, names[7])+1] != detail {
			t.Errorf("the %s does not show %s beside %s", key, detail, names[7])
		}
	}
}
