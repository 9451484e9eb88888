package boardcsv

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func written(t *testing.T, verbatim bool, user, signed, madeUp string) string {
	t.Helper()
	var file strings.Builder
	w := NewWriter(&file, verbatim)
	if err := w.Write(user, signed, madeUp); err != nil {
		t.Fatal(err)
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestRowsAreWrittenByDate(t *testing.T) {
	want := "\uFEFF" + header + "7,2024-10-01,1\n7,2024-10-02,0\n7,2024-10-03,1\n7,2024-10-04,0\n"
	if got := written(t, false, "7", "2024-10-02 2024-10-04", "2024-10-01 2024-10-03"); got != want {
		t.Errorf("got %q", got)
	}
	if got := written(t, true, `="a"`, "2024-10-02", ""); got != header+`"=""a""",2024-10-02,0`+"\n" {
		t.Errorf("verbatim: got %q", got)
	}
}

func TestCellsThatASpreadsheetLeavesAlone(t *testing.T) {
	const uuid = "550e8400-e29b-41d4-a716-446655440000"
	for name, want := range map[string]string{
		"0": "0", "12345678901": "12345678901", "zoë": "zoë", "ann@example.com": "ann@example.com", uuid: uuid,
		"123456789012": "'123456789012", "007": "'007", "1e5": "'1e5", "1-2": "'1-2", "TRUE": "'TRUE", "Mar-1": "'Mar-1",
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@a": "'@a", "＝1": "'＝1", "  =1": "'  =1", "\t=1": "'%09=1",
		"a;=1": "'a%3B=1", "a\n=1": "'a%0A=1", `a",=1`: "'a%22%2C=1", "5%": "'5%25", "'a": "''a", "\xff": "'%FF",
	} {
		if got := escape(name); got != want {
			t.Errorf("escape(%q) = %q; want %q", name, got, want)
		}
	}
}

func TestEveryNameSurvivesARoundTrip(t *testing.T) {
	parts := strings.Split("0~1~000~179012345678901~.~,~;~|~E+~e~a~abcdef-~-~=~'~\"~%~%41~ ~\t~\r~\n~\x00~\xff~\uFFFD~\uFEFF~\u00a0~é~#~NULL~true~jan~user_id", "~")
	r, format := rand.New(rand.NewPCG(8, 0)), testFormat(t)
	for range 5000 {
		chosen := make([]string, 1+r.IntN(4))
		for i := range chosen {
			chosen[i] = parts[r.IntN(len(parts))]
		}
		name := strings.Join(chosen, "")
		expectRows(t, written(t, false, name, "2024-10-25", ""), format, name+" 2024-10-25 false")
	}
}
