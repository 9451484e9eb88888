package command

import "github.com/bitroll/bitroll/storage"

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
	case is(name, "NX"):
		return setNX, setNX | setXX
	case is(name, "XX"):
		return setXX, setNX | setXX
	case is(name, "IFEQ"):
		return setIfEq, setConditions
	case is(name, "IFNE"):
		return setIfNe, setConditions
	case is(name, "IFDEQ"):
		return setIfDigestEq, setConditions
	case is(name, "IFDNE"):
		return setIfDigestNe, setConditions
	case is(name, "GET"):
		return setGet, setGet
	case is(name, "KEEPTTL"):
		return setKeepTTL, setLifetimes
	case is(name, "PERSIST"):
		return setPersist, setLifetimes
	case is(name, "EX"):
		return setEX, setLifetimes
	case is(name, "PX"):
		return setPX, setLifetimes
	case is(name, "EXAT"):
		return setEXAT, setLifetimes
	case is(name, "PXAT"):
		return setPXAT, setLifetimes
	}
	return 0, 0
}

func parseSetOptions(args [][]byte, known setOption) (opts setOptions, err error) {
	for len(args) > 0 {
		option, group := setOptionNamed(args[0])
		if option&known == 0 || opts.given&group&^option != 0 {
			return opts, errSyntax
		}
		opts.given |= option
		switch {
		case option&(setComparisons|setExpiring) == 0:
			args = args[1:]
		case len(args) < 2:
			return opts, errSyntax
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
	amount, err := parseInt(opts.expiry)
	if err != nil {
		return lifetime{}, err
	}
	scale := timeScale{unit: millisecond}
	if opts.given&(setEX|setEXAT) != 0 {
		scale.unit = second
	}
	if opts.given&(setEX|setPX) != 0 {
		scale.origin = tx.Now().UnixMilli()
	}
	deadline, ok := scale.unixMilli(amount)
	if !ok || amount <= 0 {
		return lifetime{}, invalidExpireTime(name)
	}
	return lifetime{deadline: deadline}, nil
}

// put replaces a key with a string, or deletes it if its lifetime is already over.
func (c *call) put(key, value []byte, life lifetime) {
	switch {
	case life.keep:
		c.tx.Put(key, value, c.tx.Deadline(key))
	case life.isOver(c.tx):
		c.tx.Delete(key)
	default:
		c.tx.Put(key, value, life.deadline)
	}
}
