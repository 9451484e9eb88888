package server

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/resp"
)

var (
	errZeroTime = errors.New("cannot pass the zero time.Time to a command")
	errTimeHere = errors.New("cannot pass a time.Time here, only as a check-in date or as the deadline of " +
		"EXPIREAT, PEXPIREAT, EXAT or PXAT; convert it to a string or a number")
)

var stringer = reflect.TypeFor[fmt.Stringer]()

// argument goes by kind, so that a type such as UserID needs no conversion. A
// number that prints as something else, as a time.Duration does, is refused.
func (c *caller) argument(value any, before [][]byte) ([]byte, error) {
	start := len(c.text)
	t, isTime := value.(time.Time)
	switch v := reflect.ValueOf(value); {
	case isTime:
		text, err := appendTime(c.text, t, c.commands, before)
		if err != nil {
			return nil, err
		}
		c.text = text
	case v.Kind() == reflect.String:
		c.text = append(c.text, v.String()...)
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return v.Bytes(), nil
	case v.CanInt() && !v.Type().Implements(stringer):
		c.text = strconv.AppendInt(c.text, v.Int(), 10)
	case v.CanUint() && !v.Type().Implements(stringer):
		c.text = strconv.AppendUint(c.text, v.Uint(), 10)
	case v.CanFloat() && !v.Type().Implements(stringer):
		c.text = strconv.AppendFloat(c.text, v.Float(), 'f', -1, v.Type().Bits())
	case v.Kind() == reflect.Bool && v.Bool():
		c.text = append(c.text, '1')
	case v.Kind() == reflect.Bool:
		c.text = append(c.text, '0')
	default:
		return nil, fmt.Errorf("cannot pass a %v to a command; convert it to a string or a number", reflect.TypeOf(value))
	}
	return c.text[start:len(c.text):len(c.text)], nil
}

// appendTime spells t as the argument that follows before, a request's words so
// far. It refuses where no one spelling is the right one, as in a value or a name.
func appendTime(text []byte, t time.Time, commands *engine.Table, before [][]byte) ([]byte, error) {
	if t.IsZero() {
		return nil, errZeroTime // As a deadline it would delete the key.
	}
	if len(before) < 2 {
		return nil, errTimeHere
	}
	cmd := commands.Find(before[0])
	switch {
	case cmd == nil:
	case cmd.Name == "EXPIREAT" && len(before) == 2, endsInOption(cmd, before, "EXAT"):
		return strconv.AppendInt(text, t.Unix(), 10), nil
	case cmd.Name == "PEXPIREAT" && len(before) == 2, endsInOption(cmd, before, "PXAT"):
		return strconv.AppendInt(text, t.UnixMilli(), 10), nil
	case strings.HasPrefix(cmd.Name, "CHECKIN.") && !takesName(cmd, len(before)):
		// The board's zone and the start of its day decide which date this is.
		return t.UTC().AppendFormat(text, time.RFC3339), nil
	}
	return nil, errTimeHere
}

// endsInOption reports whether the last word is that option of the command,
// rather than a key or a value that is spelled like it.
func endsInOption(cmd *engine.Command, words [][]byte, option string) bool {
	last := len(words) - 1
	if !engine.Is(words[last], option) || !strings.Contains(cmd.Syntax, option) {
		return false
	}
	if cmd.Name == "MSETEX" {
		pairs, ok := resp.ParseInt(words[1])
		return ok && pairs <= int64(last-2)/2
	}
	required, _, _ := strings.Cut(cmd.Syntax, "[")
	return last > len(strings.Fields(required))
}

// takesName reports whether a CHECKIN command has a board or a user at a position.
// Those accept any text. Every other place takes a date or refuses one by itself.
func takesName(cmd *engine.Command, position int) bool {
	words := strings.Fields(cmd.Syntax)
	return position <= len(words) && (words[position-1] == "board" || words[position-1] == "user")
}
