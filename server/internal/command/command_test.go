package command

import (
	"strings"
	"testing"

	"github.com/bitroll/bitroll/storage"
)

func TestFlagsMatchKeys(t *testing.T) {
	for _, cmd := range allCommands() {
		if cmd.name == "WATCH" { // it claims its keys itself
			continue
		}
		var want flags
		for _, keys := range cmd.keys {
			if keys.access == storage.Write {
				want = write
				break
			}
			want = readOnly
		}
		if got := cmd.flags & (write | readOnly); want != 0 && got != want && cmd.flags&immediate == 0 { // WATCH claims its keys itself.
			t.Errorf("%s has flags %b, but its keys call for %b", cmd.name, got, want)
		}
	}
}

func TestFindIgnoresOnlyLetterCase(t *testing.T) {
	commands := allCommands()
	table := newTable(commands)
	for i, cmd := range commands {
		lower := strings.ToLower(cmd.name)
		for _, name := range []string{cmd.name, lower, cmd.name[:1] + lower[1:]} {
			if table.find([]byte(name)) != &commands[i] {
				t.Errorf("%q does not find its declaration", name)
			}
		}
	}
	for _, name := range []string{"", "S", "SETBI", "SETBITS", "SETBIT\x00", "SXTBIT", "ſet", "bitfield\x7fro"} {
		if cmd := table.find([]byte(name)); cmd != nil {
			t.Errorf("%q finds %s", name, cmd.name)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	table := newTable(allCommands())
	name := []byte("setbit")
	for b.Loop() {
		table.find(name)
	}
}
