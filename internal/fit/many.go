package fit

import (
	"context"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/num/par"
)

// Many fits the wanted ones among sibling series, each as Series would. All have the same
// columns, with one calendar and one list of levels, though a series may have a single row, or
// only a plan.
//
// Each outcome goes to keep, from any goroutine, so that few models are ever held whole. A
// series that fails stops nothing.
func Many(ctx context.Context, spec Spec, siblings []dataset.Data, wanted []int, options Options, keep func(series int, r *Result, err error)) error {
	step, each := options.stage("fitting series", len(wanted)), options
	each.Progress = nil
	return par.Try(ctx, len(wanted), func(k int) error {
		defer step()
		r, err := Series(ctx, spec, siblings[wanted[k]], each)
		keep(wanted[k], r, err)
		return ctx.Err()
	})
}
