package command

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

const containerBits = 1 << 16

// A shape is a kind of value that bitmap holds in a form of its own.
type shape struct {
	name    string
	maxBits int64
	runs    int   // of set bits, in a value of full length
	maxRun  int64 // bits in a run
}

func shapes() []shape {
	return []shape{
		{"tiny", 80, 10, 8},
		{"short", 1100, 100, 20}, // on either side of bitmap.MaxShort
		{"scattered", 24 * containerBits, 24 * 60, 1},
		{"arrays", 3 * containerBits, 3 * 4200, 1},
		{"runs", 3 * containerBits, 12, 40000},
		{"dense", 3 * containerBits, 3 * 20000, 3},
	}
}

func TestBitCommandsMatchModel(t *testing.T) {
	for seed, shape := range shapes() {
		t.Run(shape.name, func(t *testing.T) { runTrial(t, (*trial).run, 1200, seed, shape) })
	}
	t.Run("mixed", func(t *testing.T) { runTrial(t, (*trial).run, 2000, 100, shapes()...) })
}

// A trial sends random commands to the server and to a model, and compares the replies.
type trial struct {
	*harness
	*rand.Rand
	shapes []shape
	model  map[string]naive
}

func runTrial(t *testing.T, run func(*trial, int), steps, seed int, shapes ...shape) {
	underEachBudget(t, func(h *harness) {
		run(&trial{h, rand.New(rand.NewPCG(uint64(seed), 1)), shapes, map[string]naive{}}, h.steps(steps))
	})
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (tr *trial) run(steps int) {
	keys := []string{"a", "b", "c"}
	for step := range steps {
		key := pick(tr.Rand, keys...)
		switch n := tr.IntN(100); {
		case n < 3 || step < 5:
			tr.set(key)
		case n < 4:
			tr.expect("DEL "+key, integer(min(len(tr.model[key]), 1)))
			delete(tr.model, key)
		case n < 8:
			tr.bitop(key, keys)
			tr.get(key)
		case n < 20:
			pick(tr.Rand, tr.setBits, tr.fill, tr.listRange)(key)
		default:
			pick(tr.Rand, tr.setBit, tr.getBit, tr.bitCount, tr.bitPos, tr.bitfield)(key)
		}
		if step%200 == 199 {
			for _, key := range keys {
				tr.get(key)
			}
			pick(tr.Rand, tr.restart, tr.crash)()
		}
	}
}

// offset picks a bit near a boundary of a byte, a word, a short value, a
// container or the string, or one near a set bit, where a piece may end.
func (tr *trial) offset(key string) int64 {
	value := tr.model[key]
	offset := tr.Int64N(pick(tr.Rand, tr.shapes...).maxBits)
	switch tr.IntN(8) {
	case 0:
		offset = int64(len(value)) * 8
	case 1, 2:
		offset = value.position(1, offset, -1, 1, true)
	default:
		offset -= offset % pick[int64](tr.Rand, 1, 8, 64, 1024, containerBits)
	}
	return max(offset+pick(tr.Rand, -1, 0, 1, tr.Int64N(140)-70), 0)
}

func (tr *trial) set(key string) {
	shape := pick(tr.Rand, tr.shapes...)
	var value naive
	value.grow(pick(tr.Rand, shape.maxBits-1, tr.Int64N(shape.maxBits)))
	for range shape.runs {
		start := tr.Int64N(shape.maxBits)
		end := min(start+1+tr.Int64N(shape.maxRun), int64(len(value))*8)
		for offset := start; offset < end; offset++ {
			value.setBit(offset, 1)
		}
	}
	if reply := tr.send(append(splitLine("SET "+key), append([]byte(nil), value...))); string(reply) != "+OK\r\n" {
		tr.t.Fatalf("SET: %q", reply)
	}
	tr.model[key] = value
}

func (tr *trial) get(key string) {
	value, want := tr.model[key], "$-1\r\n"
	if value != nil {
		want = fmt.Sprintf("$%d\r\n%s\r\n", len(value), []byte(value))
	}
	if string(tr.send(splitLine("GET "+key))) != want {
		tr.t.Fatalf("GET %s differs from the model's %d bytes", key, len(value))
	}
	tr.expect("STRLEN "+key, integer(len(value)))
	tr.expect("BITCOUNT "+key, integer(value.count(0, -1, 8)))
}

func (tr *trial) setBit(key string) {
	value, offset, bit := tr.model[key], tr.offset(key), tr.IntN(2)
	tr.expect(fmt.Sprintf("SETBIT %s %d %d", key, offset, bit), integer(value.bit(offset)))
	value.setBit(offset, bit)
	tr.model[key] = value
}

func (tr *trial) getBit(key string) {
	offset := tr.offset(key)
	tr.expect(fmt.Sprintf("GETBIT %s %d", key, offset), integer(tr.model[key].bit(offset)))
}

// span picks a range, whose indexes may count from the end or lie outside the string.
func (tr *trial) span(key string) (start, end, unit int64, unitName string) {
	unit, unitName = 8, pick(tr.Rand, "", "BYTE", "BIT", "bit")
	if strings.EqualFold(unitName, "BIT") {
		unit = 1
	}
	index := func(offset int64) int64 {
		fromEnd := offset/unit - int64(len(tr.model[key]))*8/unit
		return pick(tr.Rand, offset/unit, offset/unit, fromEnd, -offset/unit)
	}
	first := tr.offset(key)
	return index(first), index(pick(tr.Rand, tr.offset(key), first+tr.Int64N(200))), unit, unitName
}

func (tr *trial) bitCount(key string) {
	start, end, unit, unitName := tr.span(key)
	want := tr.model[key].count(start, end, unit)
	tr.expect(fmt.Sprintf("BITCOUNT %s %d %d %s", key, start, end, unitName), integer(want))
}

func (tr *trial) bitPos(key string) {
	value, bit := tr.model[key], tr.IntN(2)
	start, end, unit, unitName := tr.span(key)
	line := fmt.Sprintf("BITPOS %s %d ", key, bit)
	switch tr.IntN(5) {
	case 0:
		tr.expect(line, integer(value.position(bit, 0, -1, 8, false)))
	case 1:
		tr.expect(line+fmt.Sprint(start), integer(value.position(bit, start, -1, 8, false)))
	default:
		tr.expect(line+fmt.Sprintf("%d %d %s", start, end, unitName), integer(value.position(bit, start, end, unit, true)))
	}
}

func (tr *trial) bitop(dest string, keys []string) {
	op := pick(tr.Rand, "AND", "OR", "XOR", "NOT", "DIFF", "DIFF1", "ANDOR", "ONE")
	count := 1 + tr.IntN(4)
	switch op {
	case "NOT":
		count = 1
	case "DIFF", "DIFF1", "ANDOR":
		count++
	}
	var names string
	sources := make([]naive, count)
	for i := range sources {
		key := pick(tr.Rand, keys...)
		names, sources[i] = names+" "+key, tr.model[key]
	}
	tr.model[dest] = combine(op, sources)
	tr.expect("BITMAP.COUNT "+op+names, integer(tr.model[dest].count(0, -1, 8)))
	tr.expect("BITOP "+op+" "+dest+names, integer(len(tr.model[dest])))
}

func (tr *trial) bitfield(key string) {
	line, verbs := "BITFIELD "+key, []string{"GET", "SET", "INCRBY"}
	if tr.IntN(4) == 0 {
		line, verbs = "BITFIELD_RO "+key, verbs[:1]
	}
	overflow := "WRAP"
	replies := make([]string, tr.IntN(4))
	for i := range replies {
		if tr.IntN(2) == 0 {
			overflow = pick(tr.Rand, "WRAP", "SAT", "FAIL")
			line += " OVERFLOW " + overflow
		}
		var words string
		words, replies[i] = tr.fieldOp(key, pick(tr.Rand, verbs...), overflow)
		line += " " + words
	}
	tr.expect(line, numbered(replies...))
}

// fieldOp applies one random operation to the model.
func (tr *trial) fieldOp(key, verb, overflow string) (words, reply string) {
	f, words := tr.field(key)
	value := tr.model[key]
	old := value.field(f)
	if verb == "GET" {
		return "GET " + words, integer(old.Int64())
	}
	least, greatest, _ := f.limits()
	operand := pick(tr.Rand, 0, least.Int64(), greatest.Int64(), math.MinInt64, tr.Int64()>>tr.IntN(64)) + tr.Int64N(5) - 2
	exact := big.NewInt(operand)
	switch {
	case verb == "INCRBY":
		exact.Add(exact, old)
	case !f.signed:
		exact.SetUint64(uint64(operand)) // to Redis, a negative value is too large
	}
	value.grow(f.offset + f.width - 1)
	reply = "(nil)"
	if stored := f.fit(exact, overflow); stored != nil {
		value.setField(f, stored)
		reply = integer(map[string]*big.Int{"SET": old, "INCRBY": stored}[verb].Int64())
	}
	tr.model[key] = value
	return fmt.Sprintf("%s %s %d", verb, words, operand), reply
}

func (tr *trial) field(key string) (f naiveField, words string) {
	f = naiveField{offset: tr.offset(key), width: pick(tr.Rand, 1, 8, 63, 64, 1+tr.Int64N(63))}
	f.signed = f.width == 64 || tr.IntN(2) == 0
	sign := "u"
	if f.signed {
		sign = "i"
	}
	if tr.IntN(4) == 0 {
		f.offset -= f.offset % f.width
		return f, fmt.Sprintf("%s%d #%d", sign, f.width, f.offset/f.width)
	}
	return f, fmt.Sprintf("%s%d %d", sign, f.width, f.offset)
}
