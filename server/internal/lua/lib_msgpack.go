package lua

import (
	"math"

	gopher "github.com/yuin/gopher-lua"
)

// MessagePack's type bytes. A family's members follow its first, each twice as wide.
const (
	packedFixMap   = 0x80
	packedFixArray = 0x90
	packedFixStr   = 0xa0
	packedNil      = 0xc0
	packedFalse    = 0xc2
	packedTrue     = 0xc3
	packedFloat32  = 0xca
	packedFloat64  = 0xcb
	packedUint8    = 0xcc
	packedInt8     = 0xd0
	packedStr8     = 0xd9
	packedArray16  = 0xdc
	packedMap16    = 0xde
	packedNegative = 0xe0

	// maxPackedDepth is where cmsgpack writes nil in place of a table.
	maxPackedDepth = 16
)

func msgpackFunctions() functions {
	return functions{
		"pack":         msgpackPack,
		"unpack":       func(m *machine) int { return m.unpackSome(0, 0) },
		"unpack_one":   func(m *machine) int { return m.unpackSome(1, m.intArgOr(2, 0)) },
		"unpack_limit": func(m *machine) int { return m.unpackSome(m.intArg(2), m.intArgOr(3, 0)) },
	}
}

func msgpackPack(m *machine) int {
	m.checkArg(m.argCount() > 0, 0, "MessagePack pack needs input.")
	start := len(m.scratch)
	for i := range m.argCount() {
		m.pack(m.arg(i+1), 0)
	}
	return m.results(m.finish(start))
}

func (m *machine) pack(v value, depth int) {
	m.work(1)
	switch v := v.(type) {
	case gopher.LBool:
		m.writeBytes(packedFalse + byte(flagBit(bool(v))))
	case number:
		m.packNumber(float64(v))
	case str:
		if len(v) < 32 {
			m.writeBytes(packedFixStr + byte(len(v)))
		} else {
			m.packUnsigned(packedStr8, 1, uint64(len(v)))
		}
		m.write(string(v))
	case *table:
		m.packTable(v, depth)
	default:
		m.writeBytes(packedNil)
	}
}

// packUnsigned writes n as the narrowest member of a family that holds it.
func (m *machine) packUnsigned(kind byte, size int, n uint64) {
	for size < 8 && n>>(8*size) != 0 {
		kind, size = kind+1, 2*size
	}
	m.packAs(kind, size, n)
}

func (m *machine) packAs(kind byte, size int, n uint64) {
	m.writeBytes(kind)
	m.writeUnsigned(n, size, true)
}

func (m *machine) packNumber(f float64) {
	switch n := truncate(f); {
	case float64(n) != f && float64(float32(f)) == f:
		m.packAs(packedFloat32, 4, uint64(math.Float32bits(float32(f))))
	case float64(n) != f:
		m.packAs(packedFloat64, 8, math.Float64bits(f))
	case -32 <= n && n < packedFixMap:
		m.writeBytes(byte(n))
	case n > 0:
		m.packUnsigned(packedUint8, 1, uint64(n))
	default:
		kind, size := byte(packedInt8), 1
		for signExtend(uint64(n), size) != n {
			kind, size = kind+1, 2*size
		}
		m.packAs(kind, size, uint64(n))
	}
}

func (m *machine) packTable(t *table, depth int) {
	if depth == maxPackedDepth {
		m.writeBytes(packedNil)
		return
	}
	count, last, isList := m.survey(t)
	isList = isList && last == count
	short, long := byte(packedFixMap), byte(packedMap16)
	if isList {
		short, long = packedFixArray, packedArray16
	}
	if count < 16 {
		m.writeBytes(short + byte(count))
	} else {
		m.packUnsigned(long, 2, uint64(count))
	}
	if isList {
		for i := range count {
			m.pack(t.item(i+1), depth+1)
		}
		return
	}
	for key, v := range m.entries(t) {
		m.pack(key, depth+1)
		m.pack(v, depth+1)
	}
}

