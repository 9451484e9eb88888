package boardcsv

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

var errNoColumns = errors.New("no column is known")

// Columns names the columns of the user, the date and perhaps the make-up flag.
// If it is empty, they have their usual names.
type Columns []string

// String implements [flag.Value].
func (c *Columns) String() string { return strings.Join(*c, ",") }

// Set implements [flag.Value].
func (c *Columns) Set(list string) error {
	names := strings.Split(list, ",")
	distinct := make(map[string]bool)
	for _, name := range names {
		distinct[normalize(name)] = true
	}
	if len(names) < 2 || len(names) > 3 || len(distinct) < len(names) || distinct[""] {
		return errors.New("it takes the columns of the user, the date and perhaps the make-up flag, such as uid,signed_at,is_late")
	}
	*c = names
	return nil
}

// layout is the positions of the columns. That of a missing flag is -1.
type layout struct {
	user, date, madeUp int
	width              int
}

func (l layout) last() int { return max(l.user, l.date, l.madeUp) }

// spellings returns the names of each column, the preferred one first.
func (c Columns) spellings() [3][]string {
	// The flag has the most names, because missing it would turn make-ups into signed days.
	all := [3][]string{{"user_id"}, {"date"}, {"is_backup", "backup", "is_makeup", "makeup", "is_made_up", "made_up"}}
	for i, name := range c {
		all[i] = []string{name}
	}
	return all
}

func (c Columns) locate(header []string) (layout, error) {
	normalized := make([]string, len(header))
	for i, name := range header {
		normalized[i] = normalize(name)
	}
	at, spellings := [3]int{-1, -1, -1}, c.spellings()
	for column, names := range spellings {
		for _, name := range names {
			if at[column] = slices.Index(normalized, normalize(name)); at[column] >= 0 {
				break
			}
		}
	}
	if at[0] < 0 && at[1] < 0 {
		return layout{}, errNoColumns
	}
	for column, i := range at {
		if name := spellings[column][0]; i < 0 && column < max(2, len(c)) {
			return layout{}, fmt.Errorf("the header has no column %s; %s", quote(name), columnsHint)
		} else if i >= 0 && slices.Contains(normalized[i+1:], normalized[i]) {
			return layout{}, fmt.Errorf("the header has two columns %s; rename one", quote(header[i]))
		}
	}
	return layout{user: at[0], date: at[1], madeUp: at[2], width: len(header)}, nil
}

const columnsHint = "name the columns that it has, as in --columns uid,signed_at,is_late"

func (c Columns) noHeader() error {
	names := c.spellings()
	return fmt.Errorf("found no header with the columns %s and %s; save the table as CSV in UTF-8 with such a line, or %s",
		quote(names[0][0]), quote(names[1][0]), columnsHint)
}

// normalize makes "User ID", userId and user_id the same.
func normalize(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
