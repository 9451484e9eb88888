package command

import "github.com/bitroll/bitroll/storage"

// setOptions is what follows SET's value or GETEX's key.
type setOptions struct {
	given     setOption
	comparand []byte // of IFEQ or IFNE
	expiry    []byte // of EX, PX, EXAT or PXAT
}

type setOption uint16

const (
	setNX setOption = 1 << iota
	setXX
	setIfEq
	setIfNe
	setGet
	setKeepTTL
	setPersist
	setEX
	setPX
	setEXAT
	setPXAT

	setConditions = setNX | setXX | setIfEq | setIfNe
	setExpiring   = setEX | setPX | setEXAT | setPXAT
	setLifetimes  = setExpiring | setKeepTTL | setPersist

	setOptionsOfSet   = setConditions | setGet | setExpiring | setKeepTTL
	setOptionsOfGetEx = setExpiring | setPersist
)

// setOptionNamed returns an option, or 0, and its group: the options that it
// may not follow, itself aside. As in Redis, NX and XX may follow IFEQ and IFNE
// but not precede them.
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
		case option&(setIfEq|setIfNe|setExpiring) == 0:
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

// deadline returns when the new value expires, in Unix milliseconds, or 0 for never.
func (opts setOptions) deadline(tx *storage.Tx, name string, key []byte) (int64, error) {
	if opts.given&setKeepTTL != 0 {
		return tx.Deadline(key), nil
	}
	if opts.given&setExpiring == 0 {
		return 0, nil
	}
	amount, err := parseInt(opts.expiry)
	if err != nil {
		return 0, err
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
		return 0, invalidExpireTime(name)
	}
	return deadline, nil
}
