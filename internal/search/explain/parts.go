package explain

import (
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// kind is what sort of thing a part is.
type kind string

const (
	trend     kind = "trend"
	cycle     kind = "cycle"
	step      kind = "step"
	variation kind = "variation" // along the only input
	effect    kind = "effect"    // of some among several inputs
	noise     kind = "noise"     // beyond the likelihood's
	other     kind = "part"
)

// part is one or, for the trend, any number of the kernel's summands.
type part struct {
	kind     kind
	summands []int
	factors
	input string // the only one that an effect depends on, if so
}

func (p *part) name() string {
	if p.input != "" {
		return string(p.kind) + "_" + p.input
	}
	return string(p.kind)
}

// factors are the leaves of a product, or of the trend's summands, by family.
type factors struct {
	periodic, radial, dot, gates, white, unknown []*cov.Term
}

func (fs *factors) add(summand *cov.Term) {
	terms := []*cov.Term{summand}
	if summand.Name == cov.ProductName {
		terms = summand.Terms
	}
	for _, t := range terms {
		switch t.Name {
		case "constant":
		case "periodic":
			fs.periodic = append(fs.periodic, t)
		case "linear", "polynomial":
			fs.dot = append(fs.dot, t)
		case "before", "after":
			fs.gates = append(fs.gates, t)
		case "white":
			fs.white = append(fs.white, t)
		default:
			if t.IsRadial() {
				fs.radial = append(fs.radial, t)
			} else {
				fs.unknown = append(fs.unknown, t)
			}
		}
	}
}

// columns lists the inputs that the factors read.
func (fs *factors) columns() (columns []int) {
	for _, t := range slices.Concat(fs.periodic, fs.radial, fs.dot, fs.gates) {
		columns = append(columns, t.Columns...)
	}
	return slices.Compact(slices.Sorted(slices.Values(columns)))
}

// split sorts the summands into parts.
func split(f *cov.Function) []*part {
	parts := []*part{{kind: trend}}
	for i, summand := range f.Kernel.Summands() {
		p := &part{summands: []int{i}}
		p.add(summand)
		if p.kind = p.classify(f); p.kind == trend {
			parts[0].summands = append(parts[0].summands, i)
			parts[0].add(summand)
			continue
		}
		if columns := p.columns(); p.kind == effect && len(columns) == 1 {
			p.input = f.Kernel.Columns[columns[0]].Name
		}
		parts = append(parts, p)
	}
	return parts
}

func (fs *factors) classify(f *cov.Function) kind {
	// A length of half the span leaves room for one bend or so.
	brief := func(t *cov.Term) bool { return f.Value(t, "length", 0) < span(f.Kernel.Columns[0])/2 }
	switch {
	case len(fs.white) > 0:
		return noise
	case len(fs.unknown) > 0 || len(fs.periodic) > 1 || len(fs.periodic) == 1 && len(fs.periodic[0].Columns) > 1:
		return other
	case len(fs.periodic) == 1:
		return cycle
	case len(fs.columns()) == 0:
		return trend
	case len(fs.gates) == 1 && len(fs.radial)+len(fs.dot) == 0:
		return step
	case !isSeries(f):
		return effect
	case len(fs.gates) > 0 || slices.ContainsFunc(fs.radial, brief):
		return variation
	}
	return trend
}

func isSeries(f *cov.Function) bool {
	return len(f.Kernel.Columns) == 1 && !f.Kernel.Columns[0].IsCategory()
}

func span(c frame.Column) float64 { return c.Max - c.Min }
