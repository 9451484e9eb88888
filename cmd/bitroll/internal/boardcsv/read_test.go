package boardcsv

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const header = "user_id,date,is_backup\n"

// testFormat is that of a board eight hours east of UTC, on the last day of 2024.
func testFormat(t *testing.T) (format Format) {
	t.Helper()
	if err := format.Dates.SetBoard("2024-12-31", time.FixedZone("", 8*3600), 0); err != nil {
		t.Fatal(err)
	}
	return format
}

func readRows(file string, format Format) (rows []string, err error) {
	_, err = Read(strings.NewReader(file), format, func(row Row) error {
		rows = append(rows, fmt.Sprintf("%s %s %t", row.User, row.Day, row.MadeUp))
		return nil
	})
	return rows, err
}

func expectRows(t *testing.T, file string, format Format, want ...string) {
	t.Helper()
	if got, err := readRows(file, format); err != nil || !slices.Equal(got, want) {
		t.Errorf("%.200q gives %q, %v; want %q", file, got, err, want)
	}
}

func expectRefusal(t *testing.T, file string, format Format, wants ...string) {
	t.Helper()
	rows, err := readRows(file, format)
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q gives %.200q, %v; want an error with %q", file, rows, err, want)
		}
	}
}

func TestOneTableAsProgramsSaveIt(t *testing.T) {
	const clean = header + "7,2024-10-25,0\nzoë,2024-10-26,1\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"clean":        clean,
		"no last end":  strings.TrimSpace(clean),
		"Windows":      "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n") + "\x1a",
		"old Mac":      strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":       utf16,
		"declared":     "sep=~\n" + strings.ReplaceAll(clean, ",", "~"),
		"German Excel": "User ID;Date;Is Backup\n7;25.10.2024;FALSCH\n;;\nzoë;26.10.2024;WAHR\n",
		"title":        "Check-ins by date,,\n\"Exported, at last\"\n\n" + clean + "\n,,\n",
		"typed":        "userId, DATE , Make-up\n 7 , 25 Oct 2024\nzoë, \"October 26, 2024\", Yes\n",
		"more columns": "id,is_backup,note,date,user_id\n1,f,\"a,\n\"\"b\"\"\",2024-10-25 23:59:59,7\n2,t,\xe9,2024-10-25 16:00:00+00,zoë\n",
		"data frame":   ",user_id,date,is_backup\n0,7.0,2024-10-25,\n1,zoë,2024-10-26,1.0\n",
		"R":            "\"\",\"user_id\",\"date\",\"is_backup\"\n\"1\",7,2024-10-25,NA\n\"2\",\"zoë\",2024-10-26,1e+00\n",
		"mysql":        "user_id\tdate\tis_backup\tnote\n7\t2024-10-25\tNULL\t5\" disk\nzoë\t2024-10-26\t1\t\n",
		"psql":         " user_id | date | is_backup\n---------+---+---\n 7 | 2024-10-25 | f\n zoë | 2024-10-26 | t\n(2 rows)\n\n",
		"two joined":   header + "7,2024-10-25,0\n\uFEFFdate,user_id,is_backup\n2024-10-26,zoë,1\n",
	} {
		t.Run(name, func(t *testing.T) { expectRows(t, file, testFormat(t), "7 2024-10-25 false", "zoë 2024-10-26 true") })
	}
}

func TestRefusalsNameTheLineAndTheCause(t *testing.T) {
	for file, want := range map[string]string{
		"":                    `found no header with the columns "user_id" and "date"`,
		"7,2024-10-25\n":      "found no header",
		"title\nuid,date\n":   `line 2: the header has no column "user_id"`,
		"user_id,date,Date\n": `line 1: the header has two columns "date"`,
		"title\n\n" + header + "\n7,2024-02-30\n":            `line 5: "2024-02-30" is no date`,
		header + "\"a\",2024-10-25,\"\n\"\n7,\n":             "line 4: it has no date",
		header + "7,05/10/2024\n":                            `line 2: "05/10/2024" is ambiguous; give --date-order`,
		header + "7,2025-01-01\n":                            "check its time zone",
		header + "7,2025-01-02\n":                            `line 2: "2025-01-02" is in the future`,
		header + "7,2024-10-25,2\n":                          `line 2: "2" does not say whether the day is made up`,
		header + "7,2024-10-25,0,1\n":                        "line 2: it has 4 cells and the header has 3",
		header + "\"7,2024-10-25\n8,2024-10-25\n":            "line 2: it has a stray or unclosed quote",
		header + ",2024-10-25\n":                             `line 2: id "" is empty`,
		header + strings.Repeat("x", 9999) + ",2024-10-25\n": "line 2: a user must be",
	} {
		expectRefusal(t, file, testFormat(t), want)
	}
}

func TestOnlyTheFirstBadRowsAreNamed(t *testing.T) {
	expectRefusal(t, header+strings.Repeat("7,never\n", 25), testFormat(t), "line 2: ", "line 11: ", "and 15 more bad rows")
}

func TestAnEndlessRowIsRefused(t *testing.T) {
	expectRefusal(t, header+"7,2024-10-25\n\""+strings.Repeat("x", 2*maxRowBytes), testFormat(t), "after line 2: a row is longer")
}

func TestAFailedReadIsNoEndOfFile(t *testing.T) {
	broken := errors.New("broken")
	for _, rows := range []int{1, prefixBytes} {
		file := io.MultiReader(strings.NewReader(header+strings.Repeat("7,2024-10-25\n", rows)), iotest.ErrReader(broken))
		if _, err := Read(file, testFormat(t), func(Row) error { return nil }); !errors.Is(err, broken) {
			t.Errorf("after %d rows: %v", rows, err)
		}
	}
}

func TestOptionsSettleWhatAFileLeavesOpen(t *testing.T) {
	format := testFormat(t)
	if err := errors.Join(format.Dates.SetOrder("DMY"), format.Dates.SetZone("UTC"), format.Columns.Set("uid,signed at,late")); err != nil {
		t.Fatal(err)
	}
	expectRows(t, "user_id,uid,signed_at,late\n1,7,05/10/2024 16:00,1\n", format, "7 2024-10-06 true")
	expectRefusal(t, "uid,signed_at,is_backup\n", format, `no column "late"`)
}

func TestInstantsFollowTheBoardsDay(t *testing.T) {
	const file = header + "7,2024-10-25T03:59:00Z\n7,2024-10-25T04:00:00Z\n7,2024-10-25 00:00:00\n"
	var format Format
	if err := format.Dates.SetBoard("2024-12-31", time.UTC, 4*time.Hour); err != nil {
		t.Fatal(err)
	}
	expectRows(t, file, format, "7 2024-10-24 false", "7 2024-10-25 false", "7 2024-10-25 false")
	if err := format.Dates.SetBoard("2024-12-31", nil, 0); err != nil {
		t.Fatal(err)
	}
	expectRefusal(t, file, format, "line 3: the day of", "depends on the server's time zone")
}
