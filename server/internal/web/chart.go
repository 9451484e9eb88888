package web

import (
	"fmt"
	"strings"
)

// A chart is drawn one unit wide for each day, and 100 high.
type chart struct {
	Days                     []string // what each day's tip says
	Signed, Arrived, Average string   // paths
	Levels, Months           []tick
}

type tick struct{ At, Text string } // At is a percentage

func newChart(days []turnout) (c chart) {
	var most uint64
	for _, t := range days {
		most = max(most, t.signed)
	}
	step := axisStep(most)
	top := max((most+step-1)/step, 1) * step
	for level := uint64(0); level <= top; level += step {
		c.Levels = append(c.Levels, tick{fmt.Sprintf("%.2f%%", 100-percent(level, top)), count(level)})
	}
	var signed, arrived, average strings.Builder
	var week uint64
	for i, t := range days {
		c.Days = append(c.Days, fmt.Sprintf("%s: %s signed, %s new", t.day.Format("Mon 2 Jan 2006"), count(t.signed), count(t.arrived)))
		fmt.Fprintf(&signed, "V%.2fh1", 100-percent(t.signed, top))
		fmt.Fprintf(&arrived, "V%.2fh1", 100-percent(t.arrived, top))
		if week += t.signed; i >= 6 {
			fmt.Fprintf(&average, "%d.5,%.2f ", i, 100-percent(week, 7*top))
			week -= days[i-6].signed
		}
		if t.day.Day() == 1 {
			c.Months = append(c.Months, tick{fmt.Sprintf("%.2f%%", percent(uint64(i), uint64(len(days)))), t.day.Format("Jan")})
		}
	}
	c.Signed, c.Arrived, c.Average = "M0,100"+signed.String()+"V100z", "M0,100"+arrived.String()+"V100z", average.String()
	return c
}

// axisStep returns the round number that reaches most in at most five steps.
func axisStep(most uint64) uint64 {
	for power := uint64(1); ; power *= 10 {
		for _, step := range []uint64{power, 2 * power, 5 * power} {
			if 5*step >= most {
				return step
			}
		}
	}
}
