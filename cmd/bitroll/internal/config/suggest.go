package config

import (
	"fmt"
	"strings"
)

// unknownName is the error for a statement that nobody knows.
func unknownName(s statement) error {
	name := leadingName(strings.TrimLeft(s.name, "-"))
	nearest := nearestName(name)
	if s.isFlag() {
		suggestion := "bitroll --help"
		if d, ours := findDirective(nearest); ours {
			suggestion = d.spell(true)
		} else if nearest != "" {
			suggestion = "--" + nearest
		}
		return fmt.Errorf("unknown option%s; try: %s", quoteName("--"+name), suggestion)
	}
	switch nearest {
	case "":
		return fmt.Errorf("%s: unknown directive%s; start a comment with #, or see bitroll --help", s.place, quoteName(name))
	case name:
		return fmt.Errorf("%s: write %s, then a space, then its value", s.place, name)
	}
	return fmt.Errorf("%s: unknown directive%s; did you mean %s?", s.place, quoteName(name), nearest)
}

// leadingName drops what is stuck to a name, as in "port=1".
func leadingName(word string) string {
	return strings.TrimSuffix(word, strings.TrimLeft(word, "abcdefghijklmnopqrstuvwxyz0123456789-_"))
}

// quoteName returns a space and the quoted name, or nothing if a password may
// have run into it.
func quoteName(name string) string {
	lower := strings.ToLower(name)
	if name == "" || strings.Contains(lower, "pas") || strings.Contains(lower, "requ") || strings.Contains(lower, "auth") {
		return ""
	}
	return fmt.Sprintf(" %.64q", name)
}

// nearestName finds the known name a few edits away, or else one of ours that
// starts like name.
func nearestName(name string) (nearest string) {
	var known []string
	for _, d := range directives() {
		known = append(known, d.name)
		if nearest == "" && name != "" && (strings.HasPrefix(d.name, name) || strings.HasPrefix(name, d.name)) {
			nearest = d.name
		}
	}
	for _, r := range refusals() {
		known = append(known, r.name)
	}
	limit := min(len(name)/2, 3)
	for _, candidate := range append(known, strings.Fields(ignoredNames)...) {
		if len(name) > len(candidate)+limit {
			continue
		}
		if distance := editDistance(name, candidate); distance <= limit {
			nearest, limit = candidate, distance-1
		}
	}
	return nearest
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
