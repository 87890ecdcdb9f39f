package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/encode"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/logvariance"
)

// Each revision here maximises the density of the rows given their cavities, and leaves
// the cavities as the revised model would have them.

// misses returns, for each row that is not wild, the square of its error and the variance
// expected of that. A row on a limit has the error that is expected beyond it.
func (t *trial) misses(cavities []obs.Component) (rows []int, squares, variances []float64) {
	rows = frame.Others(len(cavities), t.wild)
	for _, i := range rows {
		c, noise := cavities[i], obs.Noise(cavities[i].Likelihood)
		s, variance := c.StandIn(t.Data.Y[i]), c.Function.Variance+c.Known+noise*noise
		miss := s.Value - c.Function.Mean
		square := miss * miss
		if t.Limits.Reached(t.Data.Y[i]) {
			seen := variance / (variance + s.Variance)
			square = seen*seen*square + (1-seen)*variance
		}
		squares, variances = append(squares, square), append(variances, variance)
	}
	return rows, squares, variances
}

// guessHidden returns the encoding with, for each input, the mean square by which the
// function moves when that input is blanked.
func guessHidden(ctx context.Context, m *model.Member, e encode.Encoding, x frame.Points, wanted func(d int) bool) encode.Encoding {
	const mostRows = 64
	e, x = slices.Clone(e), x.Pick(frame.Spaced(x.Len(), mostRows))
	base := m.Response(ctx, x, 0)
	// A number with no length of its own is one of very many, or is not read, and hides next to nothing.
	tells := make([]bool, len(m.Hyper.Kernel.Kernel.Columns))
	for _, slot := range m.Hyper.Kernel.Kernel.Slots {
		if slot.Role == param.Length && slot.Column >= 0 {
			tells[slot.Column] = true
		}
	}
	for d := range e {
		if (tells[d] || m.Hyper.Kernel.Kernel.Columns[d].IsCategory()) && wanted(d) {
			blanked := slices.Clone(x)
			blanked[d] = slices.Repeat([]float64{math.NaN()}, x.Len())
			moves, known := m.Response(ctx, blanked, 0), float64(max(1, len(frame.Known(x[d]))))
			floats.Sub(moves, base)
			if e[d].Hidden = floats.Dot(moves, moves) / known; e[d].Flagged {
				// The average move is what a gap tells, and not what it hides.
				e[d].Hidden = max(0, e[d].Hidden-math.Pow(floats.Sum(moves)/known, 2))
			}
		}
	}
	return e
}

func (t *trial) hasGaps(d int) bool { return slices.ContainsFunc(t.Data.X[d], math.IsNaN) }

// reviseHidden learns what each gap hides from the rows that have one, starting from
// guessHidden and drawn towards it.
func (t *trial) reviseHidden(ctx context.Context, cavities []obs.Component) bool {
	const steps, priorRows = 8, 4
	gapped := slices.DeleteFunc(frame.All(len(t.Encoding)), func(d int) bool { return !t.hasGaps(d) })
	if len(gapped) == 0 {
		return false
	}
	guess := guessHidden(ctx, t.member, t.Encoding, t.Data.X, t.hasGaps)
	e := slices.Clone(guess)
	rows, squares, variances := t.misses(cavities)
	for range steps {
		for _, d := range gapped {
			found, expected := priorRows*guess[d].Hidden, priorRows*e[d].Hidden
			for k, i := range rows {
				if math.IsNaN(t.Data.X[d][i]) {
					variance := variances[k] - t.Encoding.Hidden(t.Data.X, i) + e.Hidden(t.Data.X, i)
					share := e[d].Hidden / variance
					found, expected = found+share*share*squares[k], expected+share*e[d].Hidden
				}
			}
			if expected > 0 {
				e[d].Hidden *= found / expected
			}
		}
	}
	for i := range cavities {
		cavities[i].Function.Variance += e.Hidden(t.Data.X, i) - t.Encoding.Hidden(t.Data.X, i)
	}
	t.Encoding = e
	return true
}

