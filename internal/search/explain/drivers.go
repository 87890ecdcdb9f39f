package explain

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// usualSetting is the last time, with each category's commonest level and each number's
// median. For a number with two values it is the lower, so that a flag that is off adds nothing.
func usualSetting(columns []frame.Column, x frame.Points) []float64 {
	usual := []float64{slices.Max(x[0])}
	for d := 1; d < len(x); d++ {
		sorted := slices.Sorted(slices.Values(x[d]))
		switch median := sorted[len(sorted)/2]; {
		case columns[d].IsCategory():
			usual = append(usual, float64(floats.MaxIdx(frame.Shares(sorted, len(columns[d].Levels)))))
		case len(slices.Compact(sorted)) == 2:
			usual = append(usual, sorted[0])
		default:
			usual = append(usual, median)
		}
	}
	return usual
}

// asUsual returns the points with every driver at its usual setting.
func (d *Decomposition) asUsual(x frame.Points) frame.Points {
	x = slices.Clone(x)
	for _, p := range d.parts {
		if p.driver {
			column := p.columns()[0]
			x[column] = simd.Fill(make([]float64, x.Len()), d.usual[column])
		}
	}
	return x
}

// varying returns points that have the usual setting in all but one column.
func (d *Decomposition) varying(column int, values []float64) frame.Points {
	x := frame.NewPoints(len(values), len(d.usual))
	for c, v := range d.usual {
		simd.Fill(x[c], v)
	}
	x[column] = values
	return x
}

// estimate is a posterior mean with its standard deviation.
type estimate struct{ mean, sd float64 }

// contrasts returns the change in the function as a driver goes from one of the values to
// another, by their places. No other part reads it, so all the others cancel.
func (d *Decomposition) contrasts(ctx context.Context, column int, values []float64) func(from, to int) estimate {
	mean, c := make([]float64, len(values)), linalg.New(len(values), len(values))
	d.Posterior.(engine.Joint).Joint(ctx, d.varying(column, values), mean, c)
	return func(i, j int) estimate {
		return estimate{mean[j] - mean[i], math.Sqrt(max(0, c.At(i, i)+c.At(j, j)-2*c.At(max(i, j), min(i, j))))}
	}
}

// fromUsual fills zeros with the moments of the change as a driver leaves its usual setting.
func (d *Decomposition) fromUsual(ctx context.Context, column int, values, mean, variance []float64) {
	const together = 32 // values, which cost their square
	found := map[float64]estimate{}
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(values))), together) {
		change := d.contrasts(ctx, column, append(some, d.usual[column]))
		for i, v := range some {
			found[v] = change(len(some), i)
		}
	}
	for i, v := range values {
		if e := found[v]; v != d.usual[column] {
			mean[i], variance[i] = e.mean, e.sd*e.sd
		}
	}
}

// driver tells what a driver does, in its own units and the target's.
func (w *writer) driver(ctx context.Context, p *part, mean []float64) string {
	d := p.columns()[0]
	column, values := w.columns[d], slices.Compact(slices.Sorted(slices.Values(w.x[d])))
	if len(values) < 2 || !w.matters(slices.Max(mean)-slices.Min(mean)) {
		return ""
	}
	if column.IsCategory() {
		return w.levels(ctx, d, values)
	}
	if len(values) > 2 {
		return w.curve(ctx, d, mean)
	}
	switch change := w.contrasts(ctx, d, values)(0, 1); {
	case !change.isClear():
		return ""
	case values[0] == 0 && values[1] == 1:
		return column.Name + " " + w.adds(change)
	default:
		return fmt.Sprintf("Raising %s from %s to %s %s", column.Name, setting(column, values[0]), setting(column, values[1]), w.adds(change))
	}
}

// levels compares a category's levels with the commonest.
func (w *writer) levels(ctx context.Context, d int, codes []float64) string {
	column := w.columns[d]
	name := func(code float64) string { return column.Format(float64(feature.LevelOf(code, len(column.Levels)))) }
	changes := frame.NewPoints(len(codes), 2)
	w.fromUsual(ctx, d, codes, changes[0], changes[1])
	var effects []named
	for i, code := range codes {
		effects = append(effects, named{name(code), estimate{changes[0][i], math.Sqrt(changes[1][i])}})
	}
	if told := w.largest(effects, "level"); told != "" {
		return fmt.Sprintf("Compared with %s = %s, %s", column.Name, name(w.usual[d]), told)
	}
	return ""
}

// curve tells a number's effect by its slope if it is nearly straight, and else by its shape.
func (w *writer) curve(ctx context.Context, d int, mean []float64) string {
	const (
		points, last = 17, 16
		rare         = 50   // one row in so many at each end says too little of the shape
		slight       = 0.12 // of the whole effect
	)
	column, order := w.columns[d], frame.Ascending(w.x[d])
	if trim := len(order) / rare; w.x[d][order[trim]] < w.x[d][order[len(order)-1-trim]] {
		order = order[trim : len(order)-trim]
	}
	x, mean := frame.Pick(w.x[d], order), frame.Pick(mean, order)
	grid := floats.Span(make([]float64, points), x[0], x[len(x)-1])
	change := w.contrasts(ctx, d, append(grid, x[floats.MinIdx(mean)], x[floats.MaxIdx(mean)]))
	whole, least := change(0, last), slight*(slices.Max(mean)-slices.Min(mean))
	low, high := setting(column, grid[0]), setting(column, grid[last])
	for k, turn := range []struct {
		word string
		at   float64
	}{{"lowest", x[floats.MinIdx(mean)]}, {"highest", x[floats.MaxIdx(mean)]}} {
		left, right := change(points+k, 0), change(points+k, last)
		if left.isClear() && right.isClear() && min(math.Abs(left.mean), math.Abs(right.mean)) > least {
			return fmt.Sprintf("The effect of %s is %s near %s; from there, going to %s %s and going to %s %s",
				column.Name, turn.word, setting(column, turn.at), low, w.adds(left), high, w.adds(right))
		}
	}
	if !whole.isClear() {
		return ""
	}
	first, second := change(0, last/2), change(last/2, last)
	if bend := (estimate{(second.mean - first.mean) / 2, change(0, last/2).sd}); bend.isClear() && math.Abs(bend.mean) > least {
		return fmt.Sprintf("Raising %s from %s to %s %s, mostly %s %s", column.Name, low, high, w.adds(whole),
			bySign(bend.mean*whole.mean, "above", "below"), setting(column, grid[last/2]))
	}
	unit, name := quotedUnit(column, grid[last]-grid[0])
	share := unit / (grid[last] - grid[0])
	return fmt.Sprintf("Each %s of %s %s", name, column.Name, w.adds(estimate{share * whole.mean, share * whole.sd}))
}

// named is the effect of something with a name.
type named struct {
	name string
	estimate
}

// largest tells the largest few of the effects that are clear and matter, and counts the rest.
func (w *writer) largest(effects []named, noun string) string {
	const mostNamed = 4
	effects = slices.DeleteFunc(effects, func(e named) bool { return !e.isClear() || !w.matters(e.mean) })
	slices.SortStableFunc(effects, func(a, b named) int { return cmp.Compare(math.Abs(b.mean), math.Abs(a.mean)) })
	var told []string
	for _, e := range effects[:min(len(effects), mostNamed)] {
		told = append(told, e.name+" "+w.adds(e.estimate))
	}
	if rest := len(effects) - mostNamed; rest > 0 {
		told = append(told, words.Count(rest, "other "+noun)+bySign(float64(rest-2), " matter", " matters")+" less")
	}
	return words.List(told)
}
