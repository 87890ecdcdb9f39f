package explain

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// part describes any part but the trend and the cycles.
func (w *writer) part(ctx context.Context, p *part, mean []float64) string {
	switch {
	case p.kind == calendar:
		return w.days(ctx, p, mean)
	case p.driver:
		return w.driver(ctx, p, mean)
	case p.kind == step:
		return capitalised(w.step(ctx, p, mean))
	case p.kind == variation:
		return capitalised(w.variation(p, mean))
	case p.kind == noise:
		return capitalised(w.moreNoise(p))
	case w.Series && !w.matters(slices.Max(mean)-slices.Min(mean)):
		return ""
	case p.kind == effect:
		return capitalised(w.effect(p, mean))
	}
	kernel := w.Hyper.Kernel.Part(p.summands).Tree()
	if b := kernel.Basis; b != nil && len(b.Spec.Terms) == 1 && b.Spec.Terms[0].Name == feature.Linear {
		return "Straight-line effects, together of about " + w.swing(mean)
	}
	return fmt.Sprintf("A part of about %s with kernel %s", w.swing(mean), kernel.Format(3))
}

func (w *writer) noiseText(sd float64, alone bool) string {
	size := w.size(sd)
	if w.limited {
		noise := obs.Normal{Mean: w.level, Variance: sd * sd}
		mean := noise.Average(w.Function)
		size = rounded(math.Sqrt(noise.Average(func(z float64) float64 { return (w.Function(z) - mean) * (w.Function(z) - mean) })), 2)
	}
	switch {
	case w.spread == 0:
		return ""
	case alone:
		return "No trend, cycle or other pattern: only noise, with a standard deviation of " + size
	}
	return "Noise with a standard deviation of " + size
}

// moreNoise gives a white term's size where it is largest.
func (w *writer) moreNoise(p *part) string {
	variances := make([]float64, w.x.Len())
	w.Hyper.Kernel.Part(p.summands).Diagonal(variances, w.x)
	if gates := p.gates; len(gates) == 2 && gates[0].Name == "after" && gates[1].Name == "before" {
		from, to := w.Hyper.Kernel.Value(gates[0], "at", 0), w.Hyper.Kernel.Value(gates[1], "at", 0)
		inside := slices.DeleteFunc(slices.Clone(w.x[gates[0].Columns[0]]), func(x float64) bool { return x < from || x > to })
		if len(inside) <= 1 {
			return fmt.Sprintf("an outlier at %s, which is set aside", position(w.column(gates[0]), append(inside, (from+to)/2)[0]))
		}
	}
	return "further noise with a standard deviation of " + w.size(math.Sqrt(slices.Max(variances))) + w.when(p)
}

func (w *writer) column(leaf *cov.Term) frame.Column { return w.columns[leaf.Columns[0]] }

// growth describes a linear factor, whose size is least at its center.
func (w *writer) growth(leaf *cov.Term) string {
	column, center := w.column(leaf), 0.0
	if leaf.Name == "linear" {
		center = w.Hyper.Kernel.Value(leaf, "center", 0)
	}
	along := "with " + column.Name
	if column.Calendar != nil {
		along = "over time"
	}
	return bySign(column.Mean-center, "grows ", "shrinks ") + along
}

func (w *writer) effect(p *part, mean []float64) string {
	columns := p.columns()
	names := make([]string, len(columns))
	for i, d := range columns {
		if names[i] = w.columns[d].Name; w.Nouns != nil {
			names[i] = w.Nouns[d]
		}
	}
	const mostNamed = 5
	if len(names) > mostNamed {
		names = []string{fmt.Sprint(len(names), " inputs")}
	}
	shape := texture(p) + " "
	switch {
	case len(columns) == 1 && w.columns[columns[0]].IsCategory():
		shape = ""
	case len(p.radial) > 0 && len(columns) > 1:
		shape += "joint "
	case len(p.radial) > 0:
	case len(p.curves) > 0:
		shape = ""
	case len(p.dot) > 1 || len(p.dot) == 1 && p.dot[0].Degree > 1:
		shape = "polynomial "
	case len(columns) == 1:
		x := w.x[columns[0]]
		shape = bySign(mean[floats.MaxIdx(x)]-mean[floats.MinIdx(x)], "rising", "falling") + " straight-line "
	default:
		shape = "linear "
	}
	return fmt.Sprintf("%s of %s, of about %s%s", indefinite(shape+"effect"), words.List(names), w.swing(mean), w.when(p))
}

func isRough(leaf *cov.Term) bool { return leaf.Name == "matern12" }

func texture(p *part) string {
	if slices.ContainsFunc(p.radial, isRough) {
		return "rough"
	}
	return "smooth"
}

// when says where a part's gates let it act.
func (w *writer) when(p *part) string {
	if len(p.gates) == 0 {
		return ""
	}
	limits := make([]string, len(p.gates))
	for i, gate := range p.gates {
		limits[i] = gate.Name + " " + w.place(gate)
	}
	return ", only " + words.List(limits)
}

// place names the first point at or after a change.
func (w *writer) place(gate *cov.Term) string {
	column, at := w.column(gate), w.Hyper.Kernel.Value(gate, "at", 0)
	next := column.Max
	for _, x := range w.Rows.X[gate.Columns[0]] {
		if x >= at {
			next = min(next, x)
		}
	}
	return position(column, next)
}
