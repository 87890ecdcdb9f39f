package ockham

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Forecast is a Prediction at the times that follow a series.
type Forecast struct {
	// Times are values of the model's input; its column's Format method prints
	// them as dates.
	Times []float64
	*Prediction
	Warnings []string
}

// longestHorizon keeps a mistyped horizon from exhausting the memory.
const longestHorizon = 10_000_000

// Forecast predicts the next horizon steps after the last training time,
// continuing the calendar or the numeric step. Time must be the only input.
func (p *Posterior) Forecast(ctx context.Context, horizon int, options PredictOptions) (*Forecast, error) {
	if len(p.data.Columns) > 1 || p.data.Columns[0].IsCategory() {
		return nil, fmt.Errorf("a forecast needs time as the only input, and the model has %s; fit it to the time column alone, or predict from a table of future inputs",
			strings.Join(p.summary.Inputs, ", "))
	}
	if horizon < 1 || horizon > longestHorizon {
		return nil, fmt.Errorf("the horizon is %d; give a number of steps from 1 to %d", horizon, longestHorizon)
	}
	order := p.data.orderBy(0)
	recent := frame.Pick(p.data.X[0], order[max(0, len(order)-recentRows):])
	times, err := p.data.Columns[0].Next(recent, horizon)
	if err != nil {
		return nil, err
	}
	f := &Forecast{Times: times, Warnings: []string{}}
	if f.Prediction, err = p.predict(ctx, frame.Points{times}, options, nil); err != nil {
		return nil, err
	}
	if step := p.forgetsAt(ctx, times); step < horizon {
		f.Warnings = append(f.Warnings, fmt.Sprintf("from %s (step %d) the forecast is only the prior mean: the model found no trend or cycle that reaches so far",
			p.data.Columns[0].Format(times[step]), step+1))
	}
	return f, ctx.Err()
}

// forgetsAt returns the first step from which the data no longer moves the
// forecast, which is then what it would be in the remote future.
func (p *Posterior) forgetsAt(ctx context.Context, times []float64) int {
	const negligible = 0.05 // of a standard deviation
	if p.best().likelihood.Classifies() {
		return len(times)
	}
	// Two remote times, so that a cycle cannot match by chance.
	column, last := p.data.Columns[0], times[len(times)-1]
	x := frame.Points{append([]float64{last + 1e3*math.Pi*column.Spread, last + 1e3*math.E*column.Spread}, times...)}
	informed := make([]float64, len(times))
	for _, m := range p.weighted() {
		mean, variance := m.latent(ctx, x)
		for i := range times {
			if shift := max(math.Abs(mean[i+2]-mean[0]), math.Abs(mean[i+2]-mean[1])); shift > negligible*math.Sqrt(variance[i+2]+m.noise*m.noise) {
				informed[i] += m.weight
			}
		}
	}
	step := len(times)
	for step > 0 && informed[step-1] < 0.2 {
		step--
	}
	return step
}
