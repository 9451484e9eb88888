// Package command runs Redis commands against a store.
//
// A command is declared once, beside its handler, in the file of its family.
// A Session finds the declaration, checks the arity, claims the declared keys
// and calls the handler inside a transaction. The handler only parses, acts
// and replies. Transactions have no rollback, so it checks all its arguments
// before its first write.
package command

import (
	"slices"
	"time"

	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// allCommands lists the commands of every family.
func allCommands() []command {
	return slices.Concat(
		bitCommands(),
		bitRangeCommands(),
		bitfieldCommands(),
		bitopCommands(),
		stringCommands(),
		keyCommands(),
		expiryCommands(),
		databaseCommands(),
		connectionCommands(),
		checkinCommands(),
	)
}

// A command is all that dispatch and the reference know about one command.
type command struct {
	name    string // in upper case
	syntax  string // the arguments: words in upper case are literal, [optional], one|other, repeated ...
	summary string
	arity   int // counts the name, as in Redis; -n means n or more
	keys    []keyRange
	flags   flags
	example string // a redis-cli transcript that starts from an empty store
	run     handler
}

// A handler gets the arguments after the command's name. It either replies or
// returns an error, which replaces whatever it has replied so far.
type handler func(c *call, args [][]byte) error

// A call is what a handler works with. A session reuses one for every command.
type call struct {
	tx    *storage.Tx // usable by commands flagged write or readOnly
	reply *resp.Writer
	zone  *time.Location // the server's

	databases int
	closing   bool

	// Scratch space, kept so that commands need not allocate.
	buffer   []byte
	fieldOps []fieldOp
}

type flags uint8

const (
	write      flags = 1 << iota // may change the keyspace
	readOnly                     // reads the keyspace and never changes it
	fast                         // takes constant or logarithmic time
	wholeStore                   // claims every key of every database
)

// A keyRange says which arguments are keys. The command's name is at 0.
type keyRange struct {
	first, last int // a negative last counts from the end
	access      storage.Access
}

//nolint:unparam // a declaration shows its key's position even where all agree
func readsKey(at int) []keyRange       { return []keyRange{{at, at, storage.Read}} }
func writesKey(at int) []keyRange      { return []keyRange{{at, at, storage.Write}} }
func readsKeysFrom(at int) []keyRange  { return []keyRange{{at, -1, storage.Read}} }
func writesKeysFrom(at int) []keyRange { return []keyRange{{at, -1, storage.Write}} }

// in picks the keys out of a request of the right arity.
func (r keyRange) in(request [][]byte) [][]byte {
	if r.last < 0 {
		return request[r.first : len(request)+r.last+1]
	}
	return request[r.first : r.last+1]
}

// accepts reports whether a request of n words, the name included, has the right arity.
func (cmd *command) accepts(n int) bool {
	return n == cmd.arity || (cmd.arity < 0 && n >= -cmd.arity)
}
