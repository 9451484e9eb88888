package lua

import (
	"fmt"
	"math"
	"strings"

	gopher "github.com/yuin/gopher-lua"
)

// jsonNull is cjson.null.
type jsonNull struct{}

func (jsonNull) String() string          { return "userdata: (nil)" }
func (jsonNull) Type() gopher.LValueType { return gopher.LTUserData }

// jsonArrayMark, in a metatable, makes a table an array even when it is empty.
const jsonArrayMark = "__is_cjson_array"

// A jsonSwitch is an index into "off", "on" and "null".
type jsonSwitch int

const (
	switchOff jsonSwitch = iota
	switchOn
	switchNull
)

type jsonSettings struct {
	sparseRatio, sparseSafe, encodeDepth, decodeDepth, precision        int
	sparseConvert, keepBuffer, encodeInvalid, decodeInvalid, markArrays jsonSwitch
}

func defaultJSONSettings() jsonSettings {
	return jsonSettings{
		sparseRatio: 2, sparseSafe: 10, encodeDepth: 1000, decodeDepth: 1000, precision: luaPrecision,
		keepBuffer: switchOn, decodeInvalid: switchOn,
	}
}

// jsonModule returns the contents of cjson, or of a copy that has its own settings.
func jsonModule(settings func(*machine) *jsonSettings) (functions, fields) {
	setting := func(args int, access func(*machine, *jsonSettings) int) builtin {
		return func(m *machine) int {
			m.checkArg(m.argCount() <= args, args+1, "found too many arguments")
			m.vm.SetTop(args)
			return access(m, settings(m))
		}
	}
	return functions{
		"new":    jsonNew,
		"encode": func(m *machine) int { return jsonEncode(m, settings(m)) },
		"decode": func(m *machine) int { return jsonDecode(m, settings(m)) },
		"encode_sparse_array": setting(3, func(m *machine, s *jsonSettings) int {
			return m.switchSetting(&s.sparseConvert, switchOn) +
				m.integerSetting(&s.sparseRatio, 2, 0, math.MaxInt32) + m.integerSetting(&s.sparseSafe, 3, 0, math.MaxInt32)
		}),
		"encode_max_depth":           setting(1, func(m *machine, s *jsonSettings) int { return m.integerSetting(&s.encodeDepth, 1, 1, math.MaxInt32) }),
		"decode_max_depth":           setting(1, func(m *machine, s *jsonSettings) int { return m.integerSetting(&s.decodeDepth, 1, 1, math.MaxInt32) }),
		"encode_number_precision":    setting(1, func(m *machine, s *jsonSettings) int { return m.integerSetting(&s.precision, 1, 1, luaPrecision) }),
		"encode_keep_buffer":         setting(1, func(m *machine, s *jsonSettings) int { return m.switchSetting(&s.keepBuffer, switchOn) }),
		"encode_invalid_numbers":     setting(1, func(m *machine, s *jsonSettings) int { return m.switchSetting(&s.encodeInvalid, switchNull) }),
		"decode_invalid_numbers":     setting(1, func(m *machine, s *jsonSettings) int { return m.switchSetting(&s.decodeInvalid, switchOn) }),
		"decode_array_with_array_mt": setting(1, func(m *machine, s *jsonSettings) int { return m.switchSetting(&s.markArrays, switchOn) }),
	}, fields{"null": jsonNull{}, "_NAME": str("cjson"), "_VERSION": str("2.1.0")}
}

func jsonNew(m *machine) int {
	settings := defaultJSONSettings()
	return m.results(m.newModule(jsonModule(func(*machine) *jsonSettings { return &settings })))
}

// integerSetting takes a new value from an argument, if given, and pushes the current one.
func (m *machine) integerSetting(setting *int, arg, least, most int) int {
	n := m.intArgOr(arg, *setting)
	if n < least || n > most {
		m.refuseArg(1, fmt.Sprintf("expected integer between %d and %d", least, most))
	}
	*setting = n
	return m.integers(n)
}

