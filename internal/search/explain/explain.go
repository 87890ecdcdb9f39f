// Package explain splits a fitted regression into additive parts, and says in
// plain words what each one is, as far as the rows bear it out.
//
// The parts are not quite the kernel's summands, because the data cannot say
// which summand a constant belongs to, and each would inherit that doubt. So
// everything that is slow beside the data is one part, the trend. It also takes
// each cycle's average over its period, and each effect's average over the rows
// or, for a driver of a series, its value at the usual setting. The parts still
// add up to the function.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Model is a regression under Gaussian noise, with its posterior.
type Model struct {
	// The Transform made the Rows' targets of the user's.
	obs.Model
	Hyper engine.Hyper
	// Like, if set, is the same kernel at other values, which decide what the parts are.
	Like *cov.Function
	// Series says that the first input is time, and any others are drivers.
	Series bool
	// Rows are those to describe, without any that were set aside.
	Rows engine.Rows
	// Posterior, unless it is the exact engine's, leaves with its summand the
	// average of a periodic kernel, and of an effect that is no driver's.
	Posterior engine.Additive
	// Mean is what was subtracted from the target, at point i.
	Mean func(x frame.Points, i int) float64
	// Nouns, if set, are what a sentence calls each column.
	Nouns []string
	// Automatic says that the user has not seen the kernel, so each part is named by its inputs.
	Automatic bool
	// Weight is the model's in a forecast.
	Weight float64
}

// NeedsDense reports whether some part has an average that only the exact engine's
// posterior can give to the trend.
func (m Model) NeedsDense() bool {
	return slices.ContainsFunc(m.split(), func(p *part) bool { return p.periodic != nil || p.kind == effect && !p.driver })
}

func (m Model) split() []*part { return split(cmp.Or(m.Like, m.Hyper.Kernel), m.Series) }

// Decomposition is a model split into parts, of which the first is the trend.
type Decomposition struct {
	Model
	parts []*part
	dense *dense    // or nil
	usual []float64 // a setting of each input
}

// New splits a model.
func New(ctx context.Context, m Model) *Decomposition {
	d := &Decomposition{Model: m, parts: m.split()}
	if exact, ok := m.Posterior.(interface{ AsDual() *engine.Dual }); ok {
		d.dense = newDense(ctx, exact.AsDual(), d.parts)
	}
	if m.Series {
		d.usual = usualSetting(m.Hyper.Kernel.Kernel.Columns, m.Rows.X)
	}
	return d
}

// Names returns a short and distinct name for each part, such as "trend",
// "cycle" and "cycle_2".
func (d *Decomposition) Names() []string {
	names, seen := make([]string, len(d.parts)), map[string]int{}
	for i, p := range d.parts {
		name := p.name()
		if d.Automatic && (p.kind == effect || p.kind == other) {
			name = p.nameByInputs(d.Hyper.Kernel.Kernel)
		}
		if names[i], seen[name] = name, seen[name]+1; seen[name] > 1 {
			names[i] += fmt.Sprint("_", seen[name])
		}
	}
	return names
}

// At returns each part's posterior mean and variance at the points.
func (d *Decomposition) At(ctx context.Context, x frame.Points) (means, variances [][]float64) {
	means, variances = frame.NewPoints(x.Len(), len(d.parts)), frame.NewPoints(x.Len(), len(d.parts))
	for i := range d.parts {
		d.partAt(ctx, i, x, means[i], variances[i])
	}
	d.addMean(means[0], x)
	return means, variances
}

// partAt fills zeros with one part's moments, without the model's Mean.
func (d *Decomposition) partAt(ctx context.Context, i int, x frame.Points, mean, variance []float64) {
	switch p := d.parts[i]; {
	case d.dense != nil:
		d.dense.means(ctx, i, x, mean)
		d.dense.variances(ctx, i, x, variance)
	case p.driver:
		column := p.columns()[0]
		d.fromUsual(ctx, column, x[column], mean, variance)
	case p.kind == trend:
		if summands := d.summands(func(p *part) bool { return p.kind == trend || p.driver }); summands != nil {
			d.Posterior.Part(ctx, summands, d.asUsual(x), mean, variance)
		}
	default:
		d.Posterior.Part(ctx, p.summands, x, mean, variance)
	}
}

func (d *Decomposition) summands(chosen func(*part) bool) (summands []int) {
	for _, p := range d.parts {
		if chosen(p) {
			summands = append(summands, p.summands...)
		}
	}
	return summands
}

func (d *Decomposition) addMean(values []float64, x frame.Points) {
	for i := range values {
		values[i] += d.Mean(x, i)
	}
}

// meanOf is the posterior mean of the sum of some summands. It suits a few points.
func (d *Decomposition) meanOf(ctx context.Context, summands []int, x frame.Points) []float64 {
	mean := make([]float64, x.Len())
	if summands != nil {
		d.Posterior.Part(ctx, summands, x, mean, make([]float64, x.Len()))
	}
	return mean
}
