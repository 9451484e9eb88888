package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/value"
)

// A budget bounds the work of one page, whatever the size of the store.
type budget struct {
	patience time.Duration // ends a walk over keys or users early
	keys     int           // that a search or the overview walks over
	values   int           // large strings and boards that the overview looks up
	pieces   int           // of up to 8 KB, read from disk to weigh values
}

var standardBudget = budget{patience: 2 * time.Second, keys: 2_000_000, values: 20_000, pieces: 4096}

// A refusal is a request's own fault.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

// A view is the reading for one request. It keeps its first error, after which
// it reads nothing, so pages need not check each step.
type view struct {
	ctx     context.Context
	engine  *engine.Engine
	tx      *storage.Tx
	query   url.Values
	db      int
	started time.Time
	left    budget
	err     error
}

func (s *site) newView(r *http.Request) *view {
	v := &view{ctx: r.Context(), engine: s.engine, tx: s.store.NewTx(), started: time.Now(), left: s.budget}
	var err error
	if v.query, err = url.ParseQuery(r.URL.RawQuery); err != nil {
		v.refuse(http.StatusBadRequest, "The address cannot be read: %v. Write %% as %%25 and ; as %%3B.", err)
	}
	v.db = int(v.number("db", 0, 0, uint64(s.store.Databases()-1)))
	return v
}

// close waits until all that the view saw is durable. After an error, none of it may be shown.
func (v *view) close() error { return cmp.Or(v.tx.Sync(), v.err) }

func (v *view) fail(err error) { v.err = cmp.Or(v.err, err) }

func (v *view) refuse(status int, format string, args ...any) {
	v.fail(refusal{status, fmt.Sprintf(format, args...)})
}

func (v *view) failed() bool {
	v.fail(v.ctx.Err())
	return v.err != nil
}

func (v *view) tired() bool { return v.failed() || time.Since(v.started) >= v.left.patience }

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

// stats returns the server's statistics. Their counts tell of writes to any key, so the
// view then depends on all writes so far, as DBSIZE does.
func (v *view) stats() engine.Stats {
	stats := v.engine.Stats()
	v.fail(v.tx.Run(v.db, func() error { v.tx.Size(); return nil }))
	return stats
}

// read calls use with the value that get finds at a key. The key's writers wait
// meanwhile, so use must be quick, and keep nothing of the value.
func read[V any](v *view, key []byte, get func(*value.Key) (V, error), use func(V)) {
	if v.failed() {
		return
	}
	v.tx.Declare(v.db, key, storage.Read)
	v.fail(v.tx.Run(v.db, func() error {
		found, err := get(v.tx.Key(key))
		if errors.Is(err, value.ErrWrongType) {
			return refusal{http.StatusConflict, "The key was replaced meanwhile. Reload the page."}
		} else if err == nil {
			use(found)
		}
		return err
	}))
}

// keysPerStep is few, because keys may be long.
const keysPerStep = 128

// step is one step of [storage.Tx.ScanLengths], which holds up no key's writers.
func (v *view) step(cursor uint64, visit func(key []byte, kind value.Kind, short int)) (next uint64) {
	if !v.failed() {
		v.fail(v.tx.Run(v.db, func() (err error) {
			next, err = v.tx.ScanLengths(cursor, keysPerStep, visit)
			return err
		}))
	}
	return next
}
