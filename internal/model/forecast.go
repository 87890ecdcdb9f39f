package model

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/notation"
)

// longestHorizon keeps a mistyped horizon from exhausting the memory.
const longestHorizon = 10_000_000

// mostRecentRows is three weeks of minutes.
const mostRecentRows = 32_000

// Future returns the next steps of a series.
func (p *Posterior) Future(horizon int) ([]float64, error) {
	if !p.Data.HasOneAxis() {
		return nil, fmt.Errorf("a forecast needs time as the only input, and the model has %s; fit it to the time column alone, or predict from a table of future inputs",
			strings.Join(p.Data.Names(), ", "))
	}
	if horizon < 1 || horizon > longestHorizon {
		return nil, fmt.Errorf("the horizon is %d; give a number of steps from 1 to %d", horizon, longestHorizon)
	}
	return p.Data.Columns[0].Next(p.recentTimes(0), horizon)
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
	column := p.Data.Columns[d]
	skipped := notation.Open(column.Notation).Series.Skipped
	if p.HeldOut != nil {
		before, _ := slices.BinarySearch(skipped, slices.Min(p.HeldOut.X[d]))
		skipped = skipped[:before]
	}
	times := slices.Sorted(slices.Values(slices.Concat(frame.Known(p.Data.X[d]), skipped)))
	from := max(0, len(times)-checked.RecentRows)
	if from > 0 && p.Complete() && column.Calendar != nil {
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
	if p.Data.Classes != nil {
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
