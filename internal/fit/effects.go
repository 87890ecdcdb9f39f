package fit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/encode"
	"github.com/ockham-gp/ockham/internal/obs"
)

// crowded lists the categories whose levels are too many for a kernel that is tuned on
// a sample. Inducing points need one input at least.
func (j job) crowded() (columns []int) {
	for d, c := range j.Data.Columns {
		if len(c.Levels) > mostKernelLevels && len(j.Data.Y) > denseTableRows && (!j.Summable || len(columns)+1 < len(j.Data.Columns)) {
			columns = append(columns, d)
		}
	}
	return columns
}

// fitEffects gives each level of the columns a random effect, from all the rows' errors
// under a trial. It is expectation-maximisation, a column at a time.
func (ts *trials) fitEffects(ctx context.Context, t *trial, columns []int) {
	const steps, widest = 30, 6 // the second in standard deviations, against a wild row
	x, n := t.Encoding.Points(nil, ts.Data.X, ts.Data.Columns), len(ts.Data.Y)
	misses := t.member.Response(ctx, ts.Data.X, 0)
	_, spread := obs.Gaussian{}.Typical(t.tuned.draft.Rows.Y, 0)
	for i, y := range ts.Data.Y {
		misses[i] = t.Effects.At(x, i) + min(max(t.recipe.Transform.Forward(y)-t.member.Offset-misses[i], -widest*spread), widest*spread)
	}
	effects, variances := make(encode.Curves, len(columns)), make(encode.Curves, len(columns))
	noise := floats.Dot(misses, misses) / float64(n)
	for k, d := range columns {
		levels := len(ts.Data.Columns[d].Levels) + 2 // with the unseen one, and the gaps
		effects[k], variances[k] = encode.Curve{Column: d, Values: make([]float64, levels)}, encode.Curve{Column: d, Values: make([]float64, levels), Other: noise}
	}
	doubt := make([]float64, len(columns)) // the mean over the rows of each column's variance
	for range steps {
		for k, d := range columns {
			means, errors, prior := effects[k].Values, variances[k].Values, &variances[k].Other
			sums, counts := make([]float64, len(means)), make([]float64, len(means))
			for i, level := range x[d] {
				misses[i] += means[int(level)]
				sums[int(level)], counts[int(level)] = sums[int(level)]+misses[i], counts[int(level)]+1
			}
			for l := range means {
				shrink := *prior / max(noise+counts[l]**prior, math.SmallestNonzeroFloat64)
				means[l], errors[l] = shrink*sums[l], shrink*noise
			}
			for i, level := range x[d] {
				misses[i] -= means[int(level)]
			}
			*prior, doubt[k] = (floats.Dot(means, means)+floats.Sum(errors))/float64(len(means)), floats.Dot(errors, counts)/float64(n)
		}
		noise = floats.Dot(misses, misses)/float64(n) + floats.Sum(doubt)
	}
	// The kernel will be fitted to errors that these effects have seen, and so finds too
	// little noise by this much.
	for k := range variances {
		floats.AddConst(doubt[k], variances[k].Values)
	}
	t.Effects, t.EffectVariances = effects, variances
}
