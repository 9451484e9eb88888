package introspect_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands"
	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
)

func TestCommandInfoPlacesKeys(t *testing.T) {
	h := commandtest.New(t)
	h.Replies.SetProtocol(3)
	// The numbers and the nesting are Redis's.
	for label, parts := range map[string][]string{
		"GET":             {"*1 *10 $get :2 ~2 +readonly +fast :1 :1 :1 ~3 +@read +@string +@fast ~0 ~1 %3 $flags ~2 +RO +access $begin_search %2 $type $index $spec %1 $index :1 $find_keys %2 $type $range $spec %3 $lastkey :0 $keystep :1 $limit :0 ~0"},
		"bitop":           {"+write :2 :-1 :1", "$index :2", "$index :3 $find_keys %2 $type $range $spec %3 $lastkey :-1"},
		"mset":            {"+write :1 :-1 :2", "$lastkey :-1 $keystep :2"},
		"copy":            {"+write :1 :2 :1"},
		"move":            {"~2 +write +fast :1 :1 :1"},
		"sintercard":      {"+readonly +movablekeys :0 :0 :0", "$index :1 $find_keys %2 $type $keynum $spec %3 $keynumidx :0 $firstkey :1 $keystep :1"},
		"object|ENCODING": {"$object|encoding :3", ":2 :2 :1"},
		"config":          {"$config :-2 ~0 :0 :0 :0", "*3 *10 $config|get :-3 ~1 +admin"},
		"nosuch get|x":    {"*2 _ _"},
	} {
		got := h.Flat("COMMAND INFO " + label)
		for _, part := range parts {
			if !strings.Contains(got, part) {
				t.Errorf("%s: %q lacks %q", label, got, part)
			}
		}
	}
}

func TestCommandDocsDescribesArguments(t *testing.T) {
	h := commandtest.New(t)
	h.Replies.SetProtocol(3)
	for label, part := range map[string]string{
		"bitop":        "$type $key $key_spec_index :0 $display_text $destkey %5 $name $key $type $key $key_spec_index :1 $display_text $key $flags ~1 +multiple",
		"mset":         "$type $block $flags ~1 +multiple $arguments *2 %4 $name $key $type $key $key_spec_index :0 $display_text $key %3 $name $value $type $string",
		"checkin.sign": "$name $zone $type $string $display_text $zone $token $TZ $flags ~1 +optional",
		"slowlog":      "$subcommands %4 $slowlog|get %3 $summary",
		"nosuch":       "%0",
	} {
		if got := h.Flat("COMMAND DOCS " + label); !strings.Contains(got, part) {
			t.Errorf("%s: %q lacks %q", label, got, part)
		}
	}
}

func TestCommandCoversTheTable(t *testing.T) {
	h, n := commandtest.New(t), len(commands.All())
	h.Expect("COMMAND COUNT", commandtest.Integer(n))
	for line, items := range map[string]int{"COMMAND": n, "COMMAND INFO": n, "COMMAND DOCS": 2 * n} {
		if reply := h.Do(line); !strings.Contains(reply, fmt.Sprintf("\n%d) ", items)) || strings.Contains(reply, fmt.Sprintf("\n%d) ", items+1)) {
			t.Errorf("%s does not have %d items", line, items)
		}
	}
}

func TestCommandListAndGetKeys(t *testing.T) {
	h := commandtest.New(t)
	for line, want := range map[string]string{
		"LIST FILTERBY PATTERN CONFIG*":  "*4 $config $config|get $config|set $config|help",
		"LIST FILTERBY ACLCAT Bitmap":    "*16 $bitcount $bitfield $bitfield_ro $bitmap.add $bitmap.count $bitmap.export $bitmap.fill $bitmap.import $bitmap.info $bitmap.mget $bitmap.range $bitmap.rem $bitop $bitpos $getbit $setbit",
		"LIST FILTERBY MODULE x":         "*0",
		"LIST FILTERBY x y":              "-ERR syntax error",
		"LIST x":                         "-ERR syntax error",
		"GETKEYS MOVE a 1":               "*1 $a",
		"GETKEYS MSET a b c":             "*2 $a $c",
		"GETKEYS COPY a b DB 99":         "*2 $a $b",
		"GETKEYS OBJECT ENCODING a":      "*1 $a",
		"GETKEYS SINTERCARD 1 a LIMIT 1": "*1 $a",
		"GETKEYS SINTERCARD 5 a":         "-ERR Invalid arguments specified for command",
		"GETKEYS OBJECT nosuch a":        "-ERR Invalid command specified",
		"GETKEYS PING a":                 "-ERR The command has no key arguments",
		"GETKEYS GET":                    "-ERR Invalid number of arguments specified for command",
	} {
		if got := h.Flat("COMMAND " + line); got != want {
			t.Errorf("COMMAND %s: got %q, want %q", line, got, want)
		}
	}
}
