// Package phrase writes amounts for people, the same way in every tool and page.
package phrase

import (
	"fmt"
	"strings"
)

// Natural is a number that is not negative.
type Natural interface{ int | int64 | uint64 }

// Count groups the digits of n, as in 1,234,567.
func Count[N Natural](n N) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Count(n/1000), n%1000)
}

// Plural counts a regular noun, as in "1 key" and "2 keys".
func Plural[N Natural](n N, noun string) string {
	if n != 1 && strings.HasSuffix(noun, "sh") {
		noun += "es"
	} else if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Size writes bytes in the largest binary unit that fits.
func Size[N Natural](bytes N) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	amount, units := float64(bytes)/1024, "KMGTPE"
	for amount >= 1023.95 { // which would be rounded to 1024.0
		amount, units = amount/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %ciB", amount, units[0])
}
