package keys

import (
	"math"

	"github.com/bitroll/bitroll/server/internal/commands/internal/ttl"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage/dump"
)

func dumpCommands() []engine.Command {
	return []engine.Command{{
		Name:    "DUMP",
		Syntax:  "key",
		Summary: "Returns a value as a payload for RESTORE, here or in Redis. Only Bitroll takes that of a board, or of a bitmap with more than 2^32 bits.",
		Arity:   2,
		Keys:    engine.ReadsKey(1),
		Flags:   engine.ReadOnly,
		Run:     dumpKey,
		Example: `
			> SET state on
			OK
			> DUMP state
			"<text>"`,
	}, {
		Name:    "RESTORE",
		Syntax:  "key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]",
		Summary: "Makes a key from what DUMP returned, here, in Redis or in Valkey. It lives for ttl milliseconds, or with ABSTTL until that Unix time, or for ever with 0. IDLETIME and FREQ guide the eviction of keys in Redis, and have no effect here.",
		Arity:   -4,
		Keys:    engine.WritesKey(1),
		Flags:   engine.Write | engine.Expands,
		Run:     restore,
		Example: `
			> RESTORE visits 0 "\x00\xc0\x01\x0e\x00T#?\xc9\x822\x05\x8d"
			OK
			> GET visits
			"1"`,
	}}
}

const (
	errBusyKey     engine.Error = "BUSYKEY Target key name already exists."
	errNegativeTTL engine.Error = "ERR Invalid TTL value, must be >= 0"
	errIdleTime    engine.Error = "ERR Invalid IDLETIME value, must be >= 0"
	errFrequency   engine.Error = "ERR Invalid FREQ value, must be >= 0 and <= 255"
)

func dumpKey(c *engine.Call, args [][]byte) error {
	k := c.Tx.Key(args[0])
	if !k.Exists() {
		c.Reply.Null()
		return nil
	}
	payload, err := dump.Write(k)
	c.Reply.Bulk(payload)
	return err
}

type restoreOptions struct{ replace, absolute, idle, frequency bool }

func (o *restoreOptions) parse(args [][]byte) (err error) {
	number := func(most int64, refusal error) {
		var n int64
		if n, err = engine.ParseInt(args[1]); err == nil && (n < 0 || n > most) {
			err = refusal
		}
		args = args[1:]
	}
	for ; len(args) > 0 && err == nil; args = args[1:] {
		switch {
		case engine.Is(args[0], "REPLACE"):
			o.replace = true
		case engine.Is(args[0], "ABSTTL"):
			o.absolute = true
		case engine.Is(args[0], "IDLETIME") && len(args) > 1 && !o.frequency:
			o.idle = true
			number(math.MaxInt64, errIdleTime)
		case engine.Is(args[0], "FREQ") && len(args) > 1 && !o.idle:
			o.frequency = true
			number(math.MaxUint8, errFrequency)
		default:
			err = engine.ErrSyntax
		}
	}
	return err
}

func restore(c *engine.Call, args [][]byte) error {
	var opts restoreOptions
	if err := opts.parse(args[3:]); err != nil {
		return err
	}
	k, scale := c.Tx.Key(args[0]), ttl.Scale{Unit: ttl.Millisecond}
	if !opts.absolute {
		scale.Origin = c.Tx.Now().UnixMilli()
	}
	millis, err := engine.ParseInt(args[1])
	deadline, fits := scale.UnixMilli(millis)
	switch {
	case k.Exists() && !opts.replace:
		return errBusyKey
	case err != nil:
		return err
	case millis < 0:
		return errNegativeTTL
	case !fits:
		return ttl.InvalidExpireTime("restore")
	}
	if err := dump.Read(k, args[2]); err != nil {
		return err
	}
	if c.Reply.OK(); millis > 0 {
		ttl.ExpireAt(c, args[0], deadline)
	}
	return nil
}
