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

	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// allCommands lists the commands of every family.
func allCommands() []command {
	return slices.Concat(
		group{"Bitmaps", "bitmap", "@bitmap"}.of(
			bitCommands(),
			bitRangeCommands(),
			bitfieldCommands(),
			bitopCommands(),
			bitmapWriteCommands(),
			bitmapRangeCommands(),
			bitmapReadCommands(),
			portableCommands(),
		),
		group{"Check-ins", "checkin", ""}.of(
			checkinCommands(),
		),
		group{"Strings", "string", "@string"}.of(
			stringCommands(),
			stringVariantCommands(),
			stringConditionCommands(),
			manyStringCommands(),
			stringRangeCommands(),
			counterCommands(),
			boundedCounterCommands(),
		),
		group{"Sets", "set", "@set"}.of(setCommands()),
		group{"Keys", "generic", "@keyspace"}.of(
			keyCommands(),
			keyTransferCommands(),
			keySearchCommands(),
			keyInspectionCommands(),
			expiryCommands(),
			databaseCommands(),
		),
		group{"Transactions", "transactions", "@transaction"}.of(transactionCommands()),
		group{"Connections", "connection", "@connection"}.of(
			connectionCommands(),
			handshakeCommands(),
			clientCommands(),
		),
		group{"Server", "server", ""}.of(
			infoCommands(),
			configCommands(),
			slowlogCommands(),
			latencyCommands(),
			adminCommands(),
			snapshotCommands(),
			introspectionCommands(),
		),
	)
}

// A command is all that dispatch and the reference know about one command.
type command struct {
	name    string // in upper case; a subcommand's has both words, as in "CLIENT ID"
	syntax  string // the arguments, as package syntax reads them: LITERAL value [optional] (one|other) [repeated ...]
	summary string
	arity   int // counts the name's words, as in Redis; -n means n or more
	keys    []keyRange
	flags   flags
	example string // a redis-cli transcript that starts from an empty store; <number> and <text> stand for what varies
	run     handler
	// harmless, if set, tells from a write's arguments that this call only reads.
	harmless func(args [][]byte) bool
	// prefetch, if set, is told the second arguments of a series of commands on
	// one key before they run. It affects nothing but speed.
	prefetch func(c *call, key []byte, items [][]byte)

	// A container runs the subcommand that its first argument names. The table
	// adds HELP. Its own handler, if it has one, serves a call without arguments.
	subcommands []command

	group  group  // set by allCommands
	words  int    // in the name; set by the table
	oneKey bool   // uses only its first argument as a key; set by the table
	serial bool   // can be part of a series; set by the table
	label  string // Redis's spelling of the name, as in "client|id"; set by the table
	number int    // its place in a usageBook; set by the table
}

// A handler gets the arguments after the command's name. It either replies or
// returns an error, which replaces whatever it has replied so far.
type handler func(c *call, args [][]byte) error

// A call is what a handler works with. A session reuses one for every command.
type call struct {
	tx      *storage.Tx // usable by commands flagged write or readOnly
	reply   *resp.Writer
	session *Session
	engine  *Engine

	databases int
	closing   bool
	clock     lastClock

	// Scratch space, kept so that commands need not allocate.
	buffer   []byte
	fieldOps []fieldOp
	offsets  []uint64
}

type flags uint16

const (
	write         flags = 1 << iota // may change the keyspace
	readOnly                        // reads the keyspace and never changes it
	fast                            // takes constant or logarithmic time
	instant                         // does so little that reading the clock for the slow log would add a tenth
	wholeDatabase                   // claims the selected database: against writers if readOnly, else against everybody
	wholeStore                      // claims every database likewise
	surveys                         // looks at keys that it does not name, so inside MULTI it claims their database
	noMulti                         // is refused inside MULTI, whose claims it would wait for
	immediate                       // runs at once inside MULTI
	admin                           // concerns the whole server; COMMAND tells clients so
	noAuth                          // runs before AUTH
	secret                          // may carry a password, so it stays out of the slow log
	expands                         // a write that can take far more memory than its request
)

// accepts reports whether a request of n words, the name included, has the right arity.
func (cmd *command) accepts(n int) bool {
	return n == cmd.arity || (cmd.arity < 0 && n >= -cmd.arity)
}

func (cmd *command) onlyReads(request [][]byte) bool {
	return cmd.flags&readOnly != 0 || cmd.harmless != nil && cmd.harmless(request[cmd.words:])
}

// A group is a chapter of the reference.
type group struct {
	title    string
	name     string // in COMMAND DOCS, and in redis-cli's "help @name"
	category string // Redis's ACL category, if it has one
}

// of returns the commands of some families as members of the group.
func (g group) of(families ...[]command) []command {
	commands := slices.Concat(families...)
	for i := range commands {
		commands[i].group = g
	}
	return commands
}