// survey counts a table's entries. If all keys are positive integers, last is the largest.
func (m *machine) survey(t *table) (count, last int, isList bool) {
	isList = true
	for key := range m.entries(t) {
		count++
		if n, ok := key.(number); ok && 1 <= n && n <= math.MaxInt32 && number(int(n)) == n {
			last = max(last, int(n))
		} else {
			isList = false
		}
	}
	return count, last, isList
}

// unpackSome returns up to limit values from an offset, after the offset of the next
// or -1. If both are 0, it returns all values and nothing else.
func (m *machine) unpackSome(limit, offset int) int {
	data := m.stringArg(1)
	if offset < 0 || limit < 0 {
		m.fail("Invalid request to unpack with offset of %d and limit of %d.", offset, len(data))
	}
	if offset > len(data) {
		m.fail("Start offset %d greater than input length %d.", offset, len(data))
	}
	all := limit == 0 && offset == 0
	m.vm.SetTop(2) // the second is the place for the offset
	u, count := unpacker{m, data[offset:]}, 0
	for ; u.rest != "" && (all || count < limit); count++ {
		m.needRoom(1, "too many return values at once; use unpack_one or unpack_limit instead.")
		u.push(0)
	}
	if all {
		return count
	}
	next := len(data) - len(u.rest)
	if u.rest == "" {
		next = -1
	}
	m.vm.Replace(2, number(next))
	return 1 + count
}

type unpacker struct {
	m    *machine
	rest string
}

func (u *unpacker) take(n int) string {
	if n > len(u.rest) {
		u.m.fail("Missing bytes in input.")
	}
	taken := u.rest[:n]
	u.rest = u.rest[n:]
	return taken
}

func (u *unpacker) unsigned(size int) uint64 { return readUnsigned(u.take(size), true) }

// push decodes one value onto the stack.
func (u *unpacker) push(depth int) {
	m := u.m
	m.checkDepth(depth)
	switch kind := int(u.unsigned(1)); {
	case kind < packedFixMap || kind >= packedNegative:
		m.integers(int(int8(kind)))
	case kind < packedFixArray:
		u.pushMap(kind-packedFixMap, depth)
	case kind < packedFixStr:
		u.pushArray(kind-packedFixArray, depth)
	case kind < packedNil:
		m.results(m.join(u.take(kind - packedFixStr)))
	case kind == packedNil:
		m.results(gopher.LNil)
	case kind == packedFalse || kind == packedTrue:
		m.results(gopher.LBool(kind == packedTrue))
	case kind == packedFloat32:
		m.results(number(math.Float32frombits(uint32(u.unsigned(4)))))
	case kind == packedFloat64:
		m.results(number(math.Float64frombits(u.unsigned(8))))
	case packedUint8 <= kind && kind < packedInt8:
		m.integers(int(u.unsigned(1 << (kind - packedUint8)))) // as in Redis, the largest turn negative
	case packedInt8 <= kind && kind < packedInt8+4:
		size := 1 << (kind - packedInt8)
		m.integers(int(signExtend(u.unsigned(size), size)))
	case kind >= packedMap16:
		u.pushMap(int(u.unsigned(2<<(kind-packedMap16))), depth)
	case kind >= packedArray16:
		u.pushArray(int(u.unsigned(2<<(kind-packedArray16))), depth)
	case kind >= packedStr8:
		m.results(m.join(u.take(int(u.unsigned(1 << (kind - packedStr8))))))
	default:
		m.fail("Bad data format in input.")
	}
}

func (u *unpacker) pushArray(count, depth int) {
	t := u.m.pushTable(0)
	for i := range count {
		u.push(depth + 1)
		u.m.setLast(t, i+1)
	}
}

func (u *unpacker) pushMap(count, depth int) {
	t := u.m.pushTable(0)
	for range count {
		u.push(depth + 1)
		u.push(depth + 1)
		u.m.setPair(t)
	}
}
