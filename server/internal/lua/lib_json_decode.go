package lua

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	gopher "github.com/yuin/gopher-lua"
)

// A jsonToken is a kind of token, by the name that cjson's errors give it. For text
// that is no token, it is the complaint.
type jsonToken string

const (
	objectBegin  jsonToken = "T_OBJ_BEGIN"
	objectEnd    jsonToken = "T_OBJ_END"
	arrayBegin   jsonToken = "T_ARR_BEGIN"
	arrayEnd     jsonToken = "T_ARR_END"
	colonToken   jsonToken = "T_COLON"
	commaToken   jsonToken = "T_COMMA"
	stringToken  jsonToken = "T_STRING"
	numberToken  jsonToken = "T_NUMBER"
	booleanToken jsonToken = "T_BOOLEAN"
	nullToken    jsonToken = "T_NULL"
	endToken     jsonToken = "T_END"
)

type jsonDecoder struct {
	*jsonSettings
	m      *machine
	text   string
	offset int

	token   jsonToken
	start   int   // the token's offset, or the error's
	literal value // the token's value, if it has one
}

func jsonDecode(m *machine, settings *jsonSettings) int {
	m.checkArg(m.argCount() == 1, 1, "expected 1 argument")
	text := m.stringArg(1)
	if len(text) >= 2 && (text[0] == 0 || text[1] == 0) {
		m.fail("JSON parser does not support UTF-16 or UTF-32")
	}
	d := jsonDecoder{jsonSettings: settings, m: m, text: cString(text)}
	d.advance()
	d.push(1)
	d.advance()
	d.expect(endToken, "the end")
	return 1
}

func (d *jsonDecoder) expect(token jsonToken, description string) {
	if d.token != token {
		d.m.fail("Expected %s but found %s at character %d", description, d.token, d.start+1)
	}
}

// push decodes the value that starts with the current token onto the stack.
func (d *jsonDecoder) push(depth int) {
	if d.literal != nil {
		d.m.vm.Push(d.literal)
		return
	}
	if d.token != arrayBegin {
		d.expect(objectBegin, "value")
	}
	if depth > d.decodeDepth {
		d.m.fail("Found too many nested data structures (%d) at character %d", depth, d.offset)
	}
	d.m.checkDepth(depth)
	t := d.m.pushTable(0)
	if d.token == objectBegin {
		d.members(objectEnd, "comma or object end", func(int) {
			d.expect(stringToken, "object key string")
			d.push(depth)
			d.advance()
			d.expect(colonToken, "colon")
			d.advance()
			d.push(depth + 1)
			d.m.setPair(t)
		})
		return
	}
	if d.markArrays == switchOn {
		t.meta = library.jsonArrayMeta
	}
	d.members(arrayEnd, "comma or array end", func(i int) {
		d.push(depth + 1)
		d.m.setLast(t, i)
	})
}

func (d *jsonDecoder) members(end jsonToken, afterMember string, member func(i int)) {
	if d.advance(); d.token == end {
		return
	}
	for i := 1; ; i++ {
		member(i)
		if d.advance(); d.token == end {
			return
		}
		d.expect(commaToken, afterMember)
		d.advance()
	}
}

// advance reads the next token.
func (d *jsonDecoder) advance() {
	d.m.work(1)
	rest := strings.TrimLeft(d.text[d.offset:], " \t\r\n")
	d.start = len(d.text) - len(rest)
	d.offset, d.literal = d.start, nil
	word := func(token jsonToken, v value, length int) {
		d.token, d.literal, d.offset = token, v, d.start+length
	}

	c := byteAt(rest, 0)
	switch punctuation := strings.IndexByte("{}[]:,", c); {
	case rest == "":
		d.token = endToken
	case punctuation >= 0:
		word([...]jsonToken{objectBegin, objectEnd, arrayBegin, arrayEnd, colonToken, commaToken}[punctuation], nil, 1)
	case c == '"':
		d.token = d.readString()
	case strings.HasPrefix(rest, "true"):
		word(booleanToken, gopher.LTrue, len("true"))
	case strings.HasPrefix(rest, "false"):
		word(booleanToken, gopher.LFalse, len("false"))
	case strings.HasPrefix(rest, "null"):
		word(nullToken, jsonNull{}, len("null"))
	case c == '-' || isDigit(c) || d.decodeInvalid == switchOn && isForeignNumber(rest):
		if n, length := scanNumber(rest); length == 0 || d.decodeInvalid == switchOff && isForeignNumber(rest) {
			d.token = "invalid number"
		} else {
			word(numberToken, numberValue(n), length)
		}
	default:
		d.token = "invalid token"
	}
}

// isForeignNumber reports whether s starts like a number that C has and JSON lacks.
func isForeignNumber(s string) bool {
	if s[0] == '+' {
		return true
	}
	s = strings.TrimPrefix(s, "-")
	return byteAt(s, 0) == '0' && isDigit(byteAt(s, 1)) || hasPrefixFold(s, "0x") || hasPrefixFold(s, "inf") || hasPrefixFold(s, "nan")
}

func (d *jsonDecoder) readString() jsonToken {
	built := len(d.m.scratch)
	refuse := func(complaint jsonToken) jsonToken {
		d.start = d.offset
		d.m.discard(built)
		return complaint
	}
	for d.offset++; ; {
		d.m.work(1)
		plain := strings.IndexAny(d.text[d.offset:], `"\`)
		if plain < 0 {
			d.offset = len(d.text)
			return refuse("unexpected end of string")
		}
		d.m.write(d.text[d.offset : d.offset+plain])
		if d.offset += plain; d.text[d.offset] == '"' {
			d.offset++
			d.literal = d.m.finish(built)
			return stringToken
		}

		letter := byteAt(d.text, d.offset+1)
		if short := strings.IndexByte(escapeLetters, letter); short >= 0 {
			d.m.writeBytes(escapedBytes[short])
			d.offset += 2
		} else if letter != 'u' {
			return refuse("invalid escape code")
		} else if !d.readUnicodeEscape() {
			return refuse("invalid unicode escape code")
		}
	}
}

const unicodeEscapeLength = len(`\u0000`)

func (d *jsonDecoder) readUnicodeEscape() bool {
	r, length := codeUnit(d.text[d.offset:]), unicodeEscapeLength
	if utf16.IsSurrogate(r) {
		if r = utf16.DecodeRune(r, codeUnit(d.text[d.offset+length:])); r == utf8.RuneError {
			return false
		}
		length *= 2
	}
	if r < 0 {
		return false
	}
	d.m.writeBytes(utf8.AppendRune(make([]byte, 0, utf8.UTFMax), r)...)
	d.offset += length
	return true
}

// codeUnit reads the \uXXXX at the start of s, or returns -1.
func codeUnit(s string) rune {
	if len(s) >= unicodeEscapeLength && strings.HasPrefix(s, `\u`) {
		if unit, err := strconv.ParseUint(s[2:unicodeEscapeLength], 16, 16); err == nil {
			return rune(unit)
		}
	}
	return -1
}
