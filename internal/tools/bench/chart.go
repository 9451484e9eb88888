package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// chart draws, as SVG, how each row that has a peer compares with the best one.
// Bars grow from 1× on a logarithmic scale, and a tick marks the target.
func chart(products []product, results []result) string {
	const width, left, step, top = 1000, 560, 20, 30
	x := func(ratio float64) float64 { return left + 100*math.Log10(min(max(ratio, 0.3), 1000)/0.3) }
	results = slices.DeleteFunc(slices.Clone(results), func(res result) bool { return len(res.medians) < 2 || res.row.target == 0 })
	height := top + step*len(results) + 10

	var out strings.Builder
	draw := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">`, width, height)
	draw(`<rect width="100%%" height="100%%" fill="white"/>`)
	draw(`<text x="%d" y="18" text-anchor="end" font-weight="bold">Bitroll against the best peer; | marks the target, orange misses it</text>`, left-10)
	for _, ratio := range []float64{1, 2, 10, 100, 1000} {
		draw(`<path d="M%.0f %dV%d" stroke="#ccc"/><text x="%.0f" y="18" text-anchor="middle">%g×</text>`, x(ratio), top-6, height, x(ratio), ratio)
	}
	for i, res := range results {
		figures := res.figures(products)
		ratio, y, colour := res.row.gauge.unit().ratio(figures[0], figures[1:]), top+i*step, "#2a7f62"
		if ratio < res.row.target {
			colour = "#d9822b"
		}
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-10, y+11, html.EscapeString(res.row.title()))
		draw(`<rect x="%.0f" y="%d" width="%.0f" height="14" fill="%s"/>`, min(x(1), x(ratio)), y, max(1, math.Abs(x(ratio)-x(1))), colour)
		draw(`<path d="M%.0f %dv16" stroke="black"/>`, x(res.row.target), y-1)
		draw(`<text x="%.0f" y="%d">%s</text>`, max(x(1), x(ratio), x(res.row.target))+5, y+11, formatRatio(ratio))
	}
	draw(`</svg>`)
	return out.String()
}

// figures returns the figures of the products that ran the row, Bitroll's first.
func (res result) figures(products []product) (figures []float64) {
	for _, p := range products {
		if m, measured := res.medians[p.name]; measured {
			figures = append(figures, m.figure)
		}
	}
	return figures
}
