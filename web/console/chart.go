package console

import (
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"switchboard/web/api"
)

// measure is something to chart by day.
type measure struct {
	title, note string
	figure      func(float64) string
	leastTop    float64 // of the scale, so that a single error does not fill it
	of          func(api.UsageCounts) float64
}

// chart is a bar for each day. Its lengths are percentages, so that it fills any width and its text is not scaled.
type chart struct {
	Title, Note, Total, Top string
	Peak                    *chartBar // nil if every day is at zero
	Bars                    []chartBar
}

type chartBar struct {
	Day, Value          string
	X, Y, Width, Height string
}

func (m measure) draw(days []usageDay, total api.UsageCounts) chart {
	const leastHeight = 2 // or a quiet day beside a huge one would look like none
	percent := func(share float64) string { return fmt.Sprintf("%.2f%%", share) }
	c := chart{Title: m.title, Note: m.note, Total: m.figure(m.of(total)), Bars: make([]chartBar, len(days))}
	peak, width := 0.0, 100/float64(len(days))
	for i, day := range days {
		if value := m.of(day.UsageCounts); value > peak {
			peak, c.Peak = value, &c.Bars[i]
		}
	}
	top := max(peak, m.leastTop)
	c.Top = m.figure(top)
	for i, day := range days {
		value, height := m.of(day.UsageCounts), 0.0
		if value > 0 {
			height = max(100*value/top, leastHeight)
		}
		c.Bars[i] = chartBar{
			Day: day.Date.Format("2 Jan"), Value: m.figure(value),
			X: percent(float64(i) * width), Width: percent(width), Y: percent(100 - height), Height: percent(height),
		}
	}
	return c
}

// wholeFigure is such as 12,345 or 6.7 billion.
func wholeFigure(n float64) string {
	for i, name := range []string{"trillion", "billion", "million"} {
		if unit := math.Pow(1000, float64(4-i)); n >= unit {
			return humanize.FormatFloat("#,###.#", n/unit) + " " + name
		}
	}
	return humanize.Comma(int64(math.Round(n)))
}

func moneyFigure(amount float64) string {
	switch {
	case amount >= 1000:
		return wholeFigure(amount)
	case amount >= 0.1:
		return fmt.Sprintf("%.2f", amount)
	}
	return cost(amount)
}

func secondsFigure(seconds float64) string {
	switch hours := seconds / time.Hour.Seconds(); {
	case seconds == 0:
		return "–"
	case hours >= 100:
		return wholeFigure(hours) + " h"
	case hours >= 1:
		return fmt.Sprintf("%.1f h", hours)
	}
	return duration(time.Duration(seconds * float64(time.Second)))
}
