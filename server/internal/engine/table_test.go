package engine_test

import (
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands"
	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/storage"
)

func TestFlagsMatchKeys(t *testing.T) {
	for _, cmd := range commands.All() {
		if cmd.Name == "WATCH" { // it claims its keys itself
			continue
		}
		var want engine.Flags
		for _, keys := range cmd.Keys {
			if keys.Access == storage.Write {
				want = engine.Write
				break
			}
			want = engine.ReadOnly
		}
		if cmd.Name == "PFCOUNT" && cmd.Flags&engine.Alters != 0 { // It is tracked as a read, but remembers its count.
			want = engine.ReadOnly
		}
		if got := cmd.Flags & (engine.Write | engine.ReadOnly); want != 0 && got != want && cmd.Flags&engine.Immediate == 0 { // WATCH claims its keys itself.
			t.Errorf("%s has flags %b, but its keys call for %b", cmd.Name, got, want)
		}
	}
}

func TestFindIgnoresOnlyLetterCase(t *testing.T) {
	declared := commands.All()
	table := engine.NewTable(declared)
	for i, cmd := range declared {
		lower := strings.ToLower(cmd.Name)
		for _, name := range []string{cmd.Name, lower, cmd.Name[:1] + lower[1:]} {
			if table.Find([]byte(name)) != &declared[i] {
				t.Errorf("%q does not find its declaration", name)
			}
		}
	}
	for _, name := range []string{"", "S", "SETBI", "SETBITS", "SETBIT\x00", "SXTBIT", "ſet", "bitfield\x7fro"} {
		if cmd := table.Find([]byte(name)); cmd != nil {
			t.Errorf("%q finds %s", name, cmd.Name)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	table := engine.NewTable(commands.All())
	name := []byte("setbit")
	for b.Loop() {
		table.Find(name)
	}
}
