package lua

import gopher "github.com/yuin/gopher-lua"

func tableFunctions() functions {
	return functions{
		"concat":   tableConcat,
		"foreach":  tableForeach,
		"foreachi": tableForeachi,
		"getn":     func(m *machine) int { return m.integers(m.tableArg(1).length()) },
		"insert":   tableInsert,
		"maxn":     tableMaxn,
		"remove":   tableRemove,
		"setn":     func(m *machine) int { m.tableArg(1); m.fail("'setn' is obsolete"); return 0 },
		"sort":     tableSort,
	}
}

func tableConcat(m *machine) int {
	separator, t := m.stringArgOr(2, ""), m.tableArg(1)
	first, last := m.intArgOr(3, 1), m.intArgOr(4, t.length())
	start := len(m.scratch)
	for i := first; i <= last; i++ {
		m.work(1)
		item, ok := toString(t.item(i))
		if !ok {
			m.fail("invalid value (%s) at index %d in table for 'concat'", t.item(i).Type(), i)
		}
		if m.write(item); i < last {
			m.write(separator)
		}
	}
	return m.results(m.finish(start))
}

func tableForeach(m *machine) int {
	t, visit := m.tableArg(1), m.functionArg(2)
	for key, v := range m.entries(t) {
		if result := m.apply(visit, key, v); !isNil(result) {
			return m.results(result)
		}
	}
	return 0
}

func tableForeachi(m *machine) int {
	t, visit := m.tableArg(1), m.functionArg(2)
	for i := range t.length() {
		if result := m.apply(visit, number(i+1), t.item(i+1)); !isNil(result) {
			return m.results(result)
		}
	}
	return 0
}

func tableMaxn(m *machine) int {
	var largest number
	for key := range m.entries(m.tableArg(1)) {
		if n, ok := key.(number); ok {
			largest = max(largest, n)
		}
	}
	return m.results(largest)
}

func tableInsert(m *machine) int {
	t := m.tableArg(1)
	end := t.length() + 1
	position := end
	switch m.argCount() {
	case 2:
	case 3:
		position = m.intArg(2)
	default:
		m.fail("wrong number of arguments to 'insert'")
	}
	for i := end; i > position; i-- {
		m.work(1)
		m.setItem(t, i, t.item(i-1))
	}
	m.setItem(t, position, m.arg(-1))
	return 0
}

func tableRemove(m *machine) int {
	t := m.tableArg(1)
	last := t.length()
	position := m.intArgOr(2, last)
	if position < 1 || position > last {
		return 0
	}
	removed := t.item(position)
	for i := position; i < last; i++ {
		m.work(1)
		m.setItem(t, i, t.item(i+1))
	}
	m.setItem(t, last, gopher.LNil)
	return m.results(removed)
}

func tableSort(m *machine) int {
	s := sorter{m: m, t: m.tableArg(1)}
	if !isNil(m.arg(2)) {
		s.order = m.functionArg(2)
	}
	s.sort(1, s.t.length())
	return 0
}

// A sorter is a quicksort that picks its pivots as Lua's does, so that items which
// compare equal end in the same order as in Redis.
type sorter struct {
	m     *machine
	t     *table
	order *gopher.LFunction // or nil for "<"
}

func (s sorter) less(a, b value) bool {
	if s.order != nil {
		return gopher.LVAsBool(s.m.apply(s.order, a, b))
	}
	s.m.work(s.m.stride)
	return s.m.less(a, b)
}

func (s sorter) swap(i, j int) {
	a, b := s.t.item(i), s.t.item(j)
	s.m.setItem(s.t, i, b)
	s.m.setItem(s.t, j, a)
}

// arrange swaps two items if the later is less, and reports whether it did.
func (s sorter) arrange(i, j int) bool {
	reversed := s.less(s.t.item(j), s.t.item(i))
	if reversed {
		s.swap(i, j)
	}
	return reversed
}

func (s sorter) sort(low, high int) {
	for low < high {
		if s.arrange(low, high); high-low == 1 {
			return
		}
		middle := (low + high) / 2
		if !s.arrange(low, middle) {
			s.arrange(middle, high)
		}
		if high-low == 2 {
			return
		}
		// Recursion into the smaller part keeps the stack shallow.
		if split := s.partition(low, middle, high); split-low < high-split {
			s.sort(low, split-1)
			low = split + 1
		} else {
			s.sort(split+1, high)
			high = split - 1
		}
	}
}

// partition returns where the middle item belongs, with none greater before it.
func (s sorter) partition(low, middle, high int) int {
	pivot := s.t.item(middle)
	s.swap(middle, high-1)
	for i, j := low+1, high-2; ; i, j = i+1, j-1 {
		for ; s.less(s.t.item(i), pivot); i++ {
			s.checkOrder(i <= high)
		}
		for ; s.less(pivot, s.t.item(j)); j-- {
			s.checkOrder(j >= low)
		}
		if j < i {
			s.swap(high-1, i)
			return i
		}
		s.swap(i, j)
	}
}

func (s sorter) checkOrder(ok bool) {
	if !ok {
		s.m.fail("invalid order function for sorting")
	}
}
