package server_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/server/servertest"
)

const ringUsers = 200

// programme is the same check-ins twice: split over boards in a ring, and whole.
type programme struct {
	t     *testing.T
	ring  *redis.Ring
	whole *redis.Client
}

func newProgramme(t *testing.T) programme {
	ring, servers := startRing(t)
	p := programme{t, ring, redis.NewClient(&redis.Options{Dialer: servertest.Start(t, ringTime).Dial})}
	t.Cleanup(func() { p.whole.Close() })
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
	split, whole := ring.Pipeline(), p.whole.Pipeline()
	for i := range ringUsers {
		for day := 1 + random.IntN(10); day <= ringTime.Day(); day += 1 + random.IntN(4)/3 {
			user, date := fmt.Sprint(i), fmt.Sprint("2024-10-", day)
			split.Do(ctx, "CHECKIN.SIGN", boardOf(user), user, date)
			whole.Do(ctx, "CHECKIN.SIGN", "daily", user, date)
		}
	}
	must(split.Exec(ctx))
	must(whole.Exec(ctx))
	for name, srv := range servers {
		if must(srv.Do("DBSIZE").Int()) == 0 {
			t.Errorf("server %s has no board", name)
		}
	}
	return p
}

// report runs a command on each board, and on the whole programme.
func (p programme) report(name string, args ...any) (parts [][]any, whole []any) {
	for i := range boards {
		parts = append(parts, must(p.ring.Do(p.t.Context(), append([]any{name, fmt.Sprint("daily:", i)}, args...)...).Slice()))
	}
	return parts, must(p.whole.Do(p.t.Context(), append([]any{name, "daily"}, args...)...).Slice())
}

func (p programme) expectEqual(what string, split, whole any) {
	p.t.Helper()
	if !reflect.DeepEqual(split, whole) {
		p.t.Errorf("%s: the boards give %v, and the whole %v", what, split, whole)
	}
}

// addRows adds the figures of rows to those of sum, cell by cell.
func addRows(sum, rows []any) {
	for i, row := range rows {
		for j, cell := range row.([]any) {
			if n, ok := cell.(int64); ok {
				sum[i].([]any)[j] = sum[i].([]any)[j].(int64) + n
			}
		}
	}
}

func TestRingOfBoardsAddsUpToTheProgramme(t *testing.T) {
	p, ctx := newProgramme(t), t.Context()
	for i := range ringUsers {
		user := fmt.Sprint(i)
		p.expectEqual("STATS", must(p.ring.Do(ctx, "CHECKIN.STATS", boardOf(user), user).Result()),
			must(p.whole.Do(ctx, "CHECKIN.STATS", "daily", user).Result()))
	}
	for _, period := range []string{"today", "2024-W40", "month"} {
		p.expectEqual("ACTIVE", must(active(ctx, p.ring, period)), must(p.whole.Do(ctx, "CHECKIN.ACTIVE", "daily", period).Int()))
	}
	for name, args := range map[string][]any{"CHECKIN.DAILY": {"month"}, "CHECKIN.RETENTION": {"month", "OFFSETS", 1, 7}} {
		parts, whole := p.report(name, args...)
		for _, rows := range parts[1:] {
			addRows(parts[0], rows)
		}
		p.expectEqual(name, parts[0], whole)
	}

	parts, whole := p.report("CHECKIN.TOP", "STREAK", 10)
	merged := slices.Concat(parts...)
	streak := func(row any) int64 { return row.([]any)[1].(int64) }
	slices.SortFunc(merged, func(a, b any) int { return cmp.Compare(streak(b), streak(a)) })
	for place := range 10 {
		p.expectEqual("TOP", streak(merged[place]), streak(whole[place]))
	}

	board := boardOf("newcomer")
	before := must(p.ring.Do(ctx, "CHECKIN.ACTIVE", board, "today").Int64())
	if rank := must(p.ring.Do(ctx, "CHECKIN.SIGN", board, "newcomer").Result()).(map[any]any)["rank"]; rank != before+1 {
		t.Errorf("rank %v after %d on the board", rank, before)
	}
}

func TestRingStoresASelectionBesideItsBoard(t *testing.T) {
	p, ctx := newProgramme(t), t.Context()
	var lapsed int64
	for i := range boards {
		board := fmt.Sprint("daily:", i)
		destination := "{" + board + "}:lapsed"
		must(p.ring.Do(ctx, "CHECKIN.STORE", destination, board, "month", "EXCEPT", "today").Result())
		lapsed += must(p.ring.BitCount(ctx, destination, nil).Result())
	}
	p.expectEqual("STORE", lapsed, must(p.whole.Do(ctx, "CHECKIN.ACTIVE", "daily", "month", "EXCEPT", "today").Int64()))
	if lapsed == 0 {
		t.Error("nobody lapsed")
	}
}
