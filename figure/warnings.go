package figure

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Warnings say what the figure lacks in a format. There is one for each option that had no
// effect, which starts with its name, as in "Options.Level"; and one for any labels in a script
// that PNG and PDF cannot show.
//
//	for _, warning := range f.Warnings(figure.PNG) {
//		log.Print(warning)
//	}
func (f *Figure) Warnings(format Format) []string {
	warnings := slices.Clone(f.unused)
	if labels := f.chart.Illegible(); labels != nil && format != SVG {
		warnings = append(warnings, fmt.Sprintf("a %s cannot show %s, since it has only Latin, Greek and Cyrillic letters; write an SVG or a report, which use the viewer's fonts",
			strings.ToUpper(string(format)), list(apply(labels, strconv.Quote))))
	}
	return warnings
}

// use is what a picture can take from the Options, besides those that finish applies.
type use struct {
	// of completes "has no effect on".
	of string
	// inputs is the most that it takes of the Inputs, and ends of From and To.
	inputs, ends                             int
	level, horizon, test, parameters, random bool
}

// unused has a warning for each option that a picture cannot take, or that this model's has no place for.
func (u use) unused(o Options, c chart.Figure) (warnings []string) {
	var intervals, forecast, even bool
	for _, panel := range c.Panels() {
		forecast, even = forecast || panel.X.Step > 0, even || panel.Y.Levels == nil
		for _, layer := range panel.Layers {
			switch layer.(type) {
			case chart.Band, chart.Whiskers:
				intervals = true
			}
		}
	}
	one := func(is bool) int { return map[bool]int{true: 1}[is] }
	for _, option := range []struct {
		name         string
		given, taken int
	}{
		{"Inputs", len(o.Inputs), u.inputs},
		{"From", len(o.From), u.ends * one(even)},
		{"To", len(o.To), u.ends * one(even)},
		{"Bottom", one(o.Bottom < o.Top), one(c.Rows[0][0].Y.Levels == nil)},
		{"Horizon", one(o.Horizon > 0), one(u.horizon && forecast)},
		{"Level", one(o.Level > 0), one(u.level && intervals)},
		{"Test", one(o.Test != nil), one(u.test)},
		{"Parameters", one(o.Parameters != nil), one(u.parameters && even)},
		{"Count", one(o.Count > 0), one(u.random)},
		{"Seed", one(o.Seed > 0), one(u.random)},
	} {
		if option.given > option.taken {
			warning := "Options." + option.name + " has no effect on " + u.of
			if option.taken > 0 {
				warning += " past its first " + strings.TrimPrefix(words.Count(option.taken, "value"), "1 ")
			}
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
