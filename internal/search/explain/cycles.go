package explain

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// layer is what repeats with one period, and no shorter one, at the rows.
type layer struct {
	part, column int
	period       float64
	values       []float64
}

// cycles describes every cycle. A weekly term can hold a daily cycle as well as a daily
// term can, so those whose periods nest are added up, and then peeled apart by period.
func (w *writer) cycles(ctx context.Context) (findings []Finding) {
	var groups [][]layer // each from the longest period down, the first with the group's sum
	for i, p := range w.parts {
		if p.kind != cycle {
			continue
		}
		own := w.layers(ctx, i)
		g := slices.IndexFunc(groups, func(group []layer) bool {
			return p.gates == nil && w.parts[group[0].part].gates == nil && group[0].column == own[0].column && nests(group[0].period, own[0].period)
		})
		if g < 0 {
			groups = append(groups, own)
			continue
		}
		floats.Add(own[0].values, groups[g][0].values)
		findings = append(findings, Finding{Part: i}) // in case no layer remains its own
		groups[g] = merged(own[0].values, append(groups[g], own...))
	}
	for _, group := range groups {
		findings = append(findings, Finding{Part: group[0].part})
		for k := range group[1:] {
			long, short := &group[k], &group[k+1]
			x, total := w.x[long.column], long.values
			phases := min(phaseCount(x, short.period), 48)
			long.values = fold(x, total, long.period, phases*int(math.Round(long.period/short.period)))
			floats.Sub(long.values, fold(x, long.values, short.period, phases))
			short.values = floats.SubTo(total, total, long.values)
		}
		for _, l := range slices.Backward(group) {
			findings = append(findings, Finding{l.part, w.beside(l).cycle(l), variance(l.values)})
		}
	}
	return findings
}

// layers lists the periods of a part. A week in rows finer than days holds a day, and tuning
// may have settled on a multiple of the true period.
func (w *writer) layers(ctx context.Context, i int) (all []layer) {
	for _, leaf := range w.parts[i].cycles() {
		l := layer{part: i, column: leaf.Columns[0], period: period(w.Hyper.Kernel, leaf)}
		if all = append(all, l); isDated(w.columns[l.column], l.period, 7*param.Day) && w.hasHours(l.column) {
			l.period /= 7
			all = append(all, l)
		} else if leaf.Name == "periodic" {
			l.period /= w.repeatsWithin(ctx, l)
			all = append(all, l)
		}
	}
	return merged(slices.Clone(w.means[i]), all)
}

// repeatsWithin counts the times that a layer nearly repeats in its period. It asks the function
// between the rows, since on their grid one period can pass for another.
func (w *writer) repeatsWithin(ctx context.Context, l layer) float64 {
	const most, points, unlike = 8, 50, 0.2 // a single wave has 0.59 at an eighth of its period
	summands, x := w.parts[l.part].summands, w.x.Pick(frame.Spaced(w.x.Len(), points))
	values := w.meanOf(ctx, summands, x)
	for k := float64(most); k > 1; k-- {
		later := slices.Clone(x)
		later[l.column] = slices.Clone(x[l.column])
		floats.AddConst(l.period/k, later[l.column])
		if changes := w.meanOf(ctx, summands, later); variance(floats.SubTo(changes, changes, values)) < unlike*variance(values) {
			return k
		}
	}
	return 1
}

// beside returns the writer with only that rest which could pass for the layer. Variation that is
// slow beside the period cannot, however large, so its average within a period either way is taken out.
func (w *writer) beside(l layer) *writer {
	if l.column != 0 || w.limited { // on a limit, the rest must stay what the function lacks
		return w
	}
	x, sums, own := w.x[0], make([]float64, len(w.rest)+1), *w
	floats.CumSum(sums[1:], floats.SubTo(sums[1:], w.rest, w.residuals))
	own.rest = slices.Clone(w.rest)
	for i, t := range x {
		from, _ := slices.BinarySearch(x, t-1.001*l.period) // no row of a grid lies on the edge
		to, _ := slices.BinarySearch(x, t+1.001*l.period)
		own.rest[i] -= (sums[to] - sums[from]) / float64(max(1, to-from))
	}
	own.scatter = max(w.noise(), robustSize(own.rest))
	return &own
}

