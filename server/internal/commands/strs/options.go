package strs

import (
	"github.com/bitroll/bitroll/server/internal/commands/internal/ttl"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
	"github.com/bitroll/bitroll/storage/types/stringtype"
)

const (
	comparisonSyntax = "IFEQ old-value|IFNE old-value|IFDEQ digest|IFDNE digest"
	expirySyntax     = "EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-milliseconds"
)

// setOptions is the conditions and the expiry of SET and its relatives.
type setOptions struct {
	given     setOption
	comparand []byte // of IFEQ, IFNE, IFDEQ or IFDNE
	expiry    []byte // of EX, PX, EXAT or PXAT
}

type setOption uint16

const (
	setNX setOption = 1 << iota
	setXX
	setIfEq
	setIfNe
	setIfDigestEq
	setIfDigestNe
	setGet
	setKeepTTL
	setPersist
	setEX
	setPX
	setEXAT
	setPXAT

	setIfSame      = setIfEq | setIfDigestEq
	setByDigest    = setIfDigestEq | setIfDigestNe
	setComparisons = setIfEq | setIfNe | setByDigest
	setConditions  = setNX | setXX | setComparisons
	setExpiring    = setEX | setPX | setEXAT | setPXAT
	setLifetimes   = setExpiring | setKeepTTL | setPersist

	setOptionsOfSet    = setConditions | setGet | setExpiring | setKeepTTL
	setOptionsOfGetEx  = setExpiring | setPersist
	setOptionsOfMSetEx = setNX | setXX | setExpiring | setKeepTTL
)

// setOptionNamed returns an option, or 0, and its group: the options that it
// may not follow, itself aside. As in Redis, NX and XX may follow a comparison
// but not precede it.
func setOptionNamed(name []byte) (option, group setOption) {
	switch {
	case engine.Is(name, "NX"):
		return setNX, setNX | setXX
	case engine.Is(name, "XX"):
		return setXX, setNX | setXX
	case engine.Is(name, "IFEQ"):
		return setIfEq, setConditions
	case engine.Is(name, "IFNE"):
		return setIfNe, setConditions
	case engine.Is(name, "IFDEQ"):
		return setIfDigestEq, setConditions
	case engine.Is(name, "IFDNE"):
		return setIfDigestNe, setConditions
	case engine.Is(name, "GET"):
		return setGet, setGet
	case engine.Is(name, "KEEPTTL"):
		return setKeepTTL, setLifetimes
	case engine.Is(name, "PERSIST"):
		return setPersist, setLifetimes
	case engine.Is(name, "EX"):
		return setEX, setLifetimes
	case engine.Is(name, "PX"):
		return setPX, setLifetimes
	case engine.Is(name, "EXAT"):
		return setEXAT, setLifetimes
	case engine.Is(name, "PXAT"):
		return setPXAT, setLifetimes
	}
	return 0, 0
}

func parseSetOptions(args [][]byte, known setOption) (opts setOptions, err error) {
	for len(args) > 0 {
		option, group := setOptionNamed(args[0])
		if option&known == 0 || opts.given&group&^option != 0 {
			return opts, engine.ErrSyntax
		}
		opts.given |= option
		switch {
		case option&(setComparisons|setExpiring) == 0:
			args = args[1:]
		case len(args) < 2:
			return opts, engine.ErrSyntax
		case option&setExpiring != 0:
			opts.expiry, args = args[1], args[2:]
		default:
			opts.comparand, args = args[1], args[2:]
		}
	}
	return opts, nil
}

// A lifetime says when a new value expires. The zero value is never.
type lifetime struct {
	keep     bool  // when the old value would have
	deadline int64 // in Unix milliseconds
}

func (life lifetime) isOver(tx *storage.Tx) bool {
	return life.deadline != 0 && life.deadline <= tx.Now().UnixMilli()
}

// lifetime reads the expiry of the command of that name.
func (opts setOptions) lifetime(tx *storage.Tx, name string) (lifetime, error) {
	if opts.given&setExpiring == 0 {
		return lifetime{keep: opts.given&setKeepTTL != 0}, nil
	}
	amount, err := engine.ParseInt(opts.expiry)
	if err != nil {
		return lifetime{}, err
	}
	scale := ttl.Scale{Unit: ttl.Millisecond}
	if opts.given&(setEX|setEXAT) != 0 {
		scale.Unit = ttl.Second
	}
	if opts.given&(setEX|setPX) != 0 {
		scale.Origin = tx.Now().UnixMilli()
	}
	deadline, ok := scale.UnixMilli(amount)
	if !ok || amount <= 0 {
		return lifetime{}, ttl.InvalidExpireTime(name)
	}
	return lifetime{deadline: deadline}, nil
}

// put replaces a key with a string, or deletes it if its lifetime is already over.
func put(c *engine.Call, key, value []byte, life lifetime) {
	switch {
	case life.keep:
		stringtype.Put(c.Tx.Key(key), value, c.Tx.Key(key).Deadline())
	case life.isOver(c.Tx):
		c.Tx.Key(key).Delete()
	default:
		stringtype.Put(c.Tx.Key(key), value, life.deadline)
	}
}
