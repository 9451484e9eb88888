package storage

import (
	"errors"

	"github.com/bitroll/bitroll/storage/internal/folder"
)

// maxKeyLength is the size in bytes of the longest key.
const maxKeyLength = 1 << 20

// maxDeclared bounds the keys of one transaction, repeats included: each takes a handle.
const maxDeclared = 4_000_000

// ErrInUse is returned by [Open] for a folder that another store has open.
var ErrInUse = folder.ErrInUse

// ErrFewDatabases is returned by [Open] for a folder that uses more databases than [Options] allows.
var ErrFewDatabases = errors.New("too few databases")

// Errors that refuse one operation, and leave the store as it was.
var (
	errKeyTooLong  = errors.New("key is longer than 1 MB")
	errTooManyKeys = errors.New("a command or transaction may name at most 4,000,000 keys")
	errNoFollower  = errors.New("only a follower applies another store's records")
)

// ErrClosed is returned for any use of a store after [Store.Close].
var ErrClosed = errors.New("the store is closed")

// ErrFollower refuses a write to a store that follows another.
var ErrFollower = errors.New("the store follows another, and takes no writes of its own")
