package lua

import (
	"fmt"
	"hash/maphash"
	"iter"
	"math"
	"math/bits"
	"slices"

	gopher "github.com/yuin/gopher-lua"
)

// A table is a Lua table: an array for the keys from 1 up, and a hash table whose
// chains run through its own nodes.
//
// It hashes and grows by the same rules as Redis's Lua. Scripts see those rules in
// the length of a list with holes, and in the order of pairs and cjson.encode.
type table struct {
	array    []value // Go's nil marks an empty place, here and in nodes
	nodes    []node  // none, or a power of two
	meta     *table
	free     int32  // no node from here up is unused
	mark     uint32 // of the last census that saw it
	readonly bool
}

// A node keeps its key when its value is removed, so that a traversal can go on.
type node struct {
	key, value value
	next       int32 // index of the next in its chain, or endOfChain
}

const endOfChain = -1

func (t *table) String() string          { return fmt.Sprintf("table: %p", t) }
func (t *table) Type() gopher.LValueType { return gopher.LTTable }

func (m *machine) newTable(items, fields int) *table {
	m.allocate(tableBytes)
	t := new(table)
	m.resize(t, items, fields)
	return t
}

// pushTable leaves a new table on the stack, where a census finds it.
func (m *machine) pushTable(items int) *table {
	t := m.newTable(items, 0)
	m.vm.Push(t)
	return t
}

// record returns a table of one field.
func (m *machine) record(key str, v value) *table {
	t := m.newTable(0, 1)
	m.set(t, key, v)
	return t
}

// reset empties the table but keeps its array's memory.
func (t *table) reset() {
	clear(t.array)
	*t = table{array: t.array[:0]}
}

func orNil(v value) value {
	if v == nil {
		return gopher.LNil
	}
	return v
}

func isNil(v value) bool {
	_, ok := v.(*gopher.LNilType)
	return ok
}

func (t *table) get(key value) value {
	if slot := t.find(key); slot != nil {
		return orNil(*slot)
	}
	return gopher.LNil
}

func (t *table) field(name str) value {
	if len(t.nodes) == 0 {
		return gopher.LNil
	}
	return t.get(name)
}

func (t *table) item(i int) value {
	if 0 < i && i <= len(t.array) {
		return orNil(t.array[i-1])
	}
	if len(t.nodes) == 0 {
		return gopher.LNil
	}
	return t.get(number(i))
}

// listIndex returns the key as an integer if an array could hold it, or else 0.
func listIndex(key value) int {
	const maxArray = 1 << 26
	if n, ok := key.(number); ok && 1 <= n && n <= maxArray && number(int(n)) == n {
		return int(n)
	}
	return 0
}

// find returns the place of a key's value, or nil.
func (t *table) find(key value) *value {
	switch i := t.locate(key); {
	case i < 0:
		return nil
	case i < len(t.array):
		return &t.array[i]
	default:
		return &t.nodes[i-len(t.array)].value
	}
}

// locate returns a key's position, counted through the array and then the nodes, or -1.
func (t *table) locate(key value) int {
	if i := listIndex(key); 0 < i && i <= len(t.array) {
		return i - 1
	}
	if len(t.nodes) > 0 {
		for i := t.home(key); i != endOfChain; i = t.nodes[i].next {
			if t.nodes[i].key == key {
				return len(t.array) + int(i)
			}
		}
	}
	return -1
}

// home returns the node at which a key's chain starts.
func (t *table) home(key value) int32 {
	mask := uint32(len(t.nodes) - 1)
	var hash uint32
	switch key := key.(type) {
	case str:
		hash = uint32(len(key))
		for i := len(key) - 1; i >= 0; i-- {
			hash ^= hash<<5 + hash>>2 + uint32(key[i])
		}
	case number:
		if key != 0 {
			word := math.Float64bits(float64(key))
			hash = (uint32(word) + uint32(word>>32)) % (mask | 1)
		}
	case gopher.LBool:
		if key {
			hash = 1
		}
	case *table:
		hash = hashIdentity(key)
	case *gopher.LFunction:
		hash = hashIdentity(key)
	case *coroutine:
		hash = hashIdentity(key)
	}
	return int32(hash & mask)
}

func hashIdentity[T any](p *T) uint32 { return uint32(maphash.Comparable(library.seed, p)) }

// set stores a value without regard to metamethods.
func (m *machine) set(t *table, key, v value) {
	m.checkWritable(t)
	m.store(m.slot(t, key), v)
}

func (m *machine) setItem(t *table, i int, v value) {
	if m.checkWritable(t); 0 < i && i <= len(t.array) {
		m.store(&t.array[i-1], v)
		return
	}
	m.set(t, numberValue(float64(i)), v)
}

// setPair moves a key and its value from the stack into a table.
func (m *machine) setPair(t *table) {
	m.set(t, m.arg(-2), m.arg(-1))
	m.vm.Pop(2)
}

// setLast moves the top of the stack into a list.
func (m *machine) setLast(t *table, i int) {
	m.setItem(t, i, m.arg(-1))
	m.vm.Pop(1)
}

