// Package prefetch asks the processor to load memory that will soon be needed.
package prefetch

import "unsafe"

// Line starts to load the cache line at p and returns at once. It has no
// effect other than on speed.
func Line[T any](p *T) { line(unsafe.Pointer(p)) }

// All is Line for the whole of a slice.
func All[E any](s []E) {
	start, size := unsafe.Pointer(unsafe.SliceData(s)), uintptr(len(s))*unsafe.Sizeof(s[0])
	for offset := uintptr(0); offset < size; offset += lineSize {
		line(unsafe.Add(start, offset))
	}
}

// ForWriting is Line for memory that other cores write too. It takes the line from them.
func ForWriting[T any](p *T) { lineForWriting(unsafe.Pointer(p)) }
