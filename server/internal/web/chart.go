package web

import (
	"fmt"
	"strings"

	"github.com/bitroll/bitroll/bitmap/checkin"
	"github.com/bitroll/bitroll/internal/phrase"
)

// A chart is drawn one unit wide for each day, and 100 high.
type chart struct {
	Days                     []string // what each day's tip says
	Signed, Arrived, Average string   // paths
	Levels, Months           []tick
}

type tick struct{ At, Text string } // At is a percentage

func newChart(days []checkin.Turnout) (c chart) {
	var most int
	for _, t := range days {
		most = max(most, t.Signed)
	}
	step := axisStep(most)
	top := max((most+step-1)/step, 1) * step
	for level := 0; level <= top; level += step {
		c.Levels = append(c.Levels, tick{fmt.Sprintf("%.2f%%", 100-percent(level, top)), phrase.Count(level)})
	}
	var signed, arrived, average strings.Builder
	var week int
	for i, t := range days {
		c.Days = append(c.Days, fmt.Sprintf("%s: %s signed, %s new", date("Mon 2 Jan 2006", t.Day), phrase.Count(t.Signed), phrase.Count(t.New)))
		fmt.Fprintf(&signed, "V%.2fh1", 100-percent(t.Signed, top))
		fmt.Fprintf(&arrived, "V%.2fh1", 100-percent(t.New, top))
		if week += t.Signed; i >= 6 {
			fmt.Fprintf(&average, "%d.5,%.2f ", i, 100-percent(week, 7*top))
			week -= days[i-6].Signed
		}
		if t.Day == t.Day.Month().First {
			c.Months = append(c.Months, tick{fmt.Sprintf("%.2f%%", percent(i, len(days))), date("Jan", t.Day)})
		}
	}
	c.Signed, c.Arrived, c.Average = "M0,100"+signed.String()+"V100z", "M0,100"+arrived.String()+"V100z", average.String()
	return c
}

// axisStep returns the round number that reaches most in at most five steps.
func axisStep(most int) int {
	for power := 1; ; power *= 10 {
		for _, step := range []int{power, 2 * power, 5 * power} {
			if 5*step >= most {
				return step
			}
		}
	}
}
