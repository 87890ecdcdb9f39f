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

// Patches lists the rows of some patches, which are spread over the inputs. Past the rows
// of a dense model they are smaller, so as to be many enough to stand for all.
func (p Plan) Patches() [][]int {
	const large, small, mostPatches = 1024, 400, 128
	size := large
	if len(p.Rows.Y) > DenseConditioning {
		size = small
	}
	all := vecchia.Cells(p.Kernel.At(p.Theta), p.Rows.X, size)
	return frame.Pick(all, frame.Subset(len(all), mostPatches, 0))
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
