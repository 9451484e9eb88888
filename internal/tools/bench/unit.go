package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
)

// A unit says how a gauge's figures are printed and compared.
type unit struct {
	format func(float64) string
	// ratio is how many times better ours is than the best of theirs.
	ratio func(ours float64, theirs []float64) float64
}

func higherWins(ours float64, theirs []float64) float64 { return ours / slices.Max(theirs) }

func lowerWins(ours float64, theirs []float64) float64 { return slices.Min(theirs) / ours }

func formatRate(perSecond float64) string {
	return scaled(perSecond, 1000, "/s", "k/s", "M/s")
}

func formatBytes(n float64) string {
	return scaled(n, 1024, " B", " KiB", " MiB", " GiB")
}

func formatNanoseconds(n float64) string { return formatDuration(time.Duration(n)) }

func formatDuration(d time.Duration) string {
	return scaled(float64(d), 1000, " ns", " µs", " ms", " s")
}

// formatRatio rounds down, so that a missed target never looks met.
func formatRatio(ratio float64) string {
	scale := math.Pow10(decimals(ratio))
	return strconv.FormatFloat(math.Floor(ratio*scale+1e-9)/scale, 'f', -1, 64) + "×"
}

func scaled(value, step float64, suffixes ...string) string {
	for len(suffixes) > 1 && value >= step {
		value, suffixes = value/step, suffixes[1:]
	}
	return fmt.Sprintf("%.*f%s", decimals(value), value, suffixes[0])
}

// decimals gives a value three significant digits.
func decimals(value float64) int {
	switch {
	case value < 10:
		return 2
	case value < 100:
		return 1
	}
	return 0
}
