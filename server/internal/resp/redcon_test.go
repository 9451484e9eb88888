package resp

import (
	"fmt"
	"testing"

	"github.com/tidwall/redcon"
)

// unguarded shows what redcon alone makes of a request.
func unguarded(input string) (result string) {
	defer func() {
		if recover() != nil {
			result = "panic"
		}
	}()
	complete, args, _, _, err := redcon.ReadNextCommand([]byte(input), nil)
	switch {
	case err != nil:
		return "error"
	case !complete:
		return "waits"
	}
	return fmt.Sprintf("%q", args)
}

// Each row is a reason for the guard or for our inline parser. If redcon's
// column changes, that reason may be gone.
func TestRedconFaults(t *testing.T) {
	for _, c := range []struct{ input, redcon, want string }{
		{"*1\r\n$9223372036854775807\r\n", "panic", "invalid bulk length"},
		{"*1\r\n$-2\r\n", "panic", "invalid bulk length"},
		{"*9223372036854775807\r\n", "waits", "invalid multibulk length"},
		{"*1\r\n$99999999999\r\n", "waits", "invalid bulk length"},
		{"*+1\r\n$01\r\na\r\n", `["a"]`, "invalid multibulk length"},
		{"*-1\r\nPING\r\n", "error", `["PING"]`},
		{"$4 PING\r\n", `["PING"]`, `["$4" "PING"]`},
		{"ECHO \"\\x41\"\r\n", `["ECHO" "x41"]`, `["ECHO" "A"]`},
		{"ECHO\ta\r\n", `["ECHO\ta"]`, `["ECHO" "a"]`},
	} {
		if got := unguarded(c.input); got != c.redcon {
			t.Errorf("%q: redcon gives %s, no longer %s", c.input, got, c.redcon)
		}
		check(t, DefaultLimits(), []request{{c.input, c.want}})
	}
}