func (m *machine) store(slot *value, v value) {
	if isNil(v) {
		v = nil
	}
	*slot = m.detach(v)
}

func (m *machine) checkWritable(t *table) {
	if t.readonly {
		m.fault("Attempt to modify a readonly table")
	}
}

// slot returns the place of a key's value, which it makes if need be.
func (m *machine) slot(t *table, key value) *value {
	if slot := t.find(key); slot != nil {
		return slot
	}
	if isNil(key) {
		m.fault("table index is nil")
	}
	if n, ok := key.(number); ok && math.IsNaN(float64(n)) {
		m.fault("table index is NaN")
	}
	if slot := t.addNode(m.detach(key)); slot != nil {
		return slot
	}
	m.grow(t, key)
	return m.slot(t, key)
}

// addNode returns the place for a new key's value, or nil if the nodes are used up.
func (t *table) addNode(key value) *value {
	if len(t.nodes) == 0 {
		return nil
	}
	at := t.home(key)
	if occupant := &t.nodes[at]; occupant.value != nil {
		for t.free > 0 && t.nodes[t.free-1].key != nil {
			t.free--
		}
		if t.free == 0 {
			return nil
		}
		t.free--
		spare := &t.nodes[t.free]
		if before := t.home(occupant.key); before == at {
			spare.next, occupant.next, at = occupant.next, t.free, t.free
		} else { // The occupant belongs to another chain, and makes way.
			for t.nodes[before].next != at {
				before = t.nodes[before].next
			}
			t.nodes[before].next = t.free
			*spare, *occupant = *occupant, node{next: endOfChain}
		}
	}
	t.nodes[at].key = key
	return &t.nodes[at].value
}

// grow makes room for a key. The array becomes the largest power of two that would
// be more than half full.
func (m *machine) grow(t *table, key value) {
	var upToPower [bits.UintSize]int // how many keys need an array of 1<<i, and no less
	total := 0
	count := func(index int) {
		if total++; index > 0 {
			upToPower[bits.Len(uint(index-1))]++
		}
	}
	count(listIndex(key))
	for i, v := range t.array {
		if v != nil {
			count(i + 1)
		}
	}
	for _, n := range t.nodes {
		if n.value != nil {
			count(listIndex(n.key))
		}
	}
	m.work(len(t.array) >> 4)

	size, held, fitting := 0, 0, 0
	for power := 0; 1<<power/2 < total; power++ {
		if fitting += upToPower[power]; fitting > 1<<power/2 {
			size, held = 1<<power, fitting
		}
	}
	m.resize(t, size, total-held)
}

func (m *machine) resize(t *table, items, fields int) {
	oldArray, oldNodes := t.array, t.nodes
	if items != len(oldArray) {
		m.allocate(slotBytes * items)
		t.array = make([]value, items)
		copy(t.array, oldArray)
	}
	if fields > 0 {
		fields = 1 << bits.Len(uint(fields-1))
		m.allocate(nodeBytes * fields)
	}
	t.nodes, t.free = make([]node, fields), int32(fields)
	for i := range t.nodes {
		t.nodes[i].next = endOfChain
	}

	for i := items; i < len(oldArray); i++ {
		if oldArray[i] != nil {
			*m.slot(t, numberValue(float64(i+1))) = oldArray[i]
		}
	}
	for _, n := range slices.Backward(oldNodes) {
		if n.value != nil {
			m.work(m.stride)
			*m.slot(t, n.key) = n.value
		}
	}
}

// length returns an index whose item is followed by nil.
func (t *table) length() int {
	present, absent := 0, len(t.array)
	if absent == 0 || t.array[absent-1] != nil {
		for present, absent = absent, absent+1; !isNil(t.item(absent)); absent *= 2 {
			if present = absent; absent > math.MaxInt32/2 {
				return t.firstGap() - 1
			}
		}
	}
	for absent-present > 1 {
		if middle := (present + absent) / 2; isNil(t.item(middle)) {
			absent = middle
		} else {
			present = middle
		}
	}
	return present
}

func (t *table) firstGap() int {
	i := 1
	for !isNil(t.item(i)) {
		i++
	}
	return i
}

// entryFrom returns the first entry at or after a position. Its key is nil if there is none.
func (m *machine) entryFrom(t *table, position int) (key, v value, at int) {
	for at = position; at < len(t.array); at++ {
		if m.work(1); t.array[at] != nil {
			return numberValue(float64(at + 1)), t.array[at], at
		}
	}
	for ; at < len(t.array)+len(t.nodes); at++ {
		m.work(1)
		if n := &t.nodes[at-len(t.array)]; n.value != nil {
			return n.key, n.value, at
		}
	}
	return nil, nil, at
}

// entries yields a table's keys and values in the order of pairs.
func (m *machine) entries(t *table) iter.Seq2[value, value] {
	return func(yield func(key, v value) bool) {
		key, v, at := m.entryFrom(t, 0)
		for key != nil && yield(key, v) {
			key, v, at = m.entryFrom(t, at+1)
		}
	}
}
