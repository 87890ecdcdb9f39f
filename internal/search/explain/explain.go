// Package explain splits a fitted regression into additive parts, and says in
// plain words what each one is.
//
// The parts are not quite the kernel's summands, because the data cannot say
// which summand a constant belongs to, and each would inherit that doubt. So
// everything that is slow beside the data is one part, the trend. It also takes
// each cycle's average over its period and, where there are several inputs,
// each effect's average over the rows. The parts still add up to the function.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Model is a regression under Gaussian noise, with its posterior.
type Model struct {
	Hyper engine.Hyper
	// Like, if set, is the same kernel at other values, which decide what the parts are.
	Like *cov.Function
	Rows engine.Rows
	// Posterior is given those rows. One that is not the exact engine's leaves
	// each average with its summand.
	Posterior engine.Additive
	// Mean is what was subtracted from the target, at point i.
	Mean func(x frame.Points, i int) float64
	// Transform made the Rows' targets of the user's.
	Transform *obs.Transform
	// Nouns, if set, are what a sentence calls each column.
	Nouns []string
}

// Decomposition is a model split into parts, of which the first is the trend.
type Decomposition struct {
	model Model
	parts []*part
	dense *dense // or nil
}

// New splits a model.
func New(ctx context.Context, m Model) *Decomposition {
	d := &Decomposition{model: m, parts: split(cmp.Or(m.Like, m.Hyper.Kernel))}
	if exact, ok := m.Posterior.(interface{ AsDual() *engine.Dual }); ok {
		d.dense = newDense(ctx, exact.AsDual(), d.parts)
	}
	return d
}

// Names returns a short and distinct name for each part, such as "trend",
// "cycle" and "cycle_2".
func (d *Decomposition) Names() []string {
	names, seen := make([]string, len(d.parts)), map[string]int{}
	for i, p := range d.parts {
		names[i] = p.name()
		if seen[p.name()]++; seen[p.name()] > 1 {
			names[i] += fmt.Sprint("_", seen[p.name()])
		}
	}
	return names
}

// At returns each part's posterior mean and variance at the points.
func (d *Decomposition) At(ctx context.Context, x frame.Points) (means, variances [][]float64) {
	means, variances = d.means(ctx, x)
	if d.dense != nil {
		for i := range d.parts {
			d.dense.variances(ctx, i, x, variances[i])
		}
	}
	return means, variances
}

// means is At without the dense posterior's variances, which cost n times more.
func (d *Decomposition) means(ctx context.Context, x frame.Points) (means, variances [][]float64) {
	means, variances = frame.NewPoints(x.Len(), len(d.parts)), frame.NewPoints(x.Len(), len(d.parts))
	for i, p := range d.parts {
		switch {
		case d.dense != nil:
			d.dense.means(ctx, i, x, means[i])
		case len(p.summands) > 0:
			d.model.Posterior.Part(ctx, p.summands, x, means[i], variances[i])
		}
	}
	for i := range means[0] {
		means[0][i] += d.model.Mean(x, i)
	}
	return means, variances
}

// Finding is what there is to say of one part.
type Finding struct {
	// Text is a sentence without its full stop.
	Text string
	// Share is the variance of the part's posterior mean over the training rows,
	// as a share of the sum of those of all parts and the residuals.
	Share float64
}

// Sentence gives the text with its share.
func (f Finding) Sentence() string {
	switch percent := 100 * f.Share; {
	case percent == 0 || percent == 100:
		return f.Text + "."
	case percent < 1:
		return f.Text + " (under 1% of the variance)."
	case percent > 99:
		return f.Text + " (over 99% of the variance)."
	default:
		return fmt.Sprintf("%s (%.0f%% of the variance).", f.Text, percent)
	}
}

// SampledRows is the most rows that Findings looks at.
const SampledRows = 1000

// Findings describes each part, and lastly the noise.
func (d *Decomposition) Findings(ctx context.Context) []Finding {
	rows := d.model.Rows.Sample(SampledRows, 0)
	means, _ := d.means(ctx, rows.X)
	residuals := slices.Clone(rows.Y)
	for i := range residuals {
		residuals[i] += d.model.Mean(rows.X, i)
	}
	level, spread := frame.Moments(residuals)
	w := writer{d.model.Hyper.Kernel, d.model.Transform, d.model.Nouns, rows.X, d.doubt(ctx, rows.X), level, spread}
	findings := make([]Finding, len(d.parts)+1)
	for i, p := range d.parts {
		floats.Sub(residuals, means[i])
		findings[i] = Finding{w.part(p, means[i]), variance(means[i])}
	}
	findings[len(d.parts)].Text = w.noise(d.noise(), len(d.parts) == 1 && flat(means[0]))
	for i, share := range d.noiseShares(rows.X) {
		findings[i].Share += share * variance(residuals)
	}
	var total float64
	for _, f := range findings {
		total += f.Share
	}
	for i := range findings {
		if total > 0 {
			findings[i].Share /= total
		}
	}
	return findings
}

// noiseShares divides the residuals between the parts that are noise and, last,
// the likelihood's, by their prior variances.
func (d *Decomposition) noiseShares(x frame.Points) []float64 {
	shares, variances := make([]float64, len(d.parts)+1), make([]float64, x.Len())
	for i, p := range d.parts {
		if p.kind == noise {
			d.model.Hyper.Kernel.Part(p.summands).Diagonal(variances, x)
			shares[i], _ = frame.Moments(variances)
		}
	}
	shares[len(d.parts)] = d.noise() * d.noise()
	if total := floats.Sum(shares); total > 0 {
		floats.Scale(1/total, shares)
	}
	return shares
}

// doubt is the standard deviation of the trend's change from the first point to
// the last, taking its errors there as independent. It is zero without the dense
// posterior, where those errors are mostly a level that cancels.
func (d *Decomposition) doubt(ctx context.Context, x frame.Points) float64 {
	variances := make([]float64, 2)
	if d.dense != nil {
		d.dense.variances(ctx, 0, x.Pick([]int{floats.MinIdx(x[0]), floats.MaxIdx(x[0])}), variances)
	}
	return math.Sqrt(floats.Sum(variances))
}

// noise is the root mean square of the rows' noise, known or fitted.
func (d *Decomposition) noise() float64 {
	rows := d.model.Rows
	return math.Hypot(d.model.Hyper.Noise, math.Sqrt(floats.Sum(rows.Noise)/float64(len(rows.Y))))
}

func variance(values []float64) float64 {
	if flat(values) {
		return 0
	}
	_, sd := frame.Moments(values)
	return sd * sd
}

// flat reports whether values differ by no more than rounding.
func flat(values []float64) bool {
	return slices.Max(values)-slices.Min(values) <= 1e-12*math.Abs(values[0])
}
