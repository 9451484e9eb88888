package transfer

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"
)

const dotted = "sign.{user}.{yyyy}-{MM}"

func (r *rig) layout(pattern string, dayOneBit int) Layout {
	template, err := ParseTemplate(pattern)
	if err != nil {
		r.t.Fatal(err)
	}
	return Layout{Board: "daily", Template: template, DayOneBit: dayOneBit}
}

func (r *rig) fold(pattern string, dayOneBit int, outcome error, want ...string) {
	r.t.Helper()
	report, err := Fold(r.t.Context(), r.source(), r.connect(r.to), r.options, r.layout(pattern, dayOneBit))
	r.judge(report, err, outcome, want)
}

func TestFoldKeepsEveryDayOfBothLayouts(t *testing.T) {
	for dayOneBit, layout := range []struct{ pattern, key string }{{"sign:{user}{yyyy}:{MM}", "sign:%s%d:%02d"}, {dotted, "sign.%s.%d-%02d"}} {
		r, random := newRig(t), rand.New(rand.NewPCG(8, 0))
		var writes [][]any
		calendars := map[string]string{}
		for _, user := range []string{"1", "12024", "007", "a.b:c", "1790123456789012480"} {
			for day := time.Date(2023, 1, 1, 0, 0, 0, 0, time.UTC); !day.After(testNow); day = day.AddDate(0, 0, 1) {
				bit := random.IntN(2)
				writes = append(writes, []any{"SETBIT", fmt.Sprintf(layout.key, user, day.Year(), day.Month()), day.Day() - 1 + dayOneBit, bit})
				calendars[user] += fmt.Sprint(bit)
			}
		}
		r.from.DoAll(writes...)
		r.fold(layout.pattern, dayOneBit, nil, "from 110 monthly keys")
		for user, want := range calendars {
			r.expect("CHECKIN.CALENDAR daily "+user+" 2023-01-01..today", want)
		}
		r.fold(layout.pattern, dayOneBit, nil, "folded: 0 new check-ins")
	}
}

func TestFoldReportsWhatItLeaves(t *testing.T) {
	r := newRig(t, "BITMAP.ADD sign.7.2024-02 0 1 29 30 32 900", "BITMAP.ADD sign.7.2024-10 5 6", "SETBIT sign.7.2025-01 1 1",
		"SETBIT sign.7.2024-13 1 1", "SADD sign.8.2024-01 1", "SETBIT sign.7.202403 1 1")
	want := []string{
		`"sign.7.2024-02": bit 0, bit 30, 2 bits past bit 31`, `"sign.7.2024-10": bit 6`, `"sign.7.2025-01": bit 1`,
		"does not fit the template)\n  \"sign.7.2024-13\"", "not a string)\n  \"sign.8.2024-01\"", "not read: 1 key", "3 check-ins from 3 monthly keys",
	}
	r.options.DryRun = true
	r.fold(dotted, 1, nil, append(want, `"sign.7.2024-02": user "7", 2024-02, days [1 29]`)...)
	r.expect("DBSIZE", "0")

	var list strings.Builder
	r.options.DryRun, r.options.List = false, &list
	r.fold(dotted, 1, ErrIncomplete, want...)
	r.expect("CHECKIN.COUNT daily 7 all", "3")
	if strings.Count(list.String(), "\n") != 5 {
		t.Errorf("the list is:\n%s", &list)
	}
}

func TestFoldOnlyAdds(t *testing.T) {
	r := newRig(t, "BITMAP.ADD sign.7.2024-10 1 2")
	r.do(r.to, "CHECKIN.LOAD daily 7 2024-10-04 MADEUP 2024-10-02")
	r.atStage = func(stage string) {
		if stage == "verifying" {
			r.do(r.from, "SETBIT sign.7.2024-10 5 1")
		}
	}
	r.fold(dotted, 1, nil, "folded: 2 new check-ins", "verified: 3 check-ins")
	r.expect("CHECKIN.CALENDAR daily 7 2024-10-01..today", "1M011")

	r.do(r.to, "SET daily text")
	if _, err := Fold(t.Context(), r.source(), r.connect(r.to), r.options, r.layout(dotted, 1)); !strings.Contains(fmt.Sprint(err), "is not a board") {
		t.Errorf("into a string: %v", err)
	}
}

func TestBacklogPassesEachHistoryOnOnce(t *testing.T) {
	const adders, each, limit = 4, 2000, 40_000
	var mu sync.Mutex
	seen := map[string]int{}
	b := newBacklog(limit, func(_ context.Context, batch []history) error {
		mu.Lock()
		defer mu.Unlock()
		for _, h := range batch {
			seen[h.user]++
		}
		return nil
	})
	var running sync.WaitGroup
	for range adders {
		running.Go(func() {
			for i := range each {
				_ = b.add(t.Context(), []*month{{monthKey: monthKey{fmt.Sprint(i), 2024, 1}, days: 1}})
			}
		})
	}
	running.Wait()
	if b.run.bytes() >= limit {
		t.Errorf("%d bytes wait", b.run.bytes())
	}
	_ = b.drain(t.Context(), 1)
	for i := range each {
		if n := seen[fmt.Sprint(i)]; n != adders {
			t.Fatalf("user %d came %d times", i, n)
		}
	}
}

func TestTemplates(t *testing.T) {
	for _, c := range []struct{ pattern, key, want string }{
		{"sign:{user}{yyyy}:{MM}", "sign:20242024:03", "{2024 2024 3}"},
		{"{yyyy}{mm}{user}", "2024123", "{3 2024 12}"},
		{"u:{{user}}:{yyyy}/{M}", "u:{7}:2024/3", "{7 2024 3}"},
		{"u:{yyyy}-{M}:{user}", "u:2024-11:1", "{1 2024 11}"},
		{"sign:{user}{yyyy}:{MM}", "sign:2024:03", "no"},
		{dotted, "sign.7.2024-3", "no"},
		{dotted, "sign.7.2024-00", "no"},
		{dotted, "sign.7.1969-12", "no"},
		{"sign:{user}:{yyyy}{M}", "", "refused"},
		{"sign:{user}:{yyyyMM}", "", "refused"},
		{"{user}{user}{yyyy}{MM}", "", "refused"},
	} {
		got := "refused"
		if template, err := ParseTemplate(c.pattern); err == nil {
			got = "no"
			if k, ok := template.match(c.key); ok {
				got = fmt.Sprint(k)
			}
		}
		if got != c.want {
			t.Errorf("%s reads %q as %s, want %s", c.pattern, c.key, got, c.want)
		}
	}
	if template, _ := ParseTemplate("a[*]{user}{yyyy}:{MM}"); template.glob != `a\[\*\]*:*` {
		t.Errorf("the glob is %s", template.glob)
	}
}
