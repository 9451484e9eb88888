package command

import "github.com/bitroll/bitroll/server/internal/resp"

const (
	errBitOffset replyError = "ERR bit offset is not an integer or out of range"
	errBitValue  replyError = "ERR bit is not an integer or out of range"
)

func bitCommands() []command {
	return []command{{
		name:    "SETBIT",
		syntax:  "key offset value",
		summary: "Sets or clears one bit and returns its old value. The string grows to hold it.",
		arity:   4,
		keys:    writesKey(1),
		flags:   write | instant,
		run:     setBit,
		example: `
			> SETBIT online 7 1
			(integer) 0
			> SETBIT online 7 0
			(integer) 1
			> SETBIT online 1790123456789012480 1
			(integer) 0`,
	}, {
		name:    "GETBIT",
		syntax:  "key offset",
		summary: "Returns one bit. Bits past the end of the string are 0.",
		arity:   3,
		keys:    readsKey(1),
		flags:   readOnly | fast | instant,
		run:     getBit,
		example: `
			> SETBIT online 7 1
			(integer) 0
			> GETBIT online 7
			(integer) 1
			> GETBIT online 1000
			(integer) 0`,
	}}
}

func setBit(c *call, args [][]byte) error {
	offset, err := parseOffset(args[1])
	if err != nil {
		return err
	}
	bit, err := parseBitValue(args[2])
	if err != nil {
		return err
	}
	old, err := c.tx.SetBit(args[0], offset, bit)
	if err != nil {
		return err
	}
	c.reply.Bit(old)
	return nil
}

func getBit(c *call, args [][]byte) error {
	offset, err := parseOffset(args[1])
	if err != nil {
		return err
	}
	value, _, err := c.tx.Bitmap(args[0])
	if err != nil {
		return err
	}
	c.reply.Bit(value.Bit(offset))
	return nil
}

func parseBitValue(arg []byte) (bool, error) {
	bit := string(arg) == "1"
	if !bit && string(arg) != "0" {
		return false, errBitValue
	}
	return bit, nil
}

// parseOffset accepts 0 to bitmap.MaxOffset, where Redis stops below 2^32.
func parseOffset(arg []byte) (uint64, error) {
	offset, ok := resp.ParseInt(arg)
	if !ok || offset < 0 {
		return 0, errBitOffset
	}
	return uint64(offset), nil
}
