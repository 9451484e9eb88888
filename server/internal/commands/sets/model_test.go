package sets_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/server/internal/commands/commandtest"
)

func TestSetCommandsMatchModel(t *testing.T) { commandtest.UnderEachBudget(t, runSets) }

func runSets(h *commandtest.Harness) {
	r := rand.New(rand.NewPCG(1, 7))
	model := map[string]map[string]int{"a": {}, "b": {}, "c": {}}
	for step := range h.Steps(800) {
		key := commandtest.Pick(r, "a", "b", "c")
		members, before := someMembers(r), len(model[key])
		line := key + " " + strings.Join(members, " ")
		switch n := r.IntN(100); {
		case n < 30:
			for _, member := range members {
				model[key][member] = 1
			}
			h.Expect("SADD "+line, commandtest.Integer(len(model[key])-before))
		case n < 45:
			for _, member := range members {
				delete(model[key], member)
			}
			h.Expect("SREM "+line, commandtest.Integer(before-len(model[key])))
		case n < 50:
			op := commandtest.Pick(r, "SUNION", "SINTER", "SDIFF")
			model[key] = combineNaiveSets(op, model["a"], model["b"])
			h.Expect(op+"STORE "+key+" a b", commandtest.Integer(len(model[key])))
		default:
			want := fmt.Appendf(nil, "*%d\r\n", len(members))
			for _, member := range members {
				want = fmt.Appendf(want, ":%d\r\n", model[key][member])
			}
			h.ExpectWire("SMISMEMBER "+line, string(want))
		}
		if step%150 == 149 {
			commandtest.Pick(r, h.Restart, h.Crash)()
		}
	}
}

func someMembers(r *rand.Rand) []string {
	members, spelling := make([]string, commandtest.Pick(r, 1, 3, 400)), commandtest.Pick(r, "%d", "%d000000000", "user:%d")
	for i := range members {
		members[i] = fmt.Sprintf(spelling, 1+r.IntN(3000))
	}
	return members
}

func combineNaiveSets(op string, a, b map[string]int) map[string]int {
	result := maps.Clone(a)
	if op == "SUNION" {
		maps.Copy(result, b)
	} else {
		maps.DeleteFunc(result, func(member string, _ int) bool { return (b[member] == 1) == (op == "SDIFF") })
	}
	return result
}
