package explain

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
)

// trend tells where the first part has gone, and where it is expected to go.
func (w *writer) trend(ctx context.Context, stepped bool, others []Model) string {
	mean, t, aside := w.means[0], w.x[0], ""
	if stepped {
		aside = "apart from any step, "
	}
	if flat(mean) || !w.Series {
		return aside + "a constant level of " + w.value(average(mean))
	}
	last, least := len(t)-1, 3*w.doubt(ctx)
	change, low, high := mean[last]-mean[0], slices.Min(mean), slices.Max(mean)
	if high-low < least || !w.matters(high-low) {
		return fmt.Sprintf("%sa level near %s, with no clear trend", aside, w.value((low+high)/2))
	}
	// The rows of the last third must lie on that side of those of the first.
	seen, third := floats.AddTo(make([]float64, len(t)), mean, w.rest), (len(t)+2)/3
	if math.Abs(change) < max((high-low)/2, least) || change*(average(seen[len(t)-third:])-average(seen[:third])) <= 0 {
		return fmt.Sprintf("%s%s between %s and %s, with no lasting direction", aside, w.trendName(), w.value(low), w.value(high))
	}
	unit, name := rateUnit(w.columns[0])
	ends := fmt.Sprintf(" from %s to %s,", w.value(mean[0]), w.value(mean[last]))
	if stepped { // the rows were never at one of them
		ends = ""
	}
	return fmt.Sprintf("%s%s that %s%s by about %s %s, and is expected to %s", aside, w.trendName(), bySign(change, "rises", "falls"),
		ends, w.rate(mean[0], mean[last], (t[last]-t[0])/unit), name, w.outlook(ctx, change, others))
}

// trendName goes by the kernel only as far as the trend really leaves a straight line.
func (w *writer) trendName() string {
	const slight = 0.05 // of its range
	p, mean, t := w.parts[0], w.means[0], w.x[0]
	last, bend := len(t)-1, 0.0
	for i := range t {
		bend = max(bend, math.Abs(mean[i]-mean[0]-(mean[last]-mean[0])*(t[i]-t[0])/(t[last]-t[0])))
	}
	switch bend /= slices.Max(mean) - slices.Min(mean); {
	case bend < 1e-6 && w.Transform == obs.None:
		return "a straight line"
	case bend < slight:
		return "a steady trend"
	case slices.ContainsFunc(p.radial, isRough):
		return "a wandering trend"
	case len(p.radial) > 0:
		return "a smooth trend"
	}
	return "a trend"
}

// doubt is the standard deviation of the trend's change from the first row to the
// last, taking its errors there as independent. A filter knows the last at no cost, and
// the first is much alike.
func (w *writer) doubt(ctx context.Context) float64 {
	ends, found := w.x.Pick([]int{0, w.x.Len() - 1}), frame.NewPoints(2, 2)
	// Any part that shares the level must be counted in, or its doubt would be the trend's.
	summands := w.summands(func(p *part) bool { return p.kind == trend || p.hasLevel() })
	switch {
	case w.dense != nil && !slices.ContainsFunc(w.parts, func(p *part) bool { return p.kind == cycle && p.hasLevel() }):
		w.dense.variances(ctx, 0, ends, found[1])
	case summands != nil:
		w.Posterior.Part(ctx, summands, w.asUsual(ends.Pick([]int{1, 1})), found[0], found[1])
	}
	return math.Sqrt(floats.Sum(found[1]))
}

// outlook compares the change over the rows with what the models together foresee, over
// half as long again.
func (w *writer) outlook(ctx context.Context, change float64, others []Model) string {
	const (
		same   = 0.75 // of the pace so far
		slight = 0.2
	)
	quarter := (w.usual[0] - w.x[0][0]) / 4
	x := w.varying(0, []float64{w.usual[0], w.usual[0] + quarter, w.usual[0] + 2*quarter})
	ahead, total := make([]float64, x.Len()), 0.0
	for k, m := range append([]Model{w.Model}, others...) {
		d, weight := w.Decomposition, max(m.Weight, 1e-9)
		if k > 0 {
			d = &Decomposition{Model: m, parts: m.split()}
		}
		levels := d.meanOf(ctx, d.summands(func(p *part) bool { return p.kind == trend || p.kind == step || p.driver }), x)
		d.addMean(levels, x)
		for i, level := range levels {
			ahead[i] += weight * m.Function(level)
		}
		total += weight
	}
	for i, y := range ahead {
		ahead[i] = w.Transform.Forward(y / total)
	}
	soon, later := (ahead[1]-ahead[0])/(change/4), (ahead[2]-ahead[1])/(change/4)
	switch {
	case soon+later < -2*slight:
		return "turn " + bySign(change, "down", "up")
	case later > same:
		return "keep " + bySign(change, "rising", "falling")
	case later > slight:
		return bySign(change, "rise", "fall") + " more slowly"
	}
	return "level off"
}
