package model

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// longestHorizon keeps a mistyped horizon from exhausting the memory.
const longestHorizon = 10_000_000

// mostRecentRows is three weeks of minutes.
const mostRecentRows = 32_000

// HasDrivers reports whether the model is of a series with inputs beside its time.
func (p *Posterior) HasDrivers() bool { return p.Series && len(p.Data.Columns) > 1 }

// Future returns the next steps of a series, or for a horizon of 0 its plan.
func (p *Posterior) Future(horizon int) (frame.Points, error) {
	names := p.Data.Names()
	switch {
	case !p.Data.HasOneAxis() && !p.HasDrivers():
		return nil, fmt.Errorf("a forecast needs time as the only input, and the model has %s; fit it to the time column alone, or predict from a table of future inputs",
			strings.Join(names, ", "))
	case horizon == 0 && p.Plan != nil:
		return p.Plan, nil
	case horizon < 0 || horizon > longestHorizon || horizon == 0 && !p.HasDrivers():
		return nil, fmt.Errorf("the horizon is %d; give a number of steps from 1 to %d", horizon, longestHorizon)
	case !p.HasDrivers():
		times, err := p.Data.Columns[0].Next(p.recentTimes(0), horizon)
		return frame.Points{times}, err
	}
	known := p.Foreseen()
	times := slices.Compact(slices.Clone(known[0]))
	if horizon == 0 || horizon > len(times) {
		return nil, ShortPlan(names, p.Data.Target, len(times), horizon)
	}
	return known.Slice(0, known.Len()-after(known, times[horizon-1]).Len()), nil
}

// ShortPlan says what to add to a file whose plan has too few rows for a horizon, which may be 0.
// The inputs are time and the drivers.
func ShortPlan(inputs []string, target string, rows, horizon int) error {
	found := "there are none"
	if rows > 0 && horizon > 0 {
		found = fmt.Sprintf("they are known for only %d of %s", rows, words.Count(horizon, "step"))
	}
	return fault.Data("the forecast needs the future values of %s, and %s; end the file with a row for each step to forecast, with %s filled in and %s blank",
		words.List(inputs[1:]), found, words.List(inputs), target)
}

// Foreseen returns the rows after a series whose drivers are known, in order: those held
// out, and then the plan.
func (p *Posterior) Foreseen() frame.Points {
	known := p.Data.X.Slice(0, 0)
	if p.HeldOut != nil {
		known = p.HeldOut.X.Pick(frame.Ascending(p.HeldOut.X[0]))
	}
	if p.Plan != nil {
		times := p.recentTimes(0)
		known = known.Join(after(p.Plan, times[len(times)-1]))
	}
	return known
}

// after returns the points, which are in order of time, that come after the given one.
func after(x frame.Points, time float64) frame.Points {
	return x.Slice(sort.Search(x.Len(), func(i int) bool { return x[0][i] > time }), x.Len())
}

// Steps returns how many steps after a series make up a length of time.
func (p *Posterior) Steps(length string) (int, error) {
	d := p.Data.TimeColumn(true)
	return p.Data.Columns[d].Steps(p.recentTimes(d), length)
}

// recentTimes are those of input d that a forecast continues from, in order. They include
// the periods that were left out, so the last is the last of the series. With a holdout the
// series ends where that begins.
func (p *Posterior) recentTimes(d int) []float64 {
	if p.Timeline != nil {
		return slices.Clone(p.Timeline) // other series share it
	}
	column := p.Data.Columns[d]
	skipped := notation.Open(column.Notation).Series.Skipped
	if p.HeldOut != nil {
		before, _ := slices.BinarySearch(skipped, slices.Min(p.HeldOut.X[d]))
		skipped = skipped[:before]
	}
	return Recent(slices.Sorted(slices.Values(slices.Concat(frame.Known(p.Data.X[d]), skipped))), p.Complete() && column.Calendar != nil)
}

// Recent returns as many of the last times, which are in order, as show their step.
func Recent(times []float64, dates bool) []float64 {
	from := max(0, len(times)-checked.RecentRows)
	if from > 0 && dates {
		// Rows that are minutes apart need weeks to show their opening hours.
		weeksAgo, _ := slices.BinarySearch(times, times[len(times)-1]-22*param.Day)
		from = min(from, max(weeksAgo, len(times)-mostRecentRows))
	}
	return times[from:]
}

// ForecastWarnings names the first step from which the data no longer moves the
// forecast, which is then what it would be in the remote future.
func (p *Posterior) ForecastWarnings(ctx context.Context, times []float64) ([]string, error) {
	const negligible, leastWeight = 0.05, 0.2 // of a standard deviation, and of the members
	// The forecaster's level is learnt, and never fades.
	if p.Data.Classes != nil || p.HasDrivers() || p.Best().Trimmed && p.Best().Encoding == nil {
		return []string{}, nil
	}
	// Two remote times, so that a cycle cannot match by chance.
	column, last := p.Data.Columns[0], times[len(times)-1]
	x := frame.Points{append([]float64{last + 1e3*math.Pi*column.Spread, last + 1e3*math.E*column.Spread}, times...)}
	var remote []obs.Mixture
	var step int
	err := p.mix(ctx, x.Len(), latentAt(ctx, x), func(i int, y obs.Mixture) error {
		if i < 2 {
			remote = append(remote, slices.Clone(y))
			return nil
		}
		var informed float64
		for k, c := range y {
			shift := max(math.Abs(c.Function.Mean-remote[0][k].Function.Mean), math.Abs(c.Function.Mean-remote[1][k].Function.Mean))
			if shift > negligible*math.Hypot(math.Sqrt(c.Function.Variance), obs.Noise(c.Likelihood)) {
				informed += c.Weight
			}
		}
		if informed >= leastWeight {
			step = i - 1
		}
		return nil
	})
	if step == len(times) {
		return []string{}, err
	}
	return []string{fmt.Sprintf("from %s (step %d) the forecast is only the prior mean: the model found no trend or cycle that reaches so far", column.Format(times[step]), step+1)}, err
}
