package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// writer describes parts from their kernels, and from their posterior means at
// the points x.
type writer struct {
	*cov.Function
	transform *obs.Transform
	nouns     []string
	x         frame.Points
	// doubt is the standard deviation of the trend's change across x.
	doubt float64
	// level and spread are the transformed target's.
	level, spread float64
}

func (w writer) part(p *part, mean []float64) string {
	var text string
	switch p.kind {
	case trend:
		text = w.trend(p, mean)
	case cycle:
		text = w.cycle(p, mean)
	case step:
		text = w.step(p, mean)
	case variation:
		text = w.variation(p, mean)
	case effect:
		text = w.effect(p, mean)
	case noise:
		text = w.moreNoise(p)
	default:
		kernel := w.Part(p.summands).Tree()
		text = fmt.Sprintf("a part of about %s with kernel %s", w.swing(mean), kernel.Format(3))
		if b := kernel.Basis; b != nil && len(b.Spec.Terms) == 1 && b.Spec.Terms[0].Name == feature.Linear {
			text = "straight-line effects, together of about " + w.swing(mean)
		}
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func (w writer) noise(sd float64, alone bool) string {
	if alone {
		return "No trend, cycle or other pattern: only noise, with a standard deviation of " + w.size(sd)
	}
	return "Noise with a standard deviation of " + w.size(sd)
}

// moreNoise gives a white term's size where it is largest.
func (w writer) moreNoise(p *part) string {
	variances := make([]float64, w.x.Len())
	w.Part(p.summands).Diagonal(variances, w.x)
	if gates := p.gates; len(gates) == 2 && gates[0].Name == "after" && gates[1].Name == "before" {
		from, to := w.Value(gates[0], "at", 0), w.Value(gates[1], "at", 0)
		inside := slices.DeleteFunc(slices.Clone(w.x[gates[0].Columns[0]]), func(x float64) bool { return x < from || x > to })
		if len(inside) <= 1 {
			return fmt.Sprintf("an outlier at %s, which is set aside", position(w.column(gates[0]), append(inside, (from+to)/2)[0]))
		}
	}
	return "further noise with a standard deviation of " + w.size(math.Sqrt(slices.Max(variances))) + w.when(p)
}

func (w writer) column(leaf *cov.Term) frame.Column { return w.Kernel.Columns[leaf.Columns[0]] }

func (w writer) trend(p *part, mean []float64) string {
	if flat(mean) || !isSeries(w.Function) {
		level, _ := frame.Moments(mean)
		return "a constant level of " + w.value(level)
	}
	first, last := floats.MinIdx(w.x[0]), floats.MaxIdx(w.x[0])
	change, low, high := mean[last]-mean[first], slices.Min(mean), slices.Max(mean)
	noun := "a trend"
	switch {
	case slices.ContainsFunc(p.radial, isRough):
		noun = "a wandering trend"
	case len(p.radial) > 0:
		noun = "a smooth trend"
	case len(p.dot) == 1 && p.dot[0].Degree == 1 && w.transform == obs.None:
		noun = "a straight line"
	case len(p.dot) == 1 && p.dot[0].Degree == 1:
		noun = "a steady trend"
	}
	if high-low < 2*w.doubt {
		return fmt.Sprintf("a level near %s, with no clear trend", w.value((low+high)/2))
	}
	if math.Abs(change) < max((high-low)/2, 2*w.doubt) {
		return fmt.Sprintf("%s between %s and %s, with no lasting direction", noun, w.value(low), w.value(high))
	}
	unit, name := rateUnit(w.Kernel.Columns[0])
	return fmt.Sprintf("%s that %s from %s to %s, by about %s %s", noun, bySign(change, "rises", "falls"),
		w.value(mean[first]), w.value(mean[last]), w.change(change/(w.x[0][last]-w.x[0][first])*unit), name)
}

func (w writer) cycle(p *part, mean []float64) string {
	leaf := p.periodic[0]
	column, period, x := w.column(leaf), w.Value(leaf, "period", 0), w.x[leaf.Columns[0]]
	text := fmt.Sprintf("%s of about ±%s", cycleName(column, period), w.size((slices.Max(mean)-slices.Min(mean))/2))
	var clauses []string
	if len(p.dot) > 0 {
		clauses = append(clauses, w.growth(p.dot[0]))
	} else if w.transform.Multiplies {
		clauses = append(clauses, "grows with the level")
	}
	if high := phase(column, period, x[floats.MaxIdx(mean)]); high != "" {
		clauses = append(clauses, "peaks "+high)
	}
	if len(p.radial) > 0 {
		// Successive cycles correlate as the radial factor does a period apart.
		const manyCycles = 8
		if length := w.Value(p.radial[0], "length", 0); length > manyCycles*period {
			clauses = append(clauses, "slowly changes shape")
		} else {
			clauses = append(clauses, "keeps its shape for about "+duration(w.column(p.radial[0]), length))
		}
	}
	if clauses != nil {
		text += " that " + words.List(clauses)
	}
	return text + w.when(p)
}

// growth describes a linear factor, whose size is least at its center.
func (w writer) growth(leaf *cov.Term) string {
	column, center := w.column(leaf), 0.0
	if leaf.Name == "linear" {
		center = w.Value(leaf, "center", 0)
	}
	along := "with " + column.Name
	if column.Calendar != nil {
		along = "over time"
	}
	return bySign(column.Mean-center, "grows ", "shrinks ") + along
}

func (w writer) step(p *part, mean []float64) string {
	gate := p.gates[0]
	x := w.x[gate.Columns[0]]
	change := mean[floats.MaxIdx(x)] - mean[floats.MinIdx(x)]
	return fmt.Sprintf("a step %s of %s at %s", bySign(change, "up", "down"), w.change(change), w.place(gate))
}

func (w writer) variation(p *part, mean []float64) string {
	if len(p.radial) == 0 {
		return fmt.Sprintf("a change of slope that adds about %s%s", w.swing(mean), w.when(p))
	}
	length := w.Part(p.summands).Lengths()[0]
	text := fmt.Sprintf("%s variation of about %s that fades over %s", texture(p), w.swing(mean), duration(w.Kernel.Columns[0], length))
	if len(p.dot) > 0 {
		text += " and " + w.growth(p.dot[0])
	}
	return text + w.when(p)
}

func (w writer) effect(p *part, mean []float64) string {
	columns := p.columns()
	names := make([]string, len(columns))
	for i, d := range columns {
		if names[i] = w.Kernel.Columns[d].Name; w.nouns != nil {
			names[i] = w.nouns[d]
		}
	}
	const mostNamed = 5
	if len(names) > mostNamed {
		names = []string{fmt.Sprint(len(names), " inputs")}
	}
	shape := texture(p) + " "
	switch {
	case len(columns) == 1 && w.Kernel.Columns[columns[0]].IsCategory():
		shape = ""
	case len(p.radial) > 0 && len(columns) > 1:
		shape += "joint "
	case len(p.radial) > 0:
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
func (w writer) when(p *part) string {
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
func (w writer) place(gate *cov.Term) string {
	column, at := w.column(gate), w.Value(gate, "at", 0)
	next := column.Max
	for _, x := range w.x[gate.Columns[0]] {
		if x >= at {
			next = min(next, x)
		}
	}
	return position(column, next)
}

// value is a level of the target.
func (w writer) value(v float64) string {
	if math.Abs(v) < 1e-6*w.spread {
		v = 0
	}
	return rounded(w.transform.Inverse(v), 4)
}

// change is the size of a rise or fall, from the usual level or as a percentage.
func (w writer) change(v float64) string {
	if w.transform.Multiplies {
		return rounded(100*math.Abs(math.Expm1(v)), 2) + "%"
	}
	return rounded(math.Abs(v)/w.transform.Slope(w.transform.Inverse(w.level)), 2)
}

// size is that of a deviation to either side.
func (w writer) size(v float64) string {
	if w.transform.Multiplies {
		v = math.Log1p(math.Sinh(v)) // midway between the rise and the fall
	}
	return w.change(v)
}

// swing is a part's standard deviation over the rows.
func (w writer) swing(mean []float64) string { return "±" + w.size(math.Sqrt(variance(mean))) }
