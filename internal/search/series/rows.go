package series

import (
	"cmp"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/search/periodogram"
)

// rows are the latest observations, in order of time, which is the first input.
type rows struct {
	frame.Frame
	y, known []float64
	// places are theirs among the caller's rows.
	places []int
	// axis describes all the caller's rows.
	axis periodogram.Axis
	// step is the usual gap between rows, and gaps are each row's from the one before, in steps.
	step float64
	gaps []float64
	// The rows before launch and from stop on are zeros from when the series did not exist.
	launch, stop int
	// shared is set where weights are lent or borrowed.
	shared bool
}

func newRows(f frame.Frame, y, knownVariance []float64, siblings *Siblings) *rows {
	order := frame.Ascending(f.X[0])
	r := &rows{places: order[max(0, len(order)-mostRows):], shared: siblings != nil}
	r.axis = periodogram.Axis{Sampling: periodogram.SamplingOf(frame.Pick(f.X[0], order)), Dated: f.Columns[0].Calendar != nil}
	if siblings != nil && len(y) < leastJudged { // too few to show their step
		r.axis.Step, r.axis.Grid = siblings.sampling.Step, siblings.sampling.Grid
	}
	r.Frame, r.y, r.known = frame.Frame{Columns: f.Columns, X: f.X.Pick(r.places)}, frame.Pick(y, r.places), frame.Pick(knownVariance, r.places)
	if r.step = cmp.Or(r.axis.Step, 1); !r.axis.Grid && r.axis.Span > 0 {
		r.step *= 2
	}
	const digits = 1 << 24 // so that gaps which differ by rounding share their transition
	r.gaps = make([]float64, len(r.y))
	for t := 1; t < len(r.gaps); t++ {
		r.gaps[t] = math.Round((r.X[0][t]-r.X[0][t-1])/r.step*digits) / digits
	}
	return r
}

// on names time for a kernel, where there are other inputs.
func (r *rows) on() []string {
	if len(r.Columns) == 1 {
		return nil
	}
	return []string{r.Columns[0].Name}
}

// timed marks a value on the axis as a length of time, where it is one.
func (r *rows) timed(v param.Value) param.Value {
	v.Years = r.axis.Dated
	return v
}

// expand writes out all that a leaf takes from the data, and evaluates its features. A leaf of
// ours can only be too large, and then has none.
func (r *rows) expand(leaf cov.Tree) (cov.Tree, frame.Points) {
	k, err := cov.Compile(leaf, r.Frame, 1)
	if err != nil {
		return leaf, nil
	}
	f := k.Start()
	expansion, _ := f.FiniteFeatures()
	all := frame.NewPoints(len(r.y), len(expansion.SD))
	expansion.Fill(all, r.X)
	return f.Tree(), all[max(0, slices.IndexFunc(expansion.SD, func(sd float64) bool { return sd > 0 })):]
}
