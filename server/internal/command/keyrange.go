package command

import (
	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// A keyRange says which arguments are keys. The command's name is at 0.
type keyRange struct {
	first, last int // a negative last counts from the end
	access      storage.Access

	skip    int  // arguments between one key and the next: 1 for key value pairs
	counted bool // the argument before first says how many keys there are; last is unused
	// database finds the number of the keys' database in a request. If it is
	// nil or returns nil, they are in the selected one. Keys in a database that
	// does not exist are not claimed, so the handler must refuse it first.
	database func(request [][]byte) []byte
}

func readsKey(at int) []keyRange  { return []keyRange{{first: at, last: at, access: storage.Read}} }
func writesKey(at int) []keyRange { return []keyRange{{first: at, last: at, access: storage.Write}} }

func readsKeysFrom(at int) []keyRange { return []keyRange{{first: at, last: -1, access: storage.Read}} }

func writesKeysFrom(at int) []keyRange {
	return []keyRange{{first: at, last: -1, access: storage.Write}}
}

// in cuts a request of the right arity down to the range, skipped arguments
// included. A count that is wrong gives nothing, so the handler must refuse it first.
func (r *keyRange) in(request [][]byte) [][]byte {
	switch {
	case r.counted:
		n, ok := resp.ParseInt(request[r.first-1])
		if !ok || n < 1 || n > int64((len(request)-r.first+r.skip)/(1+r.skip)) {
			return nil
		}
		return request[r.first:min(r.first+int(n)*(1+r.skip), len(request))]
	case r.last < 0:
		return request[r.first : len(request)+r.last+1]
	}
	return request[r.first : r.last+1]
}

func (cmd *command) usesOneKey() bool {
	return cmd.flags&(write|readOnly) != 0 && len(cmd.keys) == 1 &&
		cmd.keys[0].first == 1 && cmd.keys[0].last == 1 && cmd.keys[0].database == nil
}

// eachKey visits the keys of a request that runs with database db selected.
func (cmd *command) eachKey(request [][]byte, db, databases int, visit func(db int, key []byte, access storage.Access)) {
	for i := range cmd.keys {
		r, home := &cmd.keys[i], db
		if r.database != nil {
			if arg := r.database(request); arg != nil {
				var err error
				if home, err = parseDatabase(arg, databases); err != nil {
					continue
				}
			}
		}
		keys := r.in(request)
		for at := 0; at < len(keys); at += 1 + r.skip {
			visit(home, keys[at], r.access)
		}
	}
}

func (s *Session) declareKeys(cmd *command, request [][]byte, db int) {
	tx := s.call.tx
	if cmd.oneKey {
		tx.Declare(db, request[1], cmd.keys[0].access)
		return
	}
	access := storage.Read
	if cmd.flags&write != 0 {
		access = storage.Write
	}
	switch {
	case cmd.flags&wholeStore != 0:
		for each := range s.call.databases {
			tx.DeclareDatabase(each, access)
		}
	case cmd.flags&wholeDatabase != 0:
		tx.DeclareDatabase(db, access)
	}
	cmd.eachKey(request, db, s.call.databases, tx.Declare)
}
