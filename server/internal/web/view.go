package web

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/tidwall/redcon"

	"github.com/bitroll/bitroll/server/internal/command"
)

const (
	// patience ends a search or a sample early, where the disk is slow.
	patience = time.Second
	// pieceBudget is about how many saved pieces, of up to 8 KB, a page reads to weigh values.
	pieceBudget = 4096
)

// A refusal is a request's own fault.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

// A view is the reading for one request. It keeps its first error, after which
// every read gives an empty result, so pages need not check each step.
type view struct {
	ctx     context.Context
	viewer  *command.Viewer
	query   url.Values
	db      int
	now     time.Time // by the server's clock
	started time.Time
	pieces  int // left of pieceBudget
	err     error
}

func newView(r *http.Request, engine *command.Engine) *view {
	v := &view{
		ctx: r.Context(), viewer: engine.NewViewer("dashboard"), query: r.URL.Query(),
		now: engine.Now(), started: time.Now(), pieces: pieceBudget,
	}
	v.db = int(v.number("db", 0, 0, uint64(engine.Databases()-1)))
	return v
}

func (v *view) close() error { return cmp.Or(v.viewer.Close(), v.err) }

func (v *view) fail(err error) { v.err = cmp.Or(v.err, err) }

func (v *view) refuse(status int, format string, args ...any) {
	v.fail(refusal{status, fmt.Sprintf(format, args...)})
}

func (v *view) failed() bool {
	v.fail(v.ctx.Err())
	return v.err != nil
}

func (v *view) tired() bool { return v.failed() || time.Since(v.started) > patience }

// number returns a parameter of the request, or standard without one.
func (v *view) number(name string, standard, least, most uint64) uint64 {
	text := v.query.Get(name)
	if text == "" {
		return standard
	}
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil || n < least || n > most {
		v.refuse(http.StatusBadRequest, "%s must be a whole number from %d to %d.", name, least, most)
		return standard
	}
	return n
}

func (v *view) cursor() uint64 { return v.number("cursor", 0, 0, math.MaxUint64) }

// do runs a command whose arguments are strings and integers.
func (v *view) do(args ...any) reply {
	if v.failed() {
		return reply{}
	}
	request := make([][]byte, len(args))
	for i, arg := range args {
		request[i] = fmt.Append(nil, arg)
	}
	wire, err := v.viewer.Run(v.db, request)
	v.fail(err)
	_, value := redcon.ReadNextRESP(wire)
	if value.Type == redcon.Error {
		v.fail(fmt.Errorf("%s: %s", args[0], value.Data))
		return reply{}
	}
	return reply{value}
}

// scan runs SCAN or SSCAN.
func (v *view) scan(args ...any) (next uint64, found []string) {
	parts := v.do(args...).list()
	if len(parts) < 2 {
		return 0, nil
	}
	for _, item := range parts[1].list() {
		found = append(found, item.String())
	}
	return parts[0].number(), found
}

type reply struct{ redcon.RESP }

func (r reply) null() bool { return r.Data == nil }

func (r reply) number() uint64 {
	n, _ := strconv.ParseUint(r.String(), 10, 64) // nil is zero
	return n
}

func (r reply) list() (items []reply) {
	r.ForEach(func(item redcon.RESP) bool {
		items = append(items, reply{item})
		return true
	})
	return items
}

func (r reply) fields() map[string]reply {
	fields, items := map[string]reply{}, r.list()
	for i := 0; i+1 < len(items); i += 2 {
		fields[items[i].String()] = items[i+1]
	}
	return fields
}
