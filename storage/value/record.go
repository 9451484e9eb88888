package value

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/wire"
)

// Record is one transaction as the log holds it: a series of operations. Each is
// its code, then a database and a key, then arguments of its own. Operations are
// resolved, so applying them again consults no clock and no limits.
type Record struct {
	Bytes []byte
	// Touched reports that something was changed, perhaps in part.
	Touched bool
	// LinksKeys reports that an operation needs another key than its own.
	LinksKeys bool
	// ReplayTime is how long the operations took that are logged in place of their results.
	ReplayTime time.Duration

	// Replaying reports that the operations come from a record, and were allowed once.
	Replaying bool
	// Seed is the store's, for hashing the elements of new values.
	Seed uint64
	// Scratch takes the pieces that the transaction has no memory for.
	Scratch piece.Scratch

	open openOperation
}

// openOperation is the last operation of a record, if that can take more items.
type openOperation struct {
	code Opcode
	db   int
	name []byte
	end  int
}

// Opcode names an operation. The codes are part of the format, and all types share
// one series of them.
type Opcode byte

// Log starts an operation, and adds its leading numbers.
func (r *Record) Log(op Opcode, db int, key []byte, numbers ...uint64) {
	r.EndOperation()
	record := binary.AppendUvarint(append(r.Bytes, byte(op)), uint64(db))
	r.Bytes = wire.AppendNumbers(wire.AppendBytes(record, key), numbers...)
}

// Log starts an operation on the key, and adds its leading numbers.
func (k *Key) Log(op Opcode, numbers ...uint64) *Record {
	k.record.Log(op, k.db, k.name, numbers...)
	return k.record
}

// LogItem starts an item of an operation that has any number of them: each after a 1,
// and then a 0. Items in a row on one key share the operation. The caller adds the
// item's fields, and then calls EndItem.
func (k *Key) LogItem(op Opcode) *Record {
	r := k.record
	if o := &r.open; o.end == len(r.Bytes) && o.end > 0 && o.code == op && o.db == k.db && bytes.Equal(o.name, k.name) {
		r.Bytes = r.Bytes[:o.end-1]
	} else {
		k.Log(op)
		r.open = openOperation{code: op, db: k.db, name: k.name}
	}
	r.Bytes = wire.AppendBool(r.Bytes, true)
	return r
}

// EndItem ends what [Key.LogItem] started.
func (r *Record) EndItem() {
	r.Bytes = wire.AppendBool(r.Bytes, false)
	r.open.end = len(r.Bytes)
}

// EndOperation keeps what the record has so far from changing.
func (r *Record) EndOperation() { r.open.end = 0 }

// ParseItems returns the parser of an operation that was logged with [Key.LogItem].
func ParseItems[T any](read func(*wire.Reader) T, apply func(*Key, T) error) Parser {
	return func(r *wire.Reader, op *Operation) {
		items := *r
		for r.Bool() {
			read(r)
		}
		op.Apply = func(k *Key, _ []*Key) (err error) {
			for r := items; err == nil && r.Bool(); {
				err = apply(k, read(&r))
			}
			return err
		}
	}
}

// AddBytes adds p, after its length.
func (r *Record) AddBytes(p []byte) {
	if !r.Replaying { // The record is there already, and p may be huge.
		r.Bytes = wire.AppendBytes(r.Bytes, p)
	}
}

// ClearForResult empties the key for a value computed from sources. It logs the
// operation instead of that value, so a replay owes the time since started.
//
// A source that is missing is logged as such: it may only have expired, and a
// replay would still find it.
func (k *Key) ClearForResult(op Opcode, sources []*Key, started time.Time, numbers ...uint64) *Record {
	k.Change()
	r := k.Log(op, numbers...)
	r.ReplayTime, r.LinksKeys = r.ReplayTime+time.Since(started), true
	r.Bytes = binary.AppendUvarint(r.Bytes, uint64(len(sources)))
	for _, source := range sources {
		if r.Bytes = wire.AppendBool(r.Bytes, source.Exists()); source.Exists() {
			r.AddBytes(source.name)
		}
	}
	k.Clear()
	return r
}

// Operation is one operation of a record that was read back.
type Operation struct {
	Code Opcode
	DB   int
	Name []byte
	// Others are the further keys that Apply needs.
	Others []Other
	// Apply repeats the operation. It is nil for those that the store applies itself.
	Apply func(k *Key, others []*Key) error
	// Argument is that of an operation without Apply.
	Argument uint64
}

// Other is a further key of an [Operation].
type Other struct {
	DB       int
	Name     []byte
	Writable bool
	// Missing asks for a key without a value, whatever the store has.
	Missing bool
}

// Parser reads the arguments of an operation, whose code, database and name are
// known, and completes it. It fails r if they make no sense.
type Parser func(r *wire.Reader, op *Operation)

// ReadSources reads the sources that [Key.ClearForResult] logged into op.Others.
func (op *Operation) ReadSources(r *wire.Reader) {
	op.Others = make([]Other, r.Count())
	for i := range op.Others {
		if op.Others[i] = (Other{DB: op.DB, Missing: !r.Bool()}); !op.Others[i].Missing {
			op.Others[i].Name = r.Bytes()
		}
	}
	if len(op.Others) == 0 {
		r.Fail()
	}
}

// Ignore drops the result that an operation once gave its client.
func Ignore[T any](_ T, err error) error { return err }
