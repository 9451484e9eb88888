package commands_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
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
		{"short", 1100, 100, 20}, // on either side of stored.MaxShort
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
	*commandtest.Harness
	*rand.Rand
	shapes []shape
	model  map[string]naive
}

func runTrial(t *testing.T, run func(*trial, int), steps, seed int, shapes ...shape) {
	commandtest.UnderEachBudget(t, func(h *commandtest.Harness) {
		run(&trial{h, rand.New(rand.NewPCG(uint64(seed), 1)), shapes, map[string]naive{}}, h.Steps(steps))
	})
}

func (tr *trial) run(steps int) {
	keys := []string{"a", "b", "c"}
	for step := range steps {
		key := commandtest.Pick(tr.Rand, keys...)
		switch n := tr.IntN(100); {
		case n < 3 || step < 5:
			tr.set(key)
		case n < 4:
			tr.Expect("DEL "+key, commandtest.Integer(min(len(tr.model[key]), 1)))
			delete(tr.model, key)
		case n < 8:
			tr.bitop(key, keys)
			tr.get(key)
		case n < 20:
			commandtest.Pick(tr.Rand, tr.setBits, tr.fill, tr.listRange)(key)
		default:
			commandtest.Pick(tr.Rand, tr.setBit, tr.getBit, tr.bitCount, tr.bitPos, tr.bitfield)(key)
		}
		if step%200 == 199 {
			for _, key := range keys {
				tr.get(key)
			}
			commandtest.Pick(tr.Rand, tr.Restart, tr.Crash)()
		}
	}
}

// offset picks a bit near a boundary of a byte, a word, a short value, a
// container or the string, or one near a set bit, where a piece may end.
func (tr *trial) offset(key string) int64 {
	value := tr.model[key]
	offset := tr.Int64N(commandtest.Pick(tr.Rand, tr.shapes...).maxBits)
	switch tr.IntN(8) {
	case 0:
		offset = int64(len(value)) * 8
	case 1, 2:
		offset = value.position(1, offset, -1, 1, true)
	default:
		offset -= offset % commandtest.Pick[int64](tr.Rand, 1, 8, 64, 1024, containerBits)
	}
	return max(offset+commandtest.Pick(tr.Rand, -1, 0, 1, tr.Int64N(140)-70), 0)
}

func (tr *trial) set(key string) {
	shape := commandtest.Pick(tr.Rand, tr.shapes...)
	var value naive
	value.grow(commandtest.Pick(tr.Rand, shape.maxBits-1, tr.Int64N(shape.maxBits)))
	for range shape.runs {
		start := tr.Int64N(shape.maxBits)
		end := min(start+1+tr.Int64N(shape.maxRun), int64(len(value))*8)
		for offset := start; offset < end; offset++ {
			value.setBit(offset, 1)
		}
	}
	if reply := tr.Send(append(commandtest.SplitLine("SET "+key), append([]byte(nil), value...))); string(reply) != "+OK\r\n" {
		tr.T.Fatalf("SET: %q", reply)
	}
	tr.model[key] = value
}

func (tr *trial) get(key string) {
	value, want := tr.model[key], "$-1\r\n"
	if value != nil {
		want = fmt.Sprintf("$%d\r\n%s\r\n", len(value), []byte(value))
	}
	if string(tr.Send(commandtest.SplitLine("GET "+key))) != want {
		tr.T.Fatalf("GET %s differs from the model's %d bytes", key, len(value))
	}
	tr.Expect("STRLEN "+key, commandtest.Integer(len(value)))
	tr.Expect("BITCOUNT "+key, commandtest.Integer(value.count(0, -1, 8)))
}

func (tr *trial) setBit(key string) {
	value, offset, bit := tr.model[key], tr.offset(key), tr.IntN(2)
	tr.Expect(fmt.Sprintf("SETBIT %s %d %d", key, offset, bit), commandtest.Integer(value.bit(offset)))
	value.setBit(offset, bit)
	tr.model[key] = value
}

func (tr *trial) getBit(key string) {
	offset := tr.offset(key)
	tr.Expect(fmt.Sprintf("GETBIT %s %d", key, offset), commandtest.Integer(tr.model[key].bit(offset)))
}

// span picks a range, whose indexes may count from the end or lie outside the string.
func (tr *trial) span(key string) (start, end, unit int64, unitName string) {
	unit, unitName = 8, commandtest.Pick(tr.Rand, "", "BYTE", "BIT", "bit")
	if strings.EqualFold(unitName, "BIT") {
		unit = 1
	}
	index := func(offset int64) int64 {
		fromEnd := offset/unit - int64(len(tr.model[key]))*8/unit
		return commandtest.Pick(tr.Rand, offset/unit, offset/unit, fromEnd, -offset/unit)
	}
	first := tr.offset(key)
	return index(first), index(commandtest.Pick(tr.Rand, tr.offset(key), first+tr.Int64N(200))), unit, unitName
}

func (tr *trial) bitCount(key string) {
	start, end, unit, unitName := tr.span(key)
	want := tr.model[key].count(start, end, unit)
	tr.Expect(fmt.Sprintf("BITCOUNT %s %d %d %s", key, start, end, unitName), commandtest.Integer(want))
}

