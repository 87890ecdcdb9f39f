package glm

import (
	"context"
	"errors"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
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
	w := weights{features, mean, view(root, size)}
	if e.Likelihood != nil {
		return &posterior{record, w, h.Site(e.Likelihood), h.Offset}, nil
	}
	p := classes{record, site.Softmax(rows.Classes, w.moments, record).(engine.Classifier), w}
	if logOdds, ok := p.Classifier.(engine.Regressor); ok {
		return twoClasses{p, logOdds}, nil
	}
	return p, nil
}

type classes struct {
	site.Record
	engine.Classifier
	weights
}

// Functions returns the posterior of each class's function less the classes'
// average, about which labels say nothing. That average's mean is already zero.
func (p classes) Functions() []engine.Posterior {
	width := len(p.features.SD)
	average := linalg.New(width, p.root.Cols)
	for j := range p.root.Rows {
		simd.Axpy(average.Row(j%width), float64(width)/float64(p.root.Rows), p.root.Row(j))
	}
	var functions []engine.Posterior
	for from := 0; from < len(p.mean); from += width {
		root := p.root.Slice(from, from+width, 0, p.root.Cols).Clone()
		simd.Axpy(root.Data, -1, average.Data)
		functions = append(functions, &posterior{Record: p.Record, weights: weights{p.features, p.mean[from : from+width], root}})
	}
	return functions
}

type twoClasses struct {
	classes
	engine.Regressor
}

// weights is the posterior of the weights of the features φ.
type weights struct {
	features *cov.Features
	mean     []float64
	root     linalg.Matrix
}

// Summarises implements engine.Summariser.
func (weights) Summarises() {}

// moments is a site.Moments.
func (w weights) moments(ctx context.Context, x frame.Points, visit func(i int, mean []float64, covariance linalg.Matrix)) {
	phi, release := basis(w.features, x)
	defer release()
	w.visit(ctx, phi, visit)
}

func (w weights) visit(ctx context.Context, phi linalg.Matrix, visit func(i int, mean []float64, covariance linalg.Matrix)) {
	byFunction := view(w.mean, phi.Rows)
	means := linalg.New(phi.Cols, byFunction.Rows)
	linalg.Product(ctx, means, 1, phi, linalg.Transposed, byFunction, linalg.Transposed, 0)
	covariances(ctx, phi, w.root, func(i int, covariance linalg.Matrix) { visit(i, means.Row(i), covariance) })
}

// posterior is that of one latent function.
type posterior struct {
	site.Record
	weights
	likelihood obs.Site
	offset     float64
}

// Weights returns the mean and a square root of the covariance, for the
// features as cov.Features fills them.
func (p *posterior) Weights() (mean []float64, root linalg.Matrix) { return p.mean, p.root }

// Latent implements engine.Regressor.
func (p *posterior) Latent(ctx context.Context, x frame.Points, mean, variance []float64) {
	p.marginals(ctx, nil, p.offset, x, mean, variance)
}

// Part implements engine.Additive.
func (p *posterior) Part(ctx context.Context, summands []int, x frame.Points, mean, variance []float64) {
	p.marginals(ctx, p.features.Within(summands), 0, x, mean, variance)
}

// marginals multiplies the features by mask, unless it is nil.
func (p *posterior) marginals(ctx context.Context, mask []float64, offset float64, x frame.Points, mean, variance []float64) {
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		phi, release := basis(p.features, x.Slice(from, to))
		defer release()
		for j, kept := range mask {
			simd.Affine(phi.Row(j), phi.Row(j), 0, kept)
		}
		p.visit(ctx, phi, func(i int, means []float64, covariance linalg.Matrix) {
			mean[from+i], variance[from+i] = offset+means[0], covariance.At(0, 0)
		})
	})
}

// Joint implements engine.Joint.
func (p *posterior) Joint(ctx context.Context, x frame.Points, mean []float64, covariance linalg.Matrix) {
	phi, release := basis(p.features, x)
	defer release()
	linalg.MulVec(mean, phi, linalg.Transposed, p.mean)
	simd.Affine(mean, mean, p.offset, 1)
	spread := linalg.New(x.Len(), p.root.Cols)
	linalg.Product(ctx, spread, 1, phi, linalg.Transposed, p.root, linalg.Plain, 0)
	linalg.SymmetricProduct(ctx, covariance, 1, spread, linalg.Plain, 0)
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
		mean[i], variance[i] = site.Remove(p.likelihood.At(y, mean[i]), mean[i], variance[i])
	}
}
