package fit

import (
	"context"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/search/screen"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// The surface of a wide table reads only the inputs that matter, if those are few.

func (j job) isWide() bool {
	return j.isAutomatic() && len(j.Data.Columns) > mostPlainInputs && len(j.Data.Y) >= leastChoosingRows
}

// screeningRows is how many rows the inputs are tested on.
func (j job) screeningRows() int {
	return min(mostScreeningRows, max(choosingRows, screeningCells/len(j.Data.Columns)))
}

// narrowSurface returns a recipe whose surface is on the inputs that a measured target depends on.
// If they are many it is on all, and if they are too many for a length each, most of them share one.
func (ts *trials) narrowSurface(ctx context.Context, r recipe) (recipe, error) {
	rows := ts.sample(ts.screeningRows())
	data, tuned := ts.Data.Pick(rows), frame.Pick(rows, frame.Subset(len(rows), min(len(rows), choosingRows), ts.Seed))
	f, pilot := r.Encoding.Frame(data.Frame), r
	pilot.Transform = powers(ts.usualTargets())[0]
	found, complete, err := screen.Inputs(ctx, f, func(inputs []int) ([][]float64, error) {
		if inputs == nil {
			return [][]float64{screen.NormalScores(data.Y)}, nil
		}
		pilot.Kernel.On = references(f, inputs)
		t, err := ts.first(ctx, pilot, tuned)
		if err != nil {
			return nil, err
		}
		ts.extend(ctx, t, rows)
		misses := make([]float64, len(rows))
		for i, y := range data.Y {
			misses[i] = pilot.Transform.Forward(y) - t.cavities[i].Function.Mean
		}
		return [][]float64{screen.NormalScores(misses)}, nil
	})
	crowded, oneLength := ts.crowded(), param.Value{Kind: param.Shared}
	found = slices.DeleteFunc(found, func(d int) bool { return slices.Contains(crowded, d) })
	own, shared := surface("matern52", f, frame.Others(len(f.Columns), found)), r.Kernel.Set("length", oneLength)
	if len(found) > screen.Few {
		own = own.Set("length", oneLength)
	}
	switch tooMany := len(f.Columns) > max(mostOwnLengths, len(ts.Data.Y)); {
	case complete && len(found) > 0:
		r.Kernel = own
	case tooMany && len(found) > 0:
		r.Kernel = cov.Sum(own, shared)
	case tooMany:
		r.Kernel = shared
	}
	return r, err
}

// narrowClassifier returns a recipe whose kernel is on the inputs that the classes depend on,
// if they are few.
func (j job) narrowClassifier(ctx context.Context, r recipe) (recipe, error) {
	n := len(j.Data.Y)
	data := j.Data.Pick(frame.Subset(n, min(n, j.screeningRows()), j.Seed))
	f, pilot := r.Encoding.Frame(data.Frame), r
	found, complete, err := screen.Inputs(ctx, f, func(inputs []int) ([][]float64, error) {
		probabilities := linalg.New(len(data.Y), len(data.Classes))
		if inputs != nil {
			pilot.Kernel.On = references(f, inputs)
			p, err := j.pilotClassifier(ctx, pilot)
			if err != nil {
				return nil, err
			}
			p.Probabilities(ctx, f.X, probabilities)
		}
		misses := frame.NewPoints(len(data.Y), len(data.Classes))
		for i, y := range data.Y {
			for class, p := range probabilities.Row(i) {
				misses[class][i] = -p
			}
			misses[int(y)][i]++
		}
		return misses, nil
	})
	if complete {
		r.Kernel.On = references(f, found)
	}
	return r, err
}

// pilotClassifier tunes and conditions a recipe on a few rows.
func (j job) pilotClassifier(ctx context.Context, r recipe) (engine.Classifier, error) {
	c, err := j.newClassifier(r)
	if err != nil {
		return nil, err
	}
	c.sample.Rows = c.sample.Rows.Sample(choosingRows, j.Seed)
	optima, err := tune.Maximize(ctx, c.sample, tune.Settings{Search: optim.Settings{Tolerance: pilotTolerance}})
	if err != nil {
		return nil, err
	}
	p, err := c.sample.Engine.Condition(ctx, c.sample.Hyper(optima[0].Theta), c.sample.Rows)
	if err != nil {
		return nil, err
	}
	return p.(engine.Classifier), nil
}
