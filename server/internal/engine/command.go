package engine

import (
	"slices"

	"github.com/bitroll/bitroll/server/internal/resp"
	"github.com/bitroll/bitroll/storage"
)

// A Command is all that dispatch and the reference know about one command.
type Command struct {
	Name    string // in upper case; a subcommand's has both words, as in "CLIENT ID"
	Syntax  string // the arguments, as package syntax reads them: LITERAL value [optional] (one|other) [repeated ...]
	Summary string
	Arity   int // counts the name's words, as in Redis; -n means n or more
	Keys    []KeyRange
	Flags   Flags
	Example string // a redis-cli transcript that starts from an empty store; <number> and <text> stand for what varies
	Run     Handler
	// Harmless, if set, tells from a write's arguments that this call only reads.
	Harmless func(args [][]byte) bool
	// Prefetch, if set, is told the items of a series of commands on one key before they
	// run. An item follows the key, after ItemAfter arguments. It affects nothing but speed.
	Prefetch  func(c *Call, key []byte, items [][]byte)
	ItemAfter int

	// A container runs the subcommand that its first argument names. The table
	// adds HELP. Its own handler, if it has one, serves a call without arguments.
	Subcommands []Command

	Group  Group  // set by Group.Of
	Words  int    // in the name; set by the table
	oneKey bool   // uses only its first argument as a key; set by the table
	serial bool   // can be part of a series; set by the table
	Label  string // Redis's spelling of the name, as in "client|id"; set by the table
	number int    // its place in a usageBook; set by the table
}

// A Handler gets the arguments after the command's name. It either replies or
// returns an error, which replaces whatever it has replied so far.
type Handler func(c *Call, args [][]byte) error

// Flags tell dispatch how to run a command.
type Flags uint32

const (
	Write          Flags = 1 << iota // may change the keyspace
	ReadOnly                         // reads the keyspace and never changes it
	Fast                             // takes constant or logarithmic time
	Instant                          // does so little that reading the clock for the slow log would add a tenth
	WholeDatabase                    // claims the selected database: against writers if ReadOnly, else against everybody
	WholeStore                       // claims every database likewise
	ReadsUnnamed                     // looks at keys that it does not name, so inside MULTI it claims their database
	NoMulti                          // is refused inside MULTI, whose claims it would wait for
	Immediate                        // runs at once inside MULTI
	Admin                            // concerns the whole server; COMMAND tells clients so
	NoAuth                           // runs before AUTH
	Secret                           // may carry a password, so it stays out of the slow log
	Expands                          // a write that can take far more memory than its request
	Alters                           // is no write, but has an effect that a read-only script must not have
	Blocks                           // may call Await
	Scripted                         // runs a script, through Host
	NoScript                         // is refused inside a script, as are Admin, NoMulti, Immediate and NoAuth
	ForSubscribers                   // runs on a RESP2 connection that has subscribed
	Pushes                           // replies with pushes, which CLIENT REPLY does not silence
	Peeks                            // does not end a key's idle time
)

// Accepts reports whether a request of n words, the name included, has the right arity.
func (cmd *Command) Accepts(n int) bool {
	return n == cmd.Arity || (cmd.Arity < 0 && n >= -cmd.Arity)
}

func (cmd *Command) onlyReads(request [][]byte) bool {
	return cmd.Flags&ReadOnly != 0 || cmd.Harmless != nil && cmd.Harmless(request[cmd.Words:])
}

// A Group is a chapter of the reference.
type Group struct {
	Title    string
	Name     string // in COMMAND DOCS, and in redis-cli's "help @name"
	Category string // Redis's ACL category, if it has one
}

// Of returns the commands of some families as members of the group.
func (g Group) Of(families ...[]Command) []Command {
	commands := slices.Concat(families...)
	for i := range commands {
		commands[i].Group = g
	}
	return commands
}

// A KeyRange says which arguments are keys. The command's name is at 0.
type KeyRange struct {
	First, Last int // a negative Last counts from the end
	Access      storage.Access

	Skip    int  // arguments between one key and the next: 1 for key value pairs
	Counted bool // the argument before First says how many keys there are; Last is unused
	// Database finds the number of the keys' database in a request. If it is
	// nil or returns nil, they are in the selected one. Keys in a database that
	// does not exist are not claimed, so the handler must refuse it first.
	Database func(request [][]byte) []byte
}

// ReadsKey and its relatives declare the usual key ranges.
func ReadsKey(at int) []KeyRange { return []KeyRange{{First: at, Last: at, Access: storage.Read}} }

func WritesKey(at int) []KeyRange { return []KeyRange{{First: at, Last: at, Access: storage.Write}} }

func ReadsKeysFrom(at int) []KeyRange { return []KeyRange{{First: at, Last: -1, Access: storage.Read}} }

// CountedKeys declares the keys that follow their number, which is at that place.
func CountedKeys(countAt int, access storage.Access) []KeyRange {
	return []KeyRange{{First: countAt + 1, Counted: true, Access: access}}
}

func WritesKeysFrom(at int) []KeyRange {
	return []KeyRange{{First: at, Last: -1, Access: storage.Write}}
}

// In cuts a request of the right arity down to the range, skipped arguments
// included. A count that is wrong gives nothing, so the handler must refuse it first.
func (r *KeyRange) In(request [][]byte) [][]byte {
	switch {
	case r.Counted:
		n, ok := resp.ParseInt(request[r.First-1])
		if !ok || n < 1 || n > int64((len(request)-r.First+r.Skip)/(1+r.Skip)) {
			return nil
		}
		return request[r.First:min(r.First+int(n)*(1+r.Skip), len(request))]
	case r.Last < 0:
		return request[r.First : len(request)+r.Last+1]
	}
	return request[r.First : r.Last+1]
}

func (cmd *Command) usesOneKey() bool {
	return cmd.Flags&(Write|ReadOnly) != 0 && cmd.Flags&Blocks == 0 && len(cmd.Keys) == 1 &&
		cmd.Keys[0].First == 1 && cmd.Keys[0].Last == 1 && cmd.Keys[0].Database == nil
}

// eachKey visits the keys of a request that runs with database db selected.
func (cmd *Command) eachKey(request [][]byte, db, databases int, visit func(db int, key []byte, access storage.Access)) {
	for i := range cmd.Keys {
		r, home := &cmd.Keys[i], db
		if r.Database != nil {
			if arg := r.Database(request); arg != nil {
				var err error
				if home, err = ParseDatabase(arg, databases); err != nil {
					continue
				}
			}
		}
		keys := r.In(request)
		for at := 0; at < len(keys); at += 1 + r.Skip {
			visit(home, keys[at], r.Access)
		}
	}
}

func (cmd *Command) databaseAccess() storage.Access {
	if cmd.Flags&Write != 0 {
		return storage.Write
	}
	return storage.Read
}

func (s *Session) declareKeys(cmd *Command, request [][]byte, db int) {
	tx := s.call.Tx
	if cmd.oneKey {
		tx.Declare(db, request[1], cmd.Keys[0].Access)
		return
	}
	switch access := cmd.databaseAccess(); {
	case cmd.Flags&WholeStore != 0:
		for each := range s.call.Databases {
			tx.DeclareDatabase(each, access)
		}
	case cmd.Flags&WholeDatabase != 0:
		tx.DeclareDatabase(db, access)
	}
	cmd.eachKey(request, db, s.call.Databases, tx.Declare)
}
