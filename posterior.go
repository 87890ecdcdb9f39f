package ockham

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/base/opaque"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/kernel"
)

// Posterior is a fitted model. It is immutable, and safe for concurrent use.
//
// After a kernel search, a comparison or full Bayes it is a weighted mixture of
// models. Predictions then come from the mixture, and methods that say so
// describe the best model alone.
type Posterior struct {
	handle
	summary Summary
	targets []*Posterior // if there are several, this among them

	withFactor bool
}

type handle = model.Handle

// Kernel returns the best model's kernel, at its fitted values.
func (p *Posterior) Kernel() kernel.Kernel {
	return kernel.Kernel(opaque.Wrap(model.Of(p).Best().Kernel))
}

// Component is one additive part of a regression's function.
type Component struct {
	// Name is short and distinct, such as "trend", "cycle_2" or "effect_age".
	Name string `json:"name"`
	// Description says in a sentence what the part is.
	Description string `json:"description"`
	// Share is the variance of the part's mean over the training rows, as a share
	// of the sum of those of all the parts and the residuals.
	Share float64 `json:"share"`
	// Mean and SD are its posterior at each row asked about.
	Mean []float64 `json:"mean"`
	SD   []float64 `json:"sd"`
}

// Components splits the best model's function into parts whose means add up to
// its own, at each row of x. Under a log transform they add up to that of log y,
// and any limits apply to the sum. The automatic model's are averaged as its
// predictions are.
//
// The first part is the trend: the mean, and every term of the kernel that is
// slow beside the data. In a series, a season is one part with its drift, and so
// are all special days, and all the terms of one driver, whose effect counts from
// its usual value. Each other term is a part of its own, less its average,
// which no data can tell from the trend. Beyond 2,500 rows, an engine other than
// the exact one leaves the averages in, and so gives wider bands. It fails for a
// model of classes or counts, for a linear model, and for an engine that cannot
// separate terms.
func (p *Posterior) Components(ctx context.Context, x mat.Matrix) ([]Component, error) {
	points, err := model.Of(p).Data.Points(x)
	if err != nil {
		return nil, err
	}
	parts, err := model.Of(p).Components(ctx, points)
	return result(convert(parts, func(c model.Component) Component { return Component(c) }), err)
}

// Axis is the values of one hyperparameter, named as in Summary.Parameters.
type Axis struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// Surface is the log evidence on a grid of two hyperparameters.
type Surface struct {
	A, B Axis
	// LogEvidence has a row for each value of A and a column for each of B. It is
	// −Inf where it cannot be computed in double precision, which is null in JSON.
	LogEvidence *mat.Dense
}

// Surface computes the best model's evidence over two hyperparameters, holding
// the others at their fitted values. An axis without Values gets 41 around the
// fitted one. Each point costs about a third of a tuning step.
func (p *Posterior) Surface(ctx context.Context, a, b Axis) (*Surface, error) {
	heights, err := model.Of(p).Surface(ctx, (*model.Axis)(&a), (*model.Axis)(&b))
	return result(&Surface{a, b, heights}, err)
}
