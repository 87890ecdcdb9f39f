package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/trend"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Naive sets the predictions of a forecast beside those of the seasonal-naive one.
type Naive struct {
	Season int
	// Steps has how far ahead each row is, from 0. Units has the mean error, one season
	// ahead, of the naive forecast within the rows before the origin.
	Steps []int
	Units []float64
}

// Season is the lag, in steps, at which a series best repeats itself.
func Season(o *checked.Observations) int {
	times, y := inOrder(o)
	return trend.Season(times, y, o.Step(o.TimeColumn(true)))
}

// inOrder returns a series' times, ascending, and its values for one unit of any size.
func inOrder(o *checked.Observations) (times, y []float64) {
	times, y = o.X[o.TimeColumn(true)], slices.Clone(o.Y)
	for i, size := range o.Size {
		y[i] /= cmp.Or(size, 1)
	}
	order := frame.Ascending(times)
	return frame.Pick(times, order), frame.Pick(y, order)
}

// AgainstNaive makes the seasonal-naive forecast the baseline of a prediction of the
// test rows, which follow the training rows.
func (out *Prediction) AgainstNaive(training, test *checked.Observations, season int) {
	d := training.TimeColumn(true)
	times, y := inOrder(training)
	step := training.Step(d)
	unit := trend.RepeatError(times, y, float64(season)*step, step)
	ahead := slices.Compact(slices.Sorted(slices.Values(test.X[d])))
	out.Baseline, out.Naive = &Prediction{Truth: test.Y}, &Naive{Season: season}
	for i, t := range test.X[d] {
		size := 1.0
		if test.Size != nil {
			size = test.Size[i]
		}
		place, _ := slices.BinarySearch(ahead, t)
		out.Baseline.Mean = append(out.Baseline.Mean, size*trend.Repeat(times, y, t, float64(season)*step, step))
		out.Naive.Steps, out.Naive.Units = append(out.Naive.Steps, place), append(out.Naive.Units, size*unit)
	}
}

// mase is nil if a unit is zero or unknown, as for a series that repeats exactly.
func (out *Prediction) mase() *float64 {
	var sum float64
	for i, y := range out.Truth {
		sum += math.Abs(y-out.Mean[i]) / out.Naive.Units[i]
	}
	if !frame.Finite(sum) {
		return nil
	}
	return new(sum / float64(len(out.Truth)))
}

// BySteps splits a prediction that is AgainstNaive by how far ahead its rows are.
func (out *Prediction) BySteps() (steps []*Prediction) {
	const mostSteps = 1000 // so that a long holdout does not swell the summary
	rowsOf := make([][]int, slices.Max(out.Naive.Steps)+1)
	for i, step := range out.Naive.Steps {
		rowsOf[step] = append(rowsOf[step], i)
	}
	for _, rows := range rowsOf[:min(len(rowsOf), mostSteps)] {
		pick := func(values []float64) []float64 { return frame.Pick(values, rows) }
		steps = append(steps, &Prediction{
			Mean: pick(out.Mean), Lower: pick(out.Lower), Upper: pick(out.Upper), Truth: pick(out.Truth), LogDensity: pick(out.LogDensity),
			Baseline: &Prediction{Mean: pick(out.Baseline.Mean), Truth: pick(out.Truth)}, Naive: &Naive{Season: out.Naive.Season, Units: pick(out.Naive.Units)},
		})
	}
	return steps
}

// NaiveWarnings says if the naive forecast had the smaller errors.
func (out *Prediction) NaiveWarnings() []string {
	rmse, mae := out.errors()
	naive, how := out.Baseline.asBaseline(), "repeats the last value"
	if out.Naive.Season > 1 {
		how = fmt.Sprintf("repeats the last %d steps", out.Naive.Season)
	}
	var verdict string
	switch byRMSE, byMAE := naive.RMSE < rmse, naive.MAE < mae; {
	case !byRMSE && !byMAE:
		return nil
	case !byRMSE || !byMAE:
		verdict = " on one of two scores"
	}
	return []string{fmt.Sprintf("the naive forecast, which %s, did better than the model%s: its RMSE is %s against %s, and its MAE %s against %s",
		how, verdict, words.Number(naive.RMSE), words.Number(rmse), words.Number(naive.MAE), words.Number(mae))}
}
