package strs

import (
	"math"
	"math/big"
	"strconv"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/longdouble"
	"github.com/bitroll/bitroll/server/internal/resp"
)

const (
	errInfiniteIncrement engine.Error = "ERR BYFLOAT increment cannot be Infinity"
	errInfiniteValue     engine.Error = "ERR value cannot be Infinity"
	errBoundsCross       engine.Error = "ERR LBOUND can't be greater than UBOUND"
	errENXAlone          engine.Error = "ERR ENX flag requires an expiration"
	errAppliedOverflow   engine.Error = "ERR applied increment would overflow"
	errAppliedInfinite   engine.Error = "ERR applied increment would be Infinity"
)

func boundedCounterCommands() []engine.Command {
	return []engine.Command{{
		Name:   "INCREX",
		Syntax: "key [BYFLOAT float|BYINT integer] [SATURATE] [LBOUND lowest] [UBOUND highest] [" + expirySyntax + "|PERSIST] [ENX]",
		Summary: "Adds to a number, by default 1, sets its expiry, and returns the sum and what was added. " +
			"A sum out of bounds changes nothing, or with SATURATE stops at the bound. ENX keeps an expiry that the key already has.",
		Arity: -2,
		Keys:  engine.WritesKey(1),
		Flags: engine.Write | engine.Expands | engine.Fast,
		Run:   incrWithin,
		Example: `
			> INCREX calls BYINT 2 UBOUND 3 EX 60 ENX
			1) (integer) 2
			2) (integer) 2
			> INCREX calls BYINT 2 UBOUND 3 EX 60 ENX
			1) (integer) 2
			2) (integer) 0
			> INCREX calls BYINT 2 UBOUND 3 SATURATE
			1) (integer) 3
			2) (integer) 1`,
	}}
}

// counterOptions is what follows INCREX's key.
type counterOptions struct {
	integer int64
	float   *big.Float // the increment instead, if not nil
	// The bounds stay text until the increment's type is known.
	low, high []byte
	expiry    setOptions

	hasIncrement, hasLow, hasHigh, saturate, keepsExpiry bool
}

// parse takes each option at most once, unlike SET.
func (opts *counterOptions) parse(args [][]byte) (err error) {
	opts.integer = 1
	for len(args) > 0 && err == nil {
		name, words := args[0], 2
		option, _ := setOptionNamed(name)
		switch {
		case engine.Is(name, "SATURATE") && !opts.saturate:
			opts.saturate, words = true, 1
		case engine.Is(name, "ENX") && !opts.keepsExpiry && opts.expiry.given != setPersist:
			opts.keepsExpiry, words = true, 1
		case option == setPersist && !opts.keepsExpiry && opts.expiry.given == 0:
			opts.expiry.given, words = option, 1
		case len(args) < 2:
			return engine.ErrSyntax
		case option&setExpiring != 0 && opts.expiry.given == 0:
			opts.expiry = setOptions{given: option, expiry: args[1]}
		case engine.Is(name, "LBOUND") && !opts.hasLow:
			opts.low, opts.hasLow = args[1], true
		case engine.Is(name, "UBOUND") && !opts.hasHigh:
			opts.high, opts.hasHigh = args[1], true
		case engine.Is(name, "BYINT") && !opts.hasIncrement:
			opts.hasIncrement, err = true, parseNamedInt(&opts.integer, "Increment", args[1])
		case engine.Is(name, "BYFLOAT") && !opts.hasIncrement:
			opts.hasIncrement, opts.float = true, new(big.Float)
			if err = parseNamedFloat(opts.float, "Increment", args[1]); opts.float.IsInf() {
				return errInfiniteIncrement
			}
		default:
			return engine.ErrSyntax
		}
		args = args[words:]
	}
	return err
}

func parseNamedInt(n *int64, name string, arg []byte) error {
	var ok bool
	if *n, ok = resp.ParseInt(arg); !ok {
		return engine.Error("ERR " + name + " is not an integer or out of range")
	}
	return nil
}

func parseNamedFloat(z *big.Float, name string, arg []byte) error {
	if !longdouble.Parse(z, arg) {
		return engine.Error("ERR " + name + " is not a valid float")
	}
	return nil
}

