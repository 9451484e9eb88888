package command

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSetCommandsMatchModel(t *testing.T) { underEachBudget(t, (*harness).runSets) }

func (h *harness) runSets() {
	r := rand.New(rand.NewPCG(1, 7))
	model := map[string]map[string]int{"a": {}, "b": {}, "c": {}}
	for step := range h.steps(800) {
		key := pick(r, "a", "b", "c")
		members, before := someMembers(r), len(model[key])
		line := key + " " + strings.Join(members, " ")
		switch n := r.IntN(100); {
		case n < 30:
			for _, member := range members {
				model[key][member] = 1
			}
			h.expect("SADD "+line, integer(len(model[key])-before))
		case n < 45:
			for _, member := range members {
				delete(model[key], member)
			}
			h.expect("SREM "+line, integer(before-len(model[key])))
		case n < 50:
			op := pick(r, "SUNION", "SINTER", "SDIFF")
			model[key] = combineNaiveSets(op, model["a"], model["b"])
			h.expect(op+"STORE "+key+" a b", integer(len(model[key])))
		default:
			want := fmt.Appendf(nil, "*%d\r\n", len(members))
			for _, member := range members {
				want = fmt.Appendf(want, ":%d\r\n", model[key][member])
			}
			h.expectWire("SMISMEMBER "+line, string(want))
		}
		if step%150 == 149 {
			pick(r, h.restart, h.crash)()
		}
	}
}

func someMembers(r *rand.Rand) []string {
	members, spelling := make([]string, pick(r, 1, 3, 400)), pick(r, "%d", "%d000000000", "user:%d")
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