func (tr *trial) bitPos(key string) {
	value, bit := tr.model[key], tr.IntN(2)
	start, end, unit, unitName := tr.span(key)
	line := fmt.Sprintf("BITPOS %s %d ", key, bit)
	switch tr.IntN(5) {
	case 0:
		tr.Expect(line, commandtest.Integer(value.position(bit, 0, -1, 8, false)))
	case 1:
		tr.Expect(line+fmt.Sprint(start), commandtest.Integer(value.position(bit, start, -1, 8, false)))
	default:
		tr.Expect(line+fmt.Sprintf("%d %d %s", start, end, unitName), commandtest.Integer(value.position(bit, start, end, unit, true)))
	}
}

func (tr *trial) bitop(dest string, keys []string) {
	op := commandtest.Pick(tr.Rand, "AND", "OR", "XOR", "NOT", "DIFF", "DIFF1", "ANDOR", "ONE")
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
		key := commandtest.Pick(tr.Rand, keys...)
		names, sources[i] = names+" "+key, tr.model[key]
	}
	tr.model[dest] = combine(op, sources)
	tr.Expect("BITMAP.COUNT "+op+names, commandtest.Integer(tr.model[dest].count(0, -1, 8)))
	tr.Expect("BITOP "+op+" "+dest+names, commandtest.Integer(len(tr.model[dest])))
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
			overflow = commandtest.Pick(tr.Rand, "WRAP", "SAT", "FAIL")
			line += " OVERFLOW " + overflow
		}
		var words string
		words, replies[i] = tr.fieldOp(key, commandtest.Pick(tr.Rand, verbs...), overflow)
		line += " " + words
	}
	tr.Expect(line, commandtest.Numbered(replies...))
}

// fieldOp applies one random operation to the model.
func (tr *trial) fieldOp(key, verb, overflow string) (words, reply string) {
	f, words := tr.field(key)
	value := tr.model[key]
	old := value.field(f)
	if verb == "GET" {
		return "GET " + words, commandtest.Integer(old.Int64())
	}
	least, greatest, _ := f.limits()
	operand := commandtest.Pick(tr.Rand, 0, least.Int64(), greatest.Int64(), math.MinInt64, tr.Int64()>>tr.IntN(64)) + tr.Int64N(5) - 2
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
		reply = commandtest.Integer(map[string]*big.Int{"SET": old, "INCRBY": stored}[verb].Int64())
	}
	tr.model[key] = value
	return fmt.Sprintf("%s %s %d", verb, words, operand), reply
}

func (tr *trial) field(key string) (f naiveField, words string) {
	f = naiveField{offset: tr.offset(key), width: commandtest.Pick(tr.Rand, 1, 8, 63, 64, 1+tr.Int64N(63))}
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

// Offsets too high for a byte slice are checked against a plain set of them.
func TestFarOffsetsMatchModel(t *testing.T) { commandtest.UnderEachBudget(t, runFarOffsets) }

func runFarOffsets(h *commandtest.Harness) {
	r := rand.New(rand.NewPCG(1, 2))
	offset := func() int64 {
		boundary := commandtest.Pick[int64](r, 100, 1<<31, 1<<32, 1<<48, 1<<62, math.MaxInt64-99)
		return commandtest.Pick(r, boundary-100+r.Int64N(200), r.Int64())
	}
	model := map[string]map[int64]int{"a": {}, "b": {}}
	for step := range h.Steps(6000) {
		key, at, bit := commandtest.Pick(r, "a", "b"), offset(), min(r.IntN(5), 1)
		h.Expect(fmt.Sprintf("SETBIT %s %d %d", key, at, bit), commandtest.Integer(model[key][at]))
		model[key][at] = bit
		if step%5 == 0 {
			changeFar(h, r, key, model[key], offset)
		}
		if step%25 == 0 {
			checkRange(h, key, model[key], offset(), offset())
		}
		if step%200 == 0 {
			op := commandtest.Pick(r, "AND", "OR", "XOR", "DIFF", "DIFF1", "ANDOR", "ONE")
			result := map[int64]int{}
			for _, source := range model {
				for at := range source {
					if keeps(op, model["a"][at], model["a"][at]+model["b"][at], 2) {
						result[at] = 1
					}
				}
			}
			h.Expect("BITMAP.COUNT "+op+" a b", commandtest.Integer(len(result)))
			h.Do("BITOP " + op + " result a b")
			if step%1000 == 0 {
				commandtest.Pick(r, h.Restart, h.Crash)()
			}
			checkRange(h, "result", result, 0, math.MaxInt64)
			checkRange(h, "result", result, offset(), offset())
		}
	}
}

func checkRange(h *commandtest.Harness, key string, bits map[int64]int, from, to int64) {
	h.T.Helper()
	first, last := min(from, to), max(from, to)
	ones, lowest := onesWithin(bits, first, last), int64(-1)
	if len(ones) > 0 {
		lowest = ones[0]
	}
	checkListing(h, key, first, last, ones)
	h.Expect(fmt.Sprintf("GETBIT %s %d", key, first), commandtest.Integer(bits[first]))
	h.Expect(fmt.Sprintf("BITCOUNT %s %d %d BIT", key, first, last), commandtest.Integer(len(ones)))
	h.Expect(fmt.Sprintf("BITPOS %s 1 %d %d BIT", key, first, last), commandtest.Integer(lowest))
}
