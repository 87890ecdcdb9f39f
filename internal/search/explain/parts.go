package explain

import (
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// kind is what sort of thing a part is.
type kind string

const (
	trend     kind = "trend"
	cycle     kind = "cycle"
	calendar  kind = "days" // holidays, events and other special ones
	step      kind = "step"
	variation kind = "variation" // along a series
	effect    kind = "effect"    // of some among several inputs
	noise     kind = "noise"     // beyond the likelihood's
	other     kind = "part"
)

// part is some of the kernel's summands.
type part struct {
	kind     kind
	summands []int
	factors
	input string // the only one that an effect depends on, if so
	// driver marks an effect in a series whose input no other part reads.
	driver bool
}

func (p *part) name() string {
	if p.input != "" {
		return string(p.kind) + "_" + p.input
	}
	return string(p.kind)
}

// nameByInputs is as "effect_age_dose", or "effect_10_inputs" where they are many.
func (p *part) nameByInputs(k *cov.Kernel) string {
	const mostNamed = 3
	var columns []int
	for _, i := range p.summands {
		for _, leaf := range k.Summands()[i].Leaves() {
			columns = append(columns, leaf.Columns...)
		}
	}
	if columns = slices.Compact(slices.Sorted(slices.Values(columns))); len(columns) > mostNamed {
		return fmt.Sprintf("%s_%d_inputs", effect, len(columns))
	}
	name := string(effect)
	for _, d := range columns {
		name += "_" + k.Columns[d].Name
	}
	return name
}

// factors are the leaves of a part's summands, by family. Waves, days and curves are
// bases: of harmonics, of special days, and any other along one input.
type factors struct {
	periodic, waves, days, curves, radial, dot, gates, white, unknown []*cov.Term
}

func (fs *factors) add(summand *cov.Term, series bool) {
	terms := []*cov.Term{summand}
	if summand.Name == cov.ProductName {
		terms = summand.Terms
	}
	for _, t := range terms {
		family := &fs.unknown
		switch {
		case t.Name == "constant":
			continue
		case t.Name == "periodic":
			family = &fs.periodic
		case t.Name == "linear", t.Name == "polynomial":
			family = &fs.dot
		case t.Name == "before", t.Name == "after":
			family = &fs.gates
		case t.Name == "white":
			family = &fs.white
		case t.IsRadial():
			family = &fs.radial
		case t.Name != cov.BasisName || !series || len(t.Columns) != 1:
		case t.Columns[0] > 0, isBasisOf(t, feature.Constant, feature.Linear, feature.Polynomial):
			family = &fs.curves
		case isBasisOf(t, feature.Fourier) && len(t.Basis().Spec.Terms) == 1 && (len(terms) == 1 || !t.Basis().Spec.HasConstant()):
			family = &fs.waves
		case isBasisOf(t, feature.Days) && len(terms) == 1 && !t.Basis().Spec.HasConstant():
			family = &fs.days
		}
		*family = append(*family, t)
	}
}

func isBasisOf(leaf *cov.Term, names ...string) bool {
	return !slices.ContainsFunc(leaf.Basis().Spec.Terms, func(t feature.Term) bool { return !slices.Contains(names, t.Name) })
}

// columns lists the inputs that the factors read.
func (fs *factors) columns() (columns []int) {
	for _, t := range slices.Concat(fs.periodic, fs.waves, fs.days, fs.curves, fs.radial, fs.dot, fs.gates) {
		columns = append(columns, t.Columns...)
	}
	return slices.Compact(slices.Sorted(slices.Values(columns)))
}

// cycles lists the leaves that repeat.
func (fs *factors) cycles() []*cov.Term { return slices.Concat(fs.periodic, fs.waves) }

func period(f *cov.Function, leaf *cov.Term) float64 {
	if leaf.Name == cov.BasisName {
		return leaf.Basis().Spec.Terms[0].Period[0]
	}
	return f.Value(leaf, "period", 0)
}

// nests reports whether one period is a small multiple of the other, as a week is of a
// day. The longer cycle can then take any shape that the shorter can.
func nests(a, b float64) bool {
	const mostRepeats, tolerance = 31, 1e-3
	ratio := max(a, b) / min(a, b)
	return ratio < mostRepeats+tolerance && math.Abs(ratio-math.Round(ratio)) < tolerance
}

// split sorts the summands into parts. In a series, time is the first input.
func split(f *cov.Function, series bool) []*part {
	parts, summands := []*part{{kind: trend}}, f.Kernel.Summands()
	for i, summand := range summands {
		p := &part{summands: []int{i}}
		p.add(summand, series)
		p.kind = p.classify(f, series)
		if columns := p.columns(); p.kind == effect && len(columns) == 1 {
			p.input = f.Kernel.Columns[columns[0]].Name
		}
		if j := slices.IndexFunc(parts, func(earlier *part) bool { return earlier.takes(f, p, series) }); j >= 0 {
			parts[j].summands = append(parts[j].summands, i)
			parts[j].add(summand, series)
		} else {
			parts = append(parts, p)
		}
	}
	for _, p := range parts {
		p.driver = series && p.input != "" && p.isOnlyReader(summands)
	}
	return parts
}

// takes reports whether a further summand belongs to the part, because no data could
// tell the two apart or no reader would want to.
func (p *part) takes(f *cov.Function, more *part, series bool) bool {
	switch {
	case p.kind != more.kind:
		return false
	case p.kind == cycle:
		return more.waves != nil && slices.ContainsFunc(p.waves, func(t *cov.Term) bool { return nests(period(f, t), period(f, more.waves[0])) })
	case p.kind == effect:
		return series && p.input != "" && p.input == more.input
	}
	return p.kind == trend || p.kind == calendar
}

func (p *part) isOnlyReader(summands []*cov.Term) bool {
	d := p.columns()[0]
	for i, summand := range summands {
		if !slices.Contains(p.summands, i) && slices.ContainsFunc(summand.Leaves(), func(t *cov.Term) bool { return slices.Contains(t.Columns, d) }) {
			return false
		}
	}
	return true
}

func (fs *factors) classify(f *cov.Function, series bool) kind {
	// A length of half the span leaves room for one bend or so.
	brief := func(t *cov.Term) bool { return f.Value(t, "length", 0) < span(f.Kernel.Columns[0])/2 }
	switch columns, cycles := fs.columns(), fs.cycles(); {
	case len(fs.white) > 0:
		return noise
	case len(fs.unknown) > 0 || len(cycles) > 1 || len(cycles) == 1 && len(cycles[0].Columns) > 1:
		return other
	case len(cycles) == 1:
		return cycle
	case len(fs.days) > 0:
		return calendar
	case len(columns) == 0:
		return trend
	case len(fs.gates) == 1 && len(fs.radial)+len(fs.dot)+len(fs.curves) == 0:
		return step
	case !series || columns[len(columns)-1] > 0:
		return effect
	case len(fs.gates) > 0 || slices.ContainsFunc(fs.radial, brief):
		return variation
	}
	return trend
}

func span(c frame.Column) float64 { return c.Max - c.Min }

// hasLevel reports whether the part's summands can hold a constant that is the trend's.
func (p *part) hasLevel() bool {
	return p.kind == effect || slices.ContainsFunc(p.waves, func(t *cov.Term) bool { return t.Basis().Spec.HasConstant() })
}
