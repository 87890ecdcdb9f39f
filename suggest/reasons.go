package suggest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/words"
)

func (a *Advice) say(format string, args ...any) {
	a.Reasons = append(a.Reasons, fmt.Sprintf(format, args...))
}

func (a *Advice) explain(inputs []input, asked int) {
	a.explainRanges(inputs)
	a.explainRuns()
	if len(a.Next) < asked {
		a.say("The ranges have only %s left to try.", words.Count(len(a.Next), "setting"))
	}
	if !a.plan.Modelled() {
		a.say("For now the suggestions spread over the ranges. The model takes over at %d results in each measured column, once they differ.", a.plan.LeastRows())
		return
	}
	if a.Optimum != nil {
		p, goal := a.Optimum.Predicted[a.Goals[0].Name], slices.Index(a.Runs.Measured, a.Goals[0].Name)
		a.say("Predicted optimum: %s gives %s = %s (%s interval %s to %s).", a.settings(a.Optimum.X), a.Goals[0].Name,
			a.result(goal, p.Mean), words.ShortPercent(a.Level), a.result(goal, p.Lower), a.result(goal, p.Upper))
	}
	event, moved := "improves on the best so far", slices.ContainsFunc(a.Best, func(i int) bool { return !a.allows(a.Runs.X[i]) })
	switch {
	case len(a.Best) == 0 && a.Goals[len(a.Goals)-1].IsLimit():
		event = "meets the limits"
	case a.hasFront() && moved:
		event = "is beaten by no run, once that is moved into the ranges,"
	case a.hasFront():
		event = "adds to the front"
	case moved:
		event = "improves on every run, once that is moved into the ranges,"
	}
	subject := "the suggestion"
	if len(a.Next) > 1 {
		subject = "the first suggestion"
	}
	a.say("The chance that %s %s is %s.", subject, event, percent(a.Next[0].Chance))
}

func (a *Advice) allows(x []float64) bool {
	for d, r := range a.Ranges {
		if x[d] < r.Low || x[d] > r.High {
			return false
		}
	}
	return true
}

func (a *Advice) hasFront() bool { return len(a.Goals) > 1 && !a.Goals[1].IsLimit() }

// percent claims no certainty, which no model of a few rows has.
func percent(chance float64) string {
	switch {
	case chance < 0.01:
		return "under 1%"
	case chance > 0.99:
		return "over 99%"
	}
	return fmt.Sprintf("%.0f%%", 100*chance)
}

func (a *Advice) explainRanges(inputs []input) {
	var shown, held []string
	for d, r := range a.Ranges {
		a.explainNewLevels(d)
		if r.Low < r.High && inputs[d].shown {
			shown = append(shown, r.String())
		} else if r.Low == r.High && inputs[d].shown {
			held = append(held, r.Name+" = "+a.Runs.Inputs[d].Format(r.Low))
		}
	}
	if shown != nil {
		a.say("Ranges taken from the rows: %s.", strings.Join(shown, ", "))
	}
	if held != nil {
		a.say("Held as on %s: %s.", place(a.Runs, append(slices.Clip(a.Best), len(a.Runs.X)-1)[0]), strings.Join(held, ", "))
	}
}

// explainNewLevels names the allowed labels that no row has, while the rows have others. Such a one may be a slip.
func (a *Advice) explainNewLevels(d int) {
	allowed, all := a.Ranges[d].Levels, a.Runs.Inputs[d].Levels
	if len(all) == len(allowed) {
		return
	}
	var unseen []string
	for code, level := range allowed {
		if math.IsNaN(number(level)) && !slices.ContainsFunc(a.Runs.X, func(x []float64) bool { return int(x[d]) == code }) {
			unseen = append(unseen, strconv.Quote(level))
		}
	}
	if unseen != nil {
		a.say("No row has %s = %s, which is taken to be new. The rows' levels that are ruled out: %s.",
			a.Ranges[d].Name, strings.Join(unseen, " or "), strings.Join(all[len(allowed):], "|"))
	}
}

func (a *Advice) explainRuns() {
	var pending, failed int
	for i, y := range a.Runs.Y {
		if a.plan.Pending(i) {
			pending++
		} else if slices.ContainsFunc(y, func(v float64) bool { return math.IsInf(v, 0) }) {
			failed++
		}
	}
	if pending+failed > 0 {
		a.say("Runs: %d finished, %d failed, %d under way.", len(a.Runs.Y)-pending-failed, failed, pending)
	}
	for k, o := range a.plan.Outcomes {
		if rows := o.Markers(); len(rows) > 0 {
			a.say("Taken for failed, as far beyond the rest: %s, such as %s with %s = %s.", words.Count(len(rows), "run"),
				place(a.Runs, rows[0]), a.Goals[k].Name, words.Number(o.Y[rows[0]]))
		}
	}
	switch {
	case len(a.Best) == 0 && pending+failed < len(a.Runs.Y) && a.Goals[len(a.Goals)-1].IsLimit():
		a.say("No run meets the limits yet.")
	case len(a.Best) == 0:
	case a.hasFront():
		a.say("The front, which no other run beats in every goal, has %s:", words.Count(len(a.Best), "run"))
		for _, i := range a.Best {
			a.say("  %s.", a.describe(i))
		}
	default:
		a.say("Best so far, on %s.", a.describe(a.Best[0]))
	}
}

func (a *Advice) describe(run int) string {
	var results []string
	for k, name := range a.Runs.Measured {
		if slices.Index(a.Runs.Measured, name) == k {
			results = append(results, name+" = "+a.result(k, a.Runs.Y[run][k]))
		}
	}
	return fmt.Sprintf("%s: %s gave %s", place(a.Runs, run), a.settings(a.Runs.X[run]), strings.Join(results, ", "))
}

// result writes a value of a measured column.
func (a *Advice) result(column int, v float64) string {
	low, high := math.Inf(1), math.Inf(-1)
	for _, y := range a.Runs.Y {
		if frame.Finite(y[column]) {
			low, high = min(low, y[column]), max(high, y[column])
		}
	}
	return placed(v, high-low)
}

// placed writes a value with the digits that place it among others of some span.
func placed(v, span float64) string {
	if span <= 0 || math.Abs(v) <= 10*span {
		return words.Number(v)
	}
	digits := min(15, words.Digits+int(math.Log10(math.Abs(v)/span)))
	return dataset.Column{}.Format(number(strconv.FormatFloat(v, 'g', digits, 64)))
}

// settings leaves out an input that is where it is held.
func (a *Advice) settings(x []float64) string {
	var parts []string
	for d, r := range a.Ranges {
		value := placed(x[d], r.High-r.Low)
		if r.Whole || r.Levels != nil || r.Low == r.High {
			value = a.Runs.Inputs[d].Format(x[d])
		}
		if r.Low < r.High || x[d] != r.Low {
			parts = append(parts, r.Name+" = "+value)
		}
	}
	return strings.Join(parts, ", ")
}
