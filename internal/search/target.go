package search

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// target is y under a transform, less its mean and divided by its spread. Working in
// those units lets one set of priors serve all data, and lets a fit under one
// transform start the fit under another.
type target struct {
	columns        []frame.Column
	rows           engine.Rows
	transform      *obs.Transform
	y              []float64 // as observed
	offset, spread float64
	noise          param.Slot
	// given is the user's noise where it is fixed, in the data's units.
	given float64
}

func newTarget(columns []frame.Column, rows engine.Rows, transform *obs.Transform, noise param.Value) *target {
	y, known := slices.Clone(rows.Y), slices.Clone(rows.Noise)
	for i := range known {
		known[i] *= transform.Variance(1, y[i])
	}
	for i := range y {
		y[i] = transform.Forward(y[i])
	}
	t := &target{columns: columns, rows: engine.Rows{X: rows.X, Y: y, Noise: known}, transform: transform, y: rows.Y, given: noise.Initial()}
	if t.offset, t.spread = frame.Moments(y); t.spread == 0 {
		if t.spread = math.Abs(t.offset); t.spread == 0 || transform.Multiplies {
			t.spread = 1
		}
	}
	for i := range y {
		y[i] = (y[i] - t.offset) / t.spread
	}
	for i := range known {
		known[i] /= t.spread * t.spread
	}
	t.noise = param.NoiseSlot(1)
	t.noise.Weak.B = 1.5 // a short series would otherwise be interpolated
	t.noise = t.noise.With(noise.Per(t.spread))
	return t
}

func (t *target) pick(rows []int) *target {
	picked := *t
	picked.rows, picked.y = t.rows.Pick(rows), frame.Pick(t.y, rows)
	return &picked
}

// logJacobian turns the log density of the rows into that of the original y.
func (t *target) logJacobian() float64 {
	return t.transform.LogJacobian(t.y) - float64(len(t.y))*math.Log(t.spread)
}

// level keeps the uncertainty of the mean that was subtracted.
var level = cov.Leaf("constant").Set("scale", param.FixedAt(2))

// compile returns the model's kernel, whose first summand is the level, and the
// θ to start from.
func (t *target) compile(m *model) (*cov.Kernel, []float64, error) {
	trees := []cov.Tree{level}
	for _, p := range m.parts {
		trees = append(trees, p.tree)
	}
	k, err := cov.Compile(cov.Sum(trees...), frame.Frame{Columns: t.columns, X: t.rows.X}, 1)
	if err != nil {
		return nil, nil, err
	}
	theta := append(param.Starts(k.Slots), t.noise.Start)
	for i, p := range m.parts {
		from, _ := slotsOf(k, i)
		for j, v := range p.values {
			if !k.Slots[from+j].Fixed {
				theta[from+j] = v
			}
		}
	}
	if m.noise > 0 && !t.noise.Fixed {
		theta[len(k.Slots)] = m.noise
	}
	return k, theta, nil
}

// slotsOf returns the range of θ that belongs to a model's i'th part. A scale is
// the last slot of every leaf.
func slotsOf(k *cov.Kernel, i int) (from, to int) {
	end := func(summand *cov.Term) int {
		leaves := summand.Leaves()
		return leaves[len(leaves)-1].Slots["scale"][0] + 1
	}
	return end(k.Summands()[i]), end(k.Summands()[i+1])
}

// fit climbs from a model's values, and returns it fitted and scored.
func (t *target) fit(ctx context.Context, m *model, effort optim.Settings) (*model, error) {
	k, start, err := t.compile(m)
	if err != nil {
		return nil, err
	}
	problem := tune.Problem{Engine: exact.Engine{}, Kernel: k, Likelihood: obs.Gaussian{}, Own: []param.Slot{t.noise}, Rows: t.rows, Weak: true}
	optimum, err := tune.Climb(ctx, problem, start, effort)
	if err != nil {
		return nil, err
	}
	evidence, err := problem.Evaluate(ctx, optimum.Theta)
	if err != nil {
		return nil, err
	}
	evidence += t.logJacobian()
	logPrior := optimum.Score - optimum.Objective
	fitted := &model{
		parts: slices.Clone(m.parts), scale: m.scale, noise: optimum.Theta[len(k.Slots)],
		kernel: k, theta: optimum.Theta, converged: optimum.Converged,
		evidence: evidence, score: evidence + logPrior - t.penalty(m, k),
	}
	for i := range fitted.parts {
		from, to := slotsOf(k, i)
		fitted.parts[i].values = optimum.Theta[from:to]
	}
	return fitted, nil
}

// bareSurcharge, in nats, is for having no parts. That one model stands against all the
// others, of which some will fit noise by chance.
const bareSurcharge = -2.5

// penalty stands for the integral over the kernel's parameters. Each costs half
// of Schwarz's ½ log n, since the priors have charged for it too, and since few
// of the rows bear on any one of them.
func (t *target) penalty(m *model, k *cov.Kernel) float64 {
	var sum float64
	for _, slot := range k.Slots {
		if !slot.Fixed {
			sum += math.Log(float64(len(t.rows.Y))+1) / 4
		}
	}
	for _, p := range m.parts {
		sum += p.surcharge
	}
	if len(m.parts) == 0 {
		sum += bareSurcharge
	}
	return sum
}

// candidate writes a fitted model in the data's own units.
func (t *target) candidate(m *model) Candidate {
	c := Candidate{
		Outline: m.outline(), Kernel: m.kernel.At(m.magnified(t.spread)).Tree(), Noise: m.noise * t.spread, Transform: t.transform, Offset: t.offset,
		LogEvidence: m.evidence, Score: m.score, Converged: m.converged,
	}
	if t.noise.Fixed {
		c.Noise = t.given // not a rounding away from it
	}
	return c
}
