package prefetch

import (
	"reflect"
	"unsafe"
)

const lineSize = 64

// Set is the cache lines that some recurring work touches. What that work reaches
// through chains of pointers can then be loaded all at once. A Set keeps the
// memory alive, and ignores what is added once it is full.
type Set struct {
	count int
	lines [63]unsafe.Pointer
}

// Add adds all that each pointer points to, and the start of each slice.
func (s *Set) Add(targets ...any) {
	for _, target := range targets {
		v := reflect.ValueOf(target)
		if v.Kind() == reflect.Pointer && !v.IsNil() || v.Kind() == reflect.Slice && v.Cap() > 0 {
			s.add(v.UnsafePointer(), v.Type().Elem().Size())
		}
	}
}

func (s *Set) add(start unsafe.Pointer, size uintptr) {
	for at := uintptr(0); at < size && s.count < len(s.lines); at += lineSize - (uintptr(start)+at)%lineSize {
		s.lines[s.count] = unsafe.Add(start, at)
		s.count++
	}
}

// Approach starts to load the set itself, ahead of [Set.Load].
func (s *Set) Approach() {
	for at := uintptr(0); at < unsafe.Sizeof(*s); at += lineSize {
		line(unsafe.Add(unsafe.Pointer(s), at))
	}
}

// Load starts to load the set's lines.
func (s *Set) Load() {
	for _, p := range s.lines[:s.count] {
		line(p)
	}
}
