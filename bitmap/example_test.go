package bitmap_test

import (
	"fmt"
	"slices"

	"github.com/bitroll/bitroll/bitmap"
)

func Example() {
	var b bitmap.Bitmap
	for _, offset := range []uint64{1, 3, 4, 6} {
		b.SetBit(offset, true)
	}
	fmt.Printf("%s\n", b.AppendRange(nil, 0, b.Len()))

	b.SetBit(888888888, true)
	fmt.Println(b.Count(), b.Len(), b.Footprint() < 1000)
	// Output:
	// Z
	// 5 111111112 true
}

func ExampleCombine() {
	var monday, tuesday bitmap.Bitmap
	monday.SetBit(7, true)
	monday.SetBit(1790123456789012480, true)
	tuesday.SetBit(7, true)

	lapsed := bitmap.Combine(bitmap.Diff, &monday, &tuesday)
	fmt.Println(slices.Collect(lapsed.Ones(0, bitmap.MaxOffset)))
	// Output: [1790123456789012480]
}

func ExampleFieldType_Add() {
	u8 := bitmap.FieldType{Width: 8}
	fmt.Println(u8.Add(250, 10, bitmap.Wrap))
	fmt.Println(u8.Add(250, 10, bitmap.Saturate))
	fmt.Println(u8.Add(250, 10, bitmap.Fail))
	// Output:
	// 4 true
	// 255 true
	// 0 false
}
