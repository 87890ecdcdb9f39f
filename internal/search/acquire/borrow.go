package acquire

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// whose is the last input of a model that borrows the rows of another outcome.
var whose = dataset.Column{Name: "whose", Levels: []string{"own", "lent"}}

// own returns points as a model takes them, to speak of its own outcome.
func own(d *engine.Dual, x frame.Points) frame.Points {
	if len(x) == len(d.X) {
		return x
	}
	return append(slices.Clip(x), make([]float64, x.Len()))
}

// informed returns the model that borrows from the most telling of some lenders, or s itself if
// none raises its evidence enough. A lender needs rows that s lacks: at the same rows it would add little.
func (p *Plan) informed(ctx context.Context, s *surrogate, lenders []*surrogate) (*surrogate, error) {
	const leastGain, leastNew, mostRows = 4.5, 0.1, 2000 // the second is a share of the own rows
	best := s
	for _, lender := range lenders {
		if s == nil || lender == nil || len(s.rows.Y)+len(lender.rows.Y) > mostRows {
			continue
		}
		unseen := slices.DeleteFunc(slices.Clone(lender.numbers), func(i int) bool { return slices.Contains(s.numbers, i) })
		if float64(len(unseen)) < leastNew*float64(len(s.numbers)) {
			continue
		}
		joint, err := p.borrowing(ctx, *s, lender)
		if err != nil && !errors.Is(err, engine.ErrNumerical) {
			return nil, err
		}
		if err == nil && joint.evidence > max(best.evidence, s.evidence+leastGain) {
			best = joint
		}
	}
	return best, nil
}

// borrowing makes the outcome a multiple of the lender's function, whose model stays as it was
// tuned, plus one of its own (Kennedy and O'Hagan 2000). The evidence is given the lender's rows.
func (p *Plan) borrowing(ctx context.Context, s surrogate, lender *surrogate) (*surrogate, error) {
	n, lent := len(s.rows.Y), len(lender.rows.Y)
	fitted := make([]float64, n)
	lender.dual().Mean(ctx, s.rows.X, fitted)
	_, slope := stat.LinearRegression(fitted, s.rows.Y, nil, false)
	if !(math.Abs(slope) < 10) { // the lender is flat there
		slope = 0
	}
	times := func(kernel cov.Tree, own param.Value, lent float64) cov.Tree {
		return cov.Product(kernel, cov.Tree{Name: cov.LoadingsName, On: []string{whose.Name}}.Set("weights", own, param.FixedAt(lent)).Set("scale", param.FixedAt(1)))
	}
	rows := engine.Rows{
		X:     append(s.rows.X.Join(lender.rows.X), append(make([]float64, n), slices.Repeat([]float64{1}, lent)...)),
		Y:     slices.Concat(s.rows.Y, lender.rows.Y),
		Noise: append(make([]float64, n), lender.rows.Noise...),
	}
	problem, err := tuning(cov.Sum(
		times(prior(p.frame(lender.rows.X)), param.Value{Kind: param.Start, Number: slope}, 1),
		times(prior(p.frame(s.rows.X)), param.FixedAt(1), 0),
		times(cov.Leaf("white").Set("scale", usualNoise), param.FixedAt(1), 0),
	), p.frame(rows.X))
	if err != nil {
		return nil, err
	}
	problem.Rows, problem.Own[0] = rows, param.NoiseSlot(1).With(param.FixedAt(0))
	slots := problem.Kernel.Slots
	for i, v := range lender.theta[:len(lender.theta)-1] { // the last is its noise
		slots[i].Start, slots[i].Fixed = v, true
	}
	noise := problem.Kernel.Summands()[2].Terms[0].Slots["scale"][0]
	slots[noise].Start, slots[noise].Lower = 0.05, param.NoiseSlot(1).Lower
	optimum, err := climb(ctx, problem, param.Starts(problem.Slots()))
	if err != nil {
		return nil, err
	}
	h := problem.Hyper(optimum.Theta)
	h.Kernel, s.noise, s.evidence = h.Kernel.Part([]int{0, 1}), optimum.Theta[noise], optimum.Objective-lender.evidence
	copy(rows.Noise, slices.Repeat([]float64{s.noise * s.noise}, n))
	s.posterior, err = problem.Engine.Condition(ctx, h, rows)
	return &s, err
}
