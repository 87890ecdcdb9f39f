package explain

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// Finding is something to say of a part.
type Finding struct {
	// Part is its place among the Names, or just past them for the noise.
	Part int
	// Text is a sentence without its full stop. It is empty if what the model found
	// is too small to matter, or is not borne out by the rows.
	Text string
	// Share is the variance of its posterior mean over the training rows, as a
	// share of the sum of those of all findings and the residuals.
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

// DenseRows is the most rows that Describe looks at with the exact engine's posterior, and
// linearRows the most with another.
const DenseRows, linearRows = 1000, 4000

// writer describes parts from their kernels, and from their posterior means at some rows.
type writer struct {
	*Decomposition
	units
	columns []frame.Column
	x       frame.Points // in order of the first input
	targets []float64    // transformed
	means   [][]float64  // by part
	// residuals are the targets less all parts. Rest has the variation too, which is what
	// any other part must stand out from, and scatter is its usual size.
	residuals, rest []float64
	scatter         float64
	spread          float64 // of the transformed target
}

func (d *Decomposition) newWriter(ctx context.Context) *writer {
	rows := d.Rows.Sample(linearRows, 0)
	if d.dense != nil {
		rows = d.Rows.Sample(DenseRows, 0)
	}
	rows = rows.Pick(frame.Ascending(rows.X[0]))
	w := &writer{Decomposition: d, columns: d.Hyper.Kernel.Kernel.Columns, x: rows.X, means: d.centredMeans(ctx, rows.X), residuals: rows.Y}
	d.addMean(w.residuals, rows.X)
	w.targets = slices.Clone(w.residuals)
	_, w.spread = frame.Moments(w.targets)
	w.rest = make([]float64, len(w.targets))
	for i, p := range d.parts {
		if floats.Sub(w.residuals, w.means[i]); p.kind == variation && p.gates == nil {
			floats.Add(w.rest, w.means[i])
		}
	}
	floats.Add(w.rest, w.residuals)
	w.scatter = max(d.noise(), robustSize(w.rest))
	w.units = newUnits(d.Model.Model, w.targets, average(w.means[0]), d.noise())
	return w
}

// centredMeans returns each part's posterior mean at the rows, with the averages of
// effects and of steady cycles in the trend.
func (d *Decomposition) centredMeans(ctx context.Context, x frame.Points) [][]float64 {
	means, bySummand := frame.NewPoints(x.Len(), len(d.parts)), linalg.New(len(d.Hyper.Kernel.Kernel.Summands()), x.Len())
	splitter, splits := d.Posterior.(engine.Splitter)
	if splits {
		splitter.PartMeans(ctx, x, bySummand)
	}
	for i, p := range d.parts {
		switch {
		case d.dense != nil:
			d.dense.means(ctx, i, x, means[i])
		case splits:
			for _, summand := range p.summands {
				floats.Add(means[i], bySummand.Row(summand))
			}
		default:
			means[i] = d.meanOf(ctx, p.summands, x)
		}
		if p.hasLevel() {
			level := average(means[i])
			floats.AddConst(-level, means[i])
			floats.AddConst(level, means[0])
		}
	}
	d.addMean(means[0], x)
	return means
}

// Account is what there is to say of a model.
type Account struct {
	// Findings are of the parts in order, and lastly of the noise.
	Findings []Finding
	// Effects has the standard deviation that each input contributes to the function. It
	// is nil but for a series in which each driver acts alone.
	Effects []float64
}

// Describe accounts for the model. The others are the rest of those that a forecast averages.
func (d *Decomposition) Describe(ctx context.Context, others ...Model) Account {
	w := d.newWriter(ctx)
	return Account{w.findings(ctx, others), w.effects()}
}

func (w *writer) findings(ctx context.Context, others []Model) []Finding {
	d, findings := w.Decomposition, w.cycles(ctx)
	noiseSD, shares, asNoise := d.noise(), d.noiseShares(w.x), 0.0
	for i, p := range d.parts[1:] {
		if p.kind == cycle {
			continue
		}
		text := w.part(ctx, p, w.means[i+1])
		f := Finding{i + 1, text, variance(w.means[i+1]) + shares[i+1]*variance(w.residuals)}
		if findings = append(findings, f); f.Text == "" && p.kind == variation && p.gates == nil { // it passes for noise
			noiseSD = math.Hypot(noiseSD, min(math.Sqrt(d.priorVariance(p, w.x)), w.scatter))
			asNoise += f.Share
		}
	}
	stepped := slices.ContainsFunc(findings, func(f Finding) bool { return f.Text != "" && f.Share > 0 && d.parts[f.Part].kind == step })
	alone := flat(w.means[0]) && !slices.ContainsFunc(findings, func(f Finding) bool { return f.Text != "" })
	findings = append(findings,
		Finding{0, capitalised(w.trend(ctx, stepped, others)), variance(w.means[0])},
		Finding{len(d.parts), w.noiseText(noiseSD, alone), shares[len(d.parts)] * variance(w.residuals)})
	slices.SortStableFunc(findings, func(a, b Finding) int { return a.Part - b.Part })
	var total float64
	for _, f := range findings {
		total += f.Share
	}
	findings[len(findings)-1].Share += asNoise
	for i := range findings {
		if total > 0 {
			findings[i].Share /= total
		}
	}
	return findings
}

// effects returns the standard deviation that each input of a series contributes to the
// function, or nil unless each driver acts alone.
func (w *writer) effects() []float64 {
	effects, timed := make([]float64, len(w.columns)), make([]float64, w.x.Len())
	for i, p := range w.parts {
		switch {
		case p.driver:
			effects[p.columns()[0]] = math.Sqrt(variance(w.means[i]))
		case !w.Series || p.unknown != nil || slices.ContainsFunc(p.columns(), func(d int) bool { return d > 0 }):
			return nil
		default:
			floats.Add(timed, w.means[i])
		}
	}
	effects[0] = math.Sqrt(variance(timed))
	return effects
}

// noiseShares divides the residuals between the parts that are noise and, last,
// the likelihood's, by their prior variances.
func (d *Decomposition) noiseShares(x frame.Points) []float64 {
	shares := make([]float64, len(d.parts)+1)
	for i, p := range d.parts {
		if p.kind == noise {
			shares[i] = d.priorVariance(p, x)
		}
	}
	shares[len(d.parts)] = d.noise() * d.noise()
	if total := floats.Sum(shares); total > 0 {
		floats.Scale(1/total, shares)
	}
	return shares
}

func (d *Decomposition) priorVariance(p *part, x frame.Points) float64 {
	variances := make([]float64, x.Len())
	d.Hyper.Kernel.Part(p.summands).Diagonal(variances, x)
	return average(variances)
}

// noise is the root mean square of the rows' noise, known or fitted.
func (d *Decomposition) noise() float64 {
	return math.Hypot(d.Hyper.Noise, math.Sqrt(floats.Sum(d.Rows.Noise)/float64(len(d.Rows.Y))))
}

// matters reports whether a change is large enough to be worth a reader's time.
func (w *writer) matters(change float64) bool {
	return math.Abs(change) > max(0.25*w.scatter, 1e-3*w.spread)
}

// isClear reports whether an estimate is too far from zero to be chance, even as the
// largest of a few dozen.
func (e estimate) isClear() bool { return math.Abs(e.mean) > 3*e.sd }

func average(values []float64) float64 { return floats.Sum(values) / float64(len(values)) }

func variance(values []float64) float64 {
	if flat(values) {
		return 0
	}
	_, sd := frame.Moments(values)
	return sd * sd
}

// robustSize is the standard deviation of normal values about zero, whatever a few others do.
func robustSize(values []float64) float64 {
	const quartile = 0.6745
	sizes := make([]float64, len(values))
	for i, v := range values {
		sizes[i] = math.Abs(v)
	}
	return median(sizes) / quartile
}

// median sorts the values. Of none it is zero.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// differences returns each value less the one before.
func differences(values []float64) []float64 {
	return floats.SubTo(make([]float64, len(values)-1), values[1:], values[:len(values)-1])
}

// usualGap is the median between the distinct ones among sorted values.
func usualGap(sorted []float64) float64 {
	return median(differences(slices.Compact(slices.Clone(sorted))))
}

// flat reports whether values differ by no more than rounding.
func flat(values []float64) bool {
	return slices.Max(values)-slices.Min(values) <= 1e-12*math.Abs(values[0])
}