func (w *writer) hasHours(column int) bool {
	return usualGap(slices.Sorted(slices.Values(w.x[column]))) < 0.6*param.Day
}

// merged leaves one layer for each period, the longest first and with the sum.
func merged(sum []float64, layers []layer) []layer {
	slices.SortStableFunc(layers, func(a, b layer) int { return int(math.Round(100 * math.Log(b.period/a.period))) })
	layers = slices.CompactFunc(layers, func(a, b layer) bool { return math.Abs(a.period/b.period-1) < 0.005 })
	layers[0].values = sum
	return layers
}

// phaseCount is the number of steps in a period if that is whole, and else enough to show a shape.
func phaseCount(x []float64, period float64) int {
	const fine, most = 48, 400
	steps := period / usualGap(slices.Sorted(slices.Values(x)))
	if whole := math.Round(steps); whole >= 1 && whole <= most && math.Abs(steps-whole) < 0.01 {
		return int(whole)
	}
	return fine
}

// phaseOf numbers the equal parts of a period. The first is centred on the origin.
func phaseOf(x, origin, period float64, count int) int {
	turns := (x - origin) / period
	return int(math.Round((turns-math.Floor(turns))*float64(count))) % count
}

// fold replaces each value by the average of those at its phase.
func fold(x, values []float64, period float64, count int) []float64 {
	sums, rows, folded := make([]float64, count), make([]float64, count), make([]float64, len(x))
	for i, v := range values {
		phase := phaseOf(x[i], x[0], period, count)
		sums[phase], rows[phase] = sums[phase]+v, rows[phase]+1
	}
	for i := range folded {
		phase := phaseOf(x[i], x[0], period, count)
		folded[i] = sums[phase] / rows[phase]
	}
	return folded
}

// cycle tells a layer if it stands out from the rest in the rows' own averages, or is
// larger than any average of the rest over so many periods could be.
func (w *writer) cycle(l layer) string {
	p, column, x := w.parts[l.part], w.columns[l.column], w.x[l.column]
	steady, own, seen := fold(x, l.values, l.period, phaseCount(x, l.period)), variance(l.values), w.newProfile(l)
	drift := variance(floats.SubTo(make([]float64, len(x)), l.values, steady))
	shape := steady
	if drift > own/3 { // the average would blur it
		shape = l.values
	}
	amplitude, repeats := (slices.Max(shape)-slices.Min(shape))/2, span(column)/l.period
	if !w.matters(2*amplitude) || !seen.differs() && own < max(2/repeats, 0.25)*w.scatter*w.scatter {
		return ""
	}
	var clauses []string
	if len(p.dot) > 0 {
		clauses = append(clauses, w.growth(p.dot[0]))
	} else if w.Transform != obs.None && w.growsWithLevel(l) {
		clauses = append(clauses, "grows with the level")
	}
	if extreme := seen.extreme(); extreme != "" {
		clauses = append(clauses, extreme)
	}
	if len(p.radial) > 0 && drift > max(own/100, w.scatter*w.scatter/10) {
		// Successive cycles correlate as the radial factor does a period apart.
		const manyCycles = 8
		if length := w.Hyper.Kernel.Value(p.radial[0], "length", 0); length > manyCycles*l.period || drift < own/3 {
			clauses = append(clauses, "slowly changes shape")
		} else {
			clauses = append(clauses, "keeps its shape for about "+duration(w.column(p.radial[0]), length))
		}
	}
	text := fmt.Sprintf("%s of about ±%s", cycleName(column, l.period), w.size(amplitude))
	if clauses != nil {
		text += " that " + words.List(clauses)
	}
	return capitalised(text + w.when(p))
}

// growsWithLevel reports whether, in the user's units, the cycle is clearly larger in the
// half of the rows where the trend is clearly higher.
func (w *writer) growsWithLevel(l layer) bool {
	const clearly = 1.15
	levels, swings, half := make([]float64, len(l.values)), make([]float64, len(l.values)), len(l.values)/2
	for k, i := range frame.Ascending(w.means[0]) {
		levels[k] = w.Transform.Inverse(w.means[0][i])
		swings[k] = w.Transform.Inverse(w.means[0][i]+l.values[i]) - levels[k]
	}
	return half > 0 && average(levels[half:]) > clearly*average(levels[:half]) && variance(swings[half:]) > clearly*clearly*variance(swings[:half])
}
