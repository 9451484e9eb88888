package bitmap_test

import (
	"fmt"
	"log"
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

func ExampleBitmap_Export() {
	var online bitmap.Bitmap
	online.Fill(1000, 1999, true)
	online.SetBit(1<<40, true)

	saved, err := online.Export(bitmap.Portable64, 1<<20)
	if err != nil {
		log.Fatal(err)
	}
	loaded, err := bitmap.Import(saved, bitmap.Portable64)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Count(), "bits in", len(saved), "bytes")
	// Output: 1001 bits in 49 bytes
}

func ExampleFromBytes() {
	b := bitmap.FromBytes([]byte{0b0101_0000, 0b0000_0001}) // as GET returns it from Redis
	fmt.Println(slices.Collect(b.Ones(0, bitmap.MaxOffset)))
	// Output: [1 3 15]
}
