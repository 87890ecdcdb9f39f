package ockham

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/gaussian"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/kernel"
)

// Joint returns the mean and covariance of the function at the rows of x,
// without the noise. For a mixture or a log transform, where the posterior is
// not Gaussian, they are still its exact first two moments; near a limit the
// covariances are good to about 1%. It takes O(m²) memory for m rows.
func (p *Posterior) Joint(ctx context.Context, x mat.Matrix) (*gaussian.Normal, error) {
	points, err := model.Of(p).Data.Points(x)
	if err != nil {
		return nil, err
	}
	return result(model.Of(p).Joint(ctx, points))
}

// DrawOptions say which random functions to draw. The zero value works.
type DrawOptions struct {
	// Count is how many; one if zero.
	Count int
	// Seed chooses them. The same seed gives the same functions.
	Seed uint64
	// Inputs, for DrawPrior alone, describes the columns of x. By default they are
	// plain numbers named x1, x2 and so on.
	Inputs []dataset.Column
}

// Draw returns functions from the posterior, one in each row, at the rows of x.
// For a classifier or counts they are of the latent function. It takes O(m³)
// time for m rows of x.
func (p *Posterior) Draw(ctx context.Context, x mat.Matrix, options DrawOptions) (*mat.Dense, error) {
	if options.Inputs != nil {
		return nil, fault.Model("a posterior is drawn on the inputs that it was fitted to; leave Inputs out")
	}
	points, err := model.Of(p).Data.Points(x)
	if err != nil {
		return nil, err
	}
	return result(model.Of(p).Draw(ctx, points, cmp.Or(options.Count, 1), options.Seed))
}

// DrawPrior returns functions from a kernel's zero-mean prior, one in each row,
// at the rows of x. A scale that was left out makes the function about 1 in
// size, and other values come from the spread of x.
func DrawPrior(ctx context.Context, k kernel.Kernel, x mat.Matrix, options DrawOptions) (*mat.Dense, error) {
	points, err := checked.Points(x, options.Inputs, false)
	if err != nil {
		return nil, err
	}
	return result(model.DrawPrior(ctx, treeOf(k), frame.New(points, options.Inputs), cmp.Or(options.Count, 1), options.Seed))
}

// Slopes is the posterior of the function's derivatives, with a row for each
// row asked about and a column for each input. A date's slope is per year, and
// that of a category or of a gap is zero.
type Slopes struct {
	Mean, SD *mat.Dense
}

// Slopes differentiates the function in each input: the latent function, for
// two classes or counts. A kernel with a matern12 or white term has no
// derivative, and is refused. If the automatic model chose one, the slope is that of
// the chord over a fifth of the input's standard deviation each way.
//
// The slopes come from the kernel's own derivatives. A model in weight space or state
// space, or one that learns from other targets, takes the limit of short chords, which
// leaves about 1e-7 of the prior variance as error.
func (p *Posterior) Slopes(ctx context.Context, x mat.Matrix) (*Slopes, error) {
	points, err := model.Of(p).Data.Points(x)
	if err != nil {
		return nil, err
	}
	mean, sd, err := model.Of(p).Slopes(ctx, points)
	return result(&Slopes{mean, sd}, err)
}
