package suggest

import (
	"context"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/search/acquire"
)

// Advice is what to try next, and why.
type Advice struct {
	// Next are the points to try, the most promising first.
	Next []Suggestion
	// Optimum is where the model expects the goal to be best, with the limits likely met.
	// It is nil if there is no model yet, no such point, or more than one goal.
	Optimum *Suggestion
	// Runs are those before this advice, and Best is as in [Study.Best].
	Runs dataset.Runs
	Best []int
	// Ranges has one for each input. Low equals High where it is held; for a category they
	// are the first and last codes allowed. Goals has the limits last.
	Ranges []Range
	Goals  []Goal
	// Level is the probability within an interval.
	Level float64
	// Reasons say all this in sentences.
	Reasons []string

	plan *acquire.Plan
}

// Suggestion is a point with what is expected of it.
type Suggestion struct {
	X []float64 `json:"x"`
	// Predicted has each column of the goals that has a model. It is nil while the runs are
	// too few, and the points only spread over the ranges; Chance is then zero.
	Predicted map[string]Prediction `json:"predicted,omitzero"`
	// Chance is the probability that the point meets the limits and, noise apart, is better
	// than every finished run that does: with several goals, that none of them beats it.
	Chance float64 `json:"p_improve"`
}

// Prediction is of a new measurement, noise included.
type Prediction struct {
	Mean  float64 `json:"mean"`
	SD    float64 `json:"sd"`
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
}

// At returns what the model behind the advice expects of any points:
//
//	expected, err := advice.At(ctx, []float64{80, 2})
//	fmt.Println(expected[0].Predicted["yield"].Mean)
func (a *Advice) At(ctx context.Context, points ...[]float64) ([]Suggestion, error) {
	all := make([]Suggestion, len(points))
	for i, x := range points {
		if all[i].X = slices.Clone(x); a.plan == nil || !a.plan.Takes(x) {
			return nil, fault.Data("point %d is %v; give a finite value for each of %v, above zero if its range is logarithmic, and the index of a level for a category", i+1, x, frame.Names(a.Runs.Inputs))
		}
	}
	if len(points) == 0 || !a.plan.Modelled() {
		return all, nil
	}
	for i, chance := range a.plan.Chances(ctx, points) {
		all[i].Chance, all[i].Predicted = chance, map[string]Prediction{}
	}
	for k, g := range slices.Backward(a.Goals) {
		for i, p := range a.plan.Predict(ctx, k, points, a.Level) {
			all[i].Predicted[g.Name] = Prediction(p)
		}
	}
	return all, ctx.Err()
}

func (s *Study) advise(ctx context.Context, plan *acquire.Plan, points [][]float64, asked int) (*Advice, error) {
	a := &Advice{Runs: clone(s.runs), Best: plan.Best(), Goals: slices.Clone(s.goals), Level: s.level, plan: plan}
	for d, in := range s.inputs {
		in.Low, in.High, in.Levels = plan.Axes[d].Low, plan.Axes[d].High, slices.Clone(in.Levels)
		a.Ranges = append(a.Ranges, in.Range)
	}
	optimum, err := plan.Optimum(ctx)
	if err != nil {
		return nil, err
	}
	if optimum != nil {
		points = append(slices.Clip(points), optimum)
	}
	if a.Next, err = a.At(ctx, points...); err != nil {
		return nil, err
	}
	if last := len(points) - 1; optimum != nil {
		a.Next, a.Optimum = a.Next[:last:last], &a.Next[last]
	}
	a.explain(s.inputs, asked)
	return a, nil
}
