package glm

import (
	"context"
	"errors"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/newton"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Condition implements engine.Engine.
func (e Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	m, err := e.fit(ctx, h, rows, nil)
	if err != nil {
		return nil, err
	}
	root := m.root(ctx)
	root.ScaleRows(slices.Repeat(m.features.SD, m.functions))
	return e.Restore(ctx, h, rows, m.outcome.Save(engine.State{"weights": m.inWeights(m.at.Coefficients), "root": root.Data}))
}

// Restore implements engine.Engine. Of the rows it reads only Classes.
func (e Engine) Restore(ctx context.Context, h engine.Hyper, rows engine.Rows, state engine.State) (engine.Posterior, error) {
	features, ok := h.Kernel.Features()
	if !ok {
		return nil, errNoFeatures
	}
	size := e.outputs(rows) * len(features.SD)
	mean, errMean := state.Take("weights", size)
	root, errRoot := state.Take("root", size*size)
	record, errRecord := site.Read(state, engine.Approximate, newton.Unconverged)
	if err := errors.Join(ctx.Err(), errMean, errRoot, errRecord); err != nil {
		return nil, err
	}
	if e.Likelihood != nil {
		return &posterior{record, design.Linear{Features: features, Mean: mean, Root: view(root, size), Offset: h.Offset}, h.Site(e.Likelihood)}, nil
	}
	p := &classes{Record: record, features: features, mean: mean, root: view(root, size)}
	p.Classifier = site.Softmax(rows.Classes, p.moments, record).(engine.Classifier)
	if logOdds, ok := p.Classifier.(engine.Regressor); ok {
		return twoClasses{p, logOdds}, nil
	}
	return p, nil
}

// classes is the posterior of the weights of every class.
type classes struct {
	engine.Record
	engine.Classifier
	features *cov.Features
	mean     []float64
	root     linalg.Matrix
}

// Summarises implements engine.Summariser.
func (*classes) Summarises() {}

// moments is a site.Moments.
func (p *classes) moments(ctx context.Context, x frame.Points, visit func(i int, mean []float64, covariance linalg.Matrix)) {
	phi, release := design.Evaluate(p.features, x)
	defer release()
	byFunction := view(p.mean, phi.Rows)
	means := linalg.New(phi.Cols, byFunction.Rows)
	linalg.Product(ctx, means, 1, phi, linalg.Transposed, byFunction, linalg.Transposed, 0)
	covariances(ctx, phi, p.root, func(i int, covariance linalg.Matrix) { visit(i, means.Row(i), covariance) })
}

// Functions returns the posterior of each class's function less the classes'
// average, about which labels say nothing. That average's mean is already zero.
func (p *classes) Functions() []engine.Posterior {
	width := len(p.features.SD)
	average := linalg.New(width, p.root.Cols)
	for j := range p.root.Rows {
		simd.Axpy(average.Row(j%width), float64(width)/float64(p.root.Rows), p.root.Row(j))
	}
	var functions []engine.Posterior
	for from := 0; from < len(p.mean); from += width {
		root := p.root.Slice(from, from+width, 0, p.root.Cols).Clone()
		simd.Axpy(root.Data, -1, average.Data)
		functions = append(functions, &posterior{Record: p.Record, Linear: design.Linear{Features: p.features, Mean: p.mean[from : from+width], Root: root}})
	}
	return functions
}

type twoClasses struct {
	*classes
	engine.Regressor
}

// posterior is that of one latent function.
type posterior struct {
	engine.Record
	design.Linear
	likelihood obs.Site
}

// Probabilities implements engine.Classifier.
func (p *posterior) Probabilities(ctx context.Context, x frame.Points, dst linalg.Matrix) {
	site.Probabilities(ctx, p, p.likelihood, x, dst)
}

// Cavities fills in each training row's latent distribution with its own site
// taken out.
func (p *posterior) Cavities(ctx context.Context, rows engine.Rows, mean, variance []float64) {
	p.Latent(ctx, rows.X, mean, variance)
	for i, y := range rows.Y {
		mean[i], variance[i] = site.Remove(rows.Site(p.likelihood, i).At(y, mean[i]), mean[i], variance[i])
	}
}
