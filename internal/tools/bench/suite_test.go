package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/tidwall/redcon"
)

func TestEverySetbitChangesABitThatOnlyItsLaneTouches(t *testing.T) {
	const users, lanes = monthly(100), 3
	bits, owners := map[string]string{}, map[string]int{}
	for user := range int(users) {
		for day, bit := range fmt.Sprintf("%032b", signedDays(user)) {
			bits[fmt.Sprint(monthKey(user), "@", day)] = string(bit)
		}
	}
	for index := range lanes {
		var s script
		if err := users.flipDays(&s, product{}, lane{index, lanes}); err != nil {
			t.Fatal(err)
		}
		for step := range 2 * s.len() {
			i := step % s.len()
			command, err := redcon.Parse(s.encoded(i, i+1))
			if err != nil {
				t.Fatal(err)
			}
			key, value := string(command.Args[1]), string(command.Args[3])
			place := key + "@" + string(command.Args[2])
			if old := bits[place]; old == value || s.wants[i] != ":"+old+"\r\n" {
				t.Fatalf("%q finds %s and expects %q", command.Args, old, s.wants[i])
			}
			if owner, seen := owners[key]; seen && owner != index {
				t.Fatalf("lanes %d and %d share %s", owner, index, key)
			}
			bits[place], owners[key] = value, index
		}
	}
	if len(owners) != int(users) {
		t.Errorf("%d keys written, want %d", len(owners), users)
	}
}

func TestCombinedCount(t *testing.T) {
	for op, want := range map[string]int{"AND": 2, "OR": 5, "XOR": 3} {
		if got := combinedCount(op, []int{1, 5, 9}, []int{0, 5, 9, 12}); got != want {
			t.Errorf("%s = %d, want %d", op, got, want)
		}
	}
}

func TestDatasetIsReadInNumericOrder(t *testing.T) {
	d := dataset{t.TempDir(), "tiny"}
	if d.whyMissing() == "" {
		t.Error("found before it was written")
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for i := 10; i >= 0; i-- {
		w, err := archive.Create(fmt.Sprintf("tiny.csv%d.txt", i))
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(w, "%d,99\n", i)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(d.path(), file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	bitmaps, err := d.read()
	if err != nil || len(bitmaps) != 11 || d.whyMissing() != "" {
		t.Fatalf("read %d bitmaps: %v %s", len(bitmaps), err, d.whyMissing())
	}
	for i, offsets := range bitmaps {
		if !slices.Equal(offsets, []int{i, 99}) {
			t.Errorf("bitmap %d = %v", i, offsets)
		}
	}
}