func (opts *counterOptions) integerBounds() (low, high int64, err error) {
	low, high = math.MinInt64, math.MaxInt64
	if opts.hasLow {
		err = parseNamedInt(&low, "LBOUND", opts.low)
	}
	if err == nil && opts.hasHigh {
		err = parseNamedInt(&high, "UBOUND", opts.high)
	}
	if err == nil && low > high {
		err = errBoundsCross
	}
	return low, high, err
}

func (opts *counterOptions) floatBounds(low, high *big.Float) (err error) {
	low.Neg(longdouble.SetLargest(high))
	if opts.hasLow {
		err = parseNamedFloat(low, "LBOUND", opts.low)
	}
	if err == nil && opts.hasHigh {
		err = parseNamedFloat(high, "UBOUND", opts.high)
	}
	if err == nil && low.Cmp(high) > 0 {
		err = errBoundsCross
	}
	return err
}

func counterLifetime(c *engine.Call, key []byte, opts *counterOptions) (lifetime, error) {
	if opts.keepsExpiry && opts.expiry.given == 0 {
		return lifetime{}, errENXAlone
	}
	life, err := opts.expiry.lifetime(c.Tx, "increx")
	if opts.expiry.given == 0 || opts.keepsExpiry && c.Tx.Key(key).Deadline() != 0 {
		life = lifetime{keep: true}
	}
	return life, err
}

func incrWithin(c *engine.Call, args [][]byte) error {
	var opts counterOptions
	if err := opts.parse(args[1:]); err != nil {
		return err
	}
	if opts.float != nil {
		return addFloatWithin(c, args[0], &opts)
	}
	return addIntegerWithin(c, args[0], &opts)
}

func addIntegerWithin(c *engine.Call, key []byte, opts *counterOptions) error {
	low, high, err := opts.integerBounds()
	if err != nil {
		return err
	}
	life, err := counterLifetime(c, key, opts)
	if err != nil {
		return err
	}
	old, err := integerAt(c, key)
	if err != nil {
		return err
	}
	sum, fits := engine.AddInt(old, opts.integer)
	within := fits && low <= sum && sum <= high
	switch {
	case within:
	case !opts.saturate:
		sum = old
	case fits && sum > high, !fits && opts.integer > 0:
		sum = high
	default:
		sum = low
	}
	applied := sum - old
	if (applied < 0) != (sum < old) {
		return errAppliedOverflow
	}
	if within || opts.saturate {
		c.Buffer = strconv.AppendInt(c.Buffer[:0], sum, 10)
		put(c, key, c.Buffer, life)
	}
	c.Reply.Array(2)
	c.Reply.Int(sum)
	c.Reply.Int(applied)
	return nil
}

func addFloatWithin(c *engine.Call, key []byte, opts *counterOptions) error {
	var low, high, old, sum, applied big.Float
	if err := opts.floatBounds(&low, &high); err != nil {
		return err
	}
	life, err := counterLifetime(c, key, opts)
	if err != nil {
		return err
	}
	if err := readFloat(c, &old, key); err != nil {
		return err
	}
	if old.IsInf() {
		return errInfiniteValue
	}
	fits := longdouble.Add(sum.Copy(&old), opts.float)
	within := fits && low.Cmp(&sum) <= 0 && sum.Cmp(&high) <= 0
	switch {
	case within:
	case !opts.saturate:
		sum.Copy(&old)
	case fits && sum.Cmp(&high) > 0, !fits && opts.float.Sign() > 0:
		sum.Copy(&high)
	default:
		sum.Copy(&low)
	}
	if !longdouble.Add(applied.Neg(&old), &sum) {
		return errAppliedInfinite
	}
	c.Buffer = longdouble.Append(c.Buffer[:0], &sum)
	if within || opts.saturate {
		put(c, key, c.Buffer, life)
	}
	c.Reply.Array(2)
	c.Reply.Double(c.Buffer)
	c.Buffer = longdouble.Append(c.Buffer[:0], &applied)
	c.Reply.Double(c.Buffer)
	return nil
}
