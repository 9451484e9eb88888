package boardcsv

import (
	"strings"
	"testing"
)

func fileOfIDs(separator string, ids ...string) string {
	lines := []string{"user_id" + separator + "date"}
	for _, id := range ids {
		lines = append(lines, `"`+strings.ReplaceAll(id, `"`, `""`)+`"`+separator+"2024-10-25")
	}
	return strings.Join(lines, "\n")
}

func TestFormattedIDs(t *testing.T) {
	for cell, want := range map[string]string{
		"007": "007", "'007": "007", `="007"`: "007", "1,234,567": "1234567", "1\u00a0234.00": "1234", "1234.0": "1234", "-5.0": "-5",
		"1790000000000000123": "1790000000000000123", "'1790000000000000000": "1790000000000000000",
		"12e45678": "12e45678", "10.200.100.100": "10.200.100.100", "1.5": "1.5", "'tis": "'tis", "a%20b": "a%20b",
	} {
		expectRows(t, fileOfIDs(",", cell), testFormat(t), want+" 2024-10-25 false")
	}
	expectRows(t, fileOfIDs(";", "1.234.567"), testFormat(t), "1234567 2024-10-25 false")
}

func TestDamagedIDsAreRefused(t *testing.T) {
	for why, ids := range map[error][]string{
		errRounded: {
			"1.79E+18", "1,79E+18", "1.79e18", "2E+18", "-1.79E+18", "1.23457E+11", "1790000000000000256.0",
			"1790123456789010000", "-1790123456789010000", "1,790,123,456,789,010,000", "1790123456789010",
		},
		errMissing: {"", " ", "NULL", "NA", `\N`, "#N/A", "#####"},
		errNotText: {"zo\xeb"},
		errControl: {"a\nb"},
		errDotted:  {"1.234"},
	} {
		for _, id := range ids {
			expectRefusal(t, fileOfIDs(",", "7", id), testFormat(t), "line 3: id ", why.Error())
		}
	}
}

func TestATrueIDMayEndInZeros(t *testing.T) {
	ids := []string{"1790123456789010000", "1790123456789010"}
	for range 20 {
		ids = append(ids, "1790123456789012345")
	}
	if _, err := readRows(fileOfIDs(",", ids...), testFormat(t)); err != nil {
		t.Error(err)
	}
}

func TestVerbatimIDs(t *testing.T) {
	format := testFormat(t)
	format.Verbatim = true
	for _, id := range []string{"1.79E+18", "NULL", " a ", "'007", "zo\xeb", "1790123456789010000"} {
		expectRows(t, fileOfIDs(",", id), format, id+" 2024-10-25 false")
	}
}
