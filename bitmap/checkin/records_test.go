package checkin

import "testing"

func TestRecordsEndAPageOfLongHistories(t *testing.T) {
	var days []Day
	for day := MinDay; day <= MaxDay; day++ {
		days = append(days, day)
	}
	b := NewBoard(1)
	for _, user := range []string{"1", "2", "3"} {
		change, err := SignDays([]byte(user), days)
		if err != nil {
			t.Fatal(err)
		}
		b.Apply(change)
	}
	if records, next := b.Records(0, 100); len(records) != 2 || next != 2 || len(records[1].Signed) != len(days) {
		t.Errorf("got %d records and cursor %d, want 2 whole ones and 2", len(records), next)
	}
}
