package main

import (
	"slices"
	"strings"
	"time"
)

// table renders results as Markdown. Cells with a figure for each product keep the columns' order.
func table(products []product, results []result) string {
	header := []string{"work"}
	for _, p := range products {
		header = append(header, p.name)
	}
	header = append(header, "server CPU per command", "p99 per pipeline", "against best peer", "target", "met")

	var out strings.Builder
	writeLine := func(cells []string) { out.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	writeLine(header)
	writeLine(slices.Repeat([]string{"---"}, len(header)))
	for _, res := range results {
		writeLine(res.cells(products, results))
	}
	return out.String()
}

func (res result) cells(products []product, all []result) []string {
	r := res.row
	cells := []string{r.title()}
	if r.scene.skip != "" {
		return slices.Concat(cells, make([]string, len(products)+3), []string{formatRatio(r.target), "skipped: " + r.scene.skip})
	}
	figures := res.figures(products)
	var cpu, p99 []time.Duration
	for _, p := range products {
		m, measured := res.medians[p.name]
		if !measured {
			cells = append(cells, "")
			continue
		}
		cells = append(cells, r.gauge.unit().format(m.figure))
		cpu, p99 = append(cpu, m.cpu), append(p99, m.p99)
	}
	if i := slices.IndexFunc(all, func(other result) bool { return other.row.work == r.against }); i >= 0 {
		cells[0] += ", against our " + r.against
		figures = append(figures, all[i].medians[products[0].name].figure)
	}
	if r.bound != 0 {
		cells[0] += ", against " + r.gauge.unit().format(r.bound)
		figures = append(figures, r.bound)
	}
	if len(figures) == 1 || r.target == 0 {
		return append(cells, durationsCell(cpu), durationsCell(p99), "", "", "")
	}
	ratio := r.gauge.unit().ratio(figures[0], figures[1:])
	met := "**no**"
	if ratio >= r.target {
		met = "yes"
	}
	return append(cells, durationsCell(cpu), durationsCell(p99), formatRatio(ratio), formatRatio(r.target), met)
}

func durationsCell(durations []time.Duration) string {
	if slices.Max(durations) == 0 {
		return ""
	}
	texts := make([]string, len(durations))
	for i, d := range durations {
		texts[i] = formatDuration(d)
	}
	return strings.Join(texts, " / ")
}
