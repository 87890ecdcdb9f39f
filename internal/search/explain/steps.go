package explain

import (
	"context"
	"fmt"
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// step calls a change of level a step only if the rows on either side of it show one.
// One that the trend undoes becomes part of the trend.
func (w *writer) step(ctx context.Context, p *part, mean []float64) string {
	const (
		longestGap = 4.5 // steps, which a long weekend is within
		sure       = 4   // standard deviations, since its place was the best of many
	)
	gate := p.gates[0]
	column, order := w.column(gate), frame.Ascending(w.x[gate.Columns[0]])
	x, last := frame.Pick(w.x[gate.Columns[0]], order), len(order)-1
	ends := frame.NewPoints(2, 2)
	w.Posterior.Part(ctx, p.summands, w.x.Pick([]int{order[0], order[last]}), ends[0], ends[1])
	change := estimate{ends[0][1] - ends[0][0], math.Abs(math.Sqrt(ends[1][1]) - math.Sqrt(ends[1][0]))} // one weight scales both
	after := sort.SearchFloat64s(x, w.Hyper.Kernel.Value(gate, "at", 0))
	if after == 0 || after > last || math.Abs(change.mean) < sure*change.sd || !w.matters(change.mean) {
		return ""
	}
	// What is seen is the step with all that could stand in for it or cancel it, less the trend's usual pace.
	seen, level := make([]float64, len(x)), 0.0
	pace := (w.means[0][order[last]] - w.means[0][order[0]]) / (x[last] - x[0])
	for k, i := range order {
		seen[k] = mean[i] + w.means[0][i] + w.rest[i] - pace*x[k]
	}
	for i, q := range w.parts {
		if q.kind == trend || q.kind == step {
			level += w.means[i][order[after-1]]
		}
	}
	size, noun := w.at(level).change(change.mean), bySign(change.mean, "rise", "fall")
	switch {
	case w.Series && gate.Columns[0] == 0 && w.undoes(after, change.mean):
		floats.Add(w.means[0], mean) // apart, each would tell of a change that never came about
		clear(mean)
		return fmt.Sprintf("a %s of %s at %s, which did not last", noun, size, w.place(gate))
	case x[after]-x[after-1] > longestGap*usualGap(x):
		return fmt.Sprintf("a %s of %s at some time between %s and %s", noun, size, position(column, x[after-1]), position(column, x[after]))
	case jump(seen, after, change.mean)/change.mean < 0.6:
		return fmt.Sprintf("a gradual %s of %s around %s", noun, size, position(column, x[after]))
	}
	return fmt.Sprintf("a step %s of %s at %s", bySign(change.mean, "up", "down"), size, w.place(gate))
}

// undoes reports whether the trend soon makes up for most of a change at a row, beyond its
// median pace.
func (w *writer) undoes(row int, change float64) bool {
	const soon, most = 6, 0.6 // one part in so many of the rows; a share of the change
	t, mean := w.x[0], w.means[0]
	var paces []float64
	for i := 1; i < len(t); i++ {
		if t[i] > t[i-1] {
			paces = append(paces, (mean[i]-mean[i-1])/(t[i]-t[i-1]))
		}
	}
	end := min(row+len(t)/soon, len(t)-1)
	return (mean[end]-mean[row]-median(paces)*(t[end]-t[row]))/change < -most
}

// jump is the change in the average from just before a place to just after, over as few
// values as can show one of the expected size through their noise.
func jump(values []float64, after int, expected float64) float64 {
	const clearly = 6 // standard errors
	ratio := clearly * robustSize(differences(values)) / expected
	count := int(math.Ceil(min(max(ratio*ratio, 1), float64(len(values)))))
	return average(values[after:min(after+count, len(values))]) - average(values[max(0, after-count):after])
}

// variation is told only if what it describes really lingers from one row to the next.
func (w *writer) variation(p *part, mean []float64) string {
	if !w.matters(0.6 * math.Sqrt(variance(mean))) { // a smoother finds that much in plain noise
		return ""
	}
	if len(p.radial) == 0 {
		return fmt.Sprintf("a change of slope that adds about %s%s", w.swing(mean), w.when(p))
	}
	length := w.Hyper.Kernel.Part(p.summands).Lengths()[0]
	if p.gates == nil && !w.lingers(length) {
		return ""
	}
	text := fmt.Sprintf("%s variation of about %s that fades over %s", texture(p), w.swing(mean), duration(w.columns[0], length))
	if len(p.dot) > 0 {
		text += " and " + w.growth(p.dot[0])
	}
	return text + w.when(p)
}

// lingers reports whether the rest is correlated between neighbouring rows within a length.
func (w *writer) lingers(length float64) bool {
	var earlier, later []float64
	t, reach := w.x[0], max(length, 1.5*usualGap(w.x[0]))
	for i := 1; i < len(t); i++ {
		if t[i]-t[i-1] <= reach {
			earlier, later = append(earlier, w.rest[i-1]), append(later, w.rest[i])
		}
	}
	least := max(0.15, 2/math.Sqrt(float64(len(later))))
	return floats.Dot(earlier, later) > least*floats.Norm(earlier, 2)*floats.Norm(later, 2)
}
