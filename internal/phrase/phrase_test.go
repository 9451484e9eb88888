package phrase

import (
	"math"
	"testing"
)

func TestPhrases(t *testing.T) {
	for _, c := range [][2]string{
		{Count(999), "999"},
		{Count(1_000_050), "1,000,050"},
		{Count(uint64(math.MaxUint64)), "18,446,744,073,709,551,615"},
		{Plural(0, "key"), "0 keys"},
		{Plural(1, "key"), "1 key"},
		{Size(1023), "1023 B"},
		{Size(1<<20 - 1), "1.0 MiB"},
		{Size(int64(1 << 60)), "1.0 EiB"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
