package route

import (
	"context"

	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/engine/vecchia"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// A patch is all the rows in a small region. Its exact model costs as little as a random
// subset's, and yet sees the finest detail.

// Patches lists the rows of some patches, which are spread over the inputs.
func (p Plan) Patches() [][]int {
	const mostRows = 1024
	all := vecchia.Cells(p.Kernel.At(p.Theta), p.Rows.X, mostRows)
	return frame.Pick(all, frame.Spaced(len(all), DenseConditioning/len(all[0])+1))
}

// Evidence is the exact one of the patches, were they independent.
func (p Plan) Evidence(ctx context.Context, patches [][]int) (float64, error) {
	h, each := p.Hyper(p.Theta), make([]float64, len(patches))
	err := par.Try(ctx, len(patches), func(k int) (err error) {
		each[k], err = exact.Engine{}.Objective(p.Rows.Pick(patches[k]))(ctx, h, nil)
		return err
	})
	return simd.Sum(each), err
}