func (m *machine) switchSetting(setting *jsonSwitch, most jsonSwitch) int {
	names := []string{"off", "on", "null"}
	if on, ok := m.arg(1).(gopher.LBool); ok {
		*setting = jsonSwitch(flagBit(bool(on)))
	} else if !isNil(m.arg(1)) {
		*setting = jsonSwitch(m.choiceArg(1, names[:most+1]...))
	}
	if *setting == switchNull {
		return m.results(str(names[switchNull]))
	}
	return m.results(gopher.LBool(*setting == switchOn))
}

type jsonEncoder struct {
	*jsonSettings
	m *machine
}

func jsonEncode(m *machine, settings *jsonSettings) int {
	m.checkArg(m.argCount() == 1, 1, "expected 1 argument")
	start := len(m.scratch)
	jsonEncoder{settings, m}.encode(m.arg(1), 1)
	return m.results(m.finish(start))
}

func (e jsonEncoder) refuse(v value, reason string) {
	e.m.fail("Cannot serialise %s: %s", v.Type(), reason)
}

func (e jsonEncoder) encode(v value, depth int) {
	e.m.work(1)
	switch v := v.(type) {
	case *gopher.LNilType, jsonNull:
		e.m.write("null")
	case gopher.LBool:
		e.m.write(v.String())
	case number:
		e.number(float64(v))
	case str:
		e.string(string(v))
	case *table:
		if depth > e.encodeDepth {
			e.m.fail("Cannot serialise, excessive nesting (%d)", depth)
		}
		e.m.checkDepth(depth)
		if length, ok := e.arrayLength(v); ok {
			e.array(v, length, depth)
		} else {
			e.object(v, depth)
		}
	default:
		e.refuse(v, "type not supported")
	}
}

func (e jsonEncoder) number(f float64) {
	if !isFinite(f) {
		switch e.encodeInvalid {
		case switchOff:
			e.refuse(number(f), "must not be NaN or Inf")
		case switchNull:
			e.m.write("null")
			return
		case switchOn:
			if math.IsNaN(f) {
				f = math.Abs(f)
			}
		}
	}
	e.m.writeBytes(appendFloat(make([]byte, 0, 32), f, 'g', e.precision)...)
}

// JSON's short escapes: a backslash and the letter stand for the byte.
const (
	escapedBytes  = "\"\\/\b\f\n\r\t"
	escapeLetters = `"\/bfnrt`
)

func (e jsonEncoder) string(s string) {
	const hexDigits = "0123456789abcdef"
	e.m.write(`"`)
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' && c != '/' && c != 0x7f {
			e.m.writeBytes(c)
		} else if short := strings.IndexByte(escapedBytes, c); short >= 0 {
			e.m.writeBytes('\\', escapeLetters[short])
		} else {
			e.m.writeBytes('\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&0xf])
		}
	}
	e.m.write(`"`)
}

func (e jsonEncoder) arrayLength(t *table) (length int, isArray bool) {
	if mark := metamethod(jsonArrayMark, t); mark != nil && gopher.LVAsBool(mark) {
		return t.length(), true
	}
	count, last, isList := e.m.survey(t)
	if isList && e.sparseRatio > 0 && last > count*e.sparseRatio && last > e.sparseSafe {
		if e.sparseConvert == switchOff {
			e.refuse(t, "excessively sparse array")
		}
		return 0, false
	}
	return last, isList && last > 0
}

func (e jsonEncoder) array(t *table, length, depth int) {
	e.m.write("[")
	for i := range length {
		if i > 0 {
			e.m.write(",")
		}
		e.encode(t.item(i+1), depth+1)
	}
	e.m.write("]")
}

func (e jsonEncoder) object(t *table, depth int) {
	e.m.write("{")
	separator := ""
	for key, v := range e.m.entries(t) {
		e.m.write(separator)
		separator = ","
		switch key := key.(type) {
		case str:
			e.string(string(key))
		case number:
			e.m.write(`"`)
			e.number(float64(key))
			e.m.write(`"`)
		default:
			e.refuse(key, "table key must be a number or string")
		}
		e.m.write(":")
		e.encode(v, depth+1)
	}
	e.m.write("}")
}