// reviseTails moves each free parameter of the likelihood in turn, by shrinking steps.
func (t *trial) reviseTails(cavities []obs.Component) {
	slots := obs.Slots(t.recipe.Likelihood, t.tuned.draft.Noise().Typical)
	_, values := obs.Parameters(t.recipe.Likelihood)
	rows := frame.Others(len(cavities), t.wild)
	height := func() (sum float64) {
		t.recipe.Likelihood = obs.With(t.recipe.Likelihood, values)
		for i := range cavities {
			cavities[i].Likelihood = t.recipe.Likelihood
		}
		for _, i := range rows {
			sum += obs.Mixture(cavities[i : i+1]).LogDensity(t.Data.Y[i])
		}
		return sum
	}
	best := height()
	for _, step := range []float64{2, 2, 1.4, 1.4, 1.15, 1.05} {
		for k, slot := range slots {
			for _, factor := range []float64{1 / step, step} {
				old := values[k]
				if values[k] *= factor; values[k] >= slot.Lower && values[k] <= slot.Upper && (!slot.IsNoise() || t.noise().Kind != param.Fixed) {
					if tried := height(); tried > best {
						best = tried
						break
					}
				}
				values[k] = old
			}
		}
	}
	height()
	t.settled = true
}

// reviseVarying fits the log of the noise's variance. The likelihood's own noise becomes
// a floor under it.
func (t *trial) reviseVarying(ctx context.Context, cavities []obs.Component) bool {
	rows, squares, variances := t.misses(cavities)
	x, noise := t.tuned.draft.frame, obs.Noise(t.recipe.Likelihood)
	older, typical := make([]float64, len(cavities)), 0.0
	for i := range older {
		if t.LogNoise != nil {
			older[i] = math.Exp(t.LogNoise.At(x.X, i))
		}
		typical += (noise*noise + older[i]) / float64(len(older))
	}
	for k, i := range rows {
		variances[k] = max(0, variances[k]-older[i]-noise*noise) + noiseFloor*noiseFloor*typical
	}
	curves, gain := logvariance.Fit(ctx, frame.Frame{Columns: x.Columns, X: x.X.Pick(rows)}, squares, variances, typical)
	if curves == nil || gain < leastGain && t.LogNoise == nil && !t.VaryingNoise {
		t.varies = false
		return false
	}
	t.LogNoise, t.recipe.Likelihood, t.settled = curves, obs.WithNoise(t.recipe.Likelihood, noiseFloor*math.Sqrt(typical)), true
	for i := range cavities {
		cavities[i].Likelihood, cavities[i].Known = t.recipe.Likelihood, max(0, cavities[i].Known-older[i])+math.Exp(curves.At(x.X, i))
	}
	return true
}

// widening is the share by which the variance must grow for the usual interval to hold
// the rows that it should. Each value that was tuned on these rows makes their errors
// look smaller than those of new rows will be, by as much as Akaike found.
func (t *trial) widening(averaged bool, copies []int) float64 {
	const leastRows, normalEdge = 100, 1.96
	var sizes []float64
	rows, all := t.standardErrors()
	for k, i := range rows {
		if _, copied := slices.BinarySearch(copies, i); !copied { // a copy is predicted from its original
			sizes = append(sizes, all[k])
		}
	}
	if _, heavy := t.recipe.Likelihood.(obs.HeavyTailed); heavy || len(sizes) < leastRows {
		return 0
	}
	tuned := 0
	if !averaged {
		tuned = len(t.tuned.optima[0].Theta)
	}
	for _, curve := range t.LogNoise {
		tuned += len(curve.Values)
	}
	slices.Sort(sizes)
	edge := sizes[int(model.DefaultLevel*float64(len(sizes)))] / normalEdge
	return max(0, edge*edge*math.Exp(float64(tuned)/float64(len(sizes)))-1)
}

// standardErrors are those of the rows that are not wild, in size.
func (t *trial) standardErrors() (rows []int, sizes []float64) {
	rows, sizes, variances := t.misses(t.cavities)
	for k := range sizes {
		sizes[k] = math.Sqrt(sizes[k] / variances[k])
	}
	return rows, sizes
}

func (t *trial) hasHeavyTails() bool {
	const leastKurtosis = 4.5
	_, sizes := t.standardErrors()
	floats.Mul(sizes, sizes)
	return len(t.wild) > 2 || floats.Dot(sizes, sizes)*float64(len(sizes)) > leastKurtosis*math.Pow(floats.Sum(sizes), 2)
}
