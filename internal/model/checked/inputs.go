package checked

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// inputWarnings names the inputs that flatter a model and will fail it on new rows. A
// lone input is what the user asked about, whatever it holds.
func (o *Observations) inputWarnings() (warnings []string) {
	const leastRows, sampled, mostNamed = 20, 600, 3
	if len(o.Columns) < 2 || len(o.Y) < leastRows {
		return nil
	}
	// In a random order, so that ties cannot show how the file was sorted.
	rows := frame.Subset(len(o.Y), sampled, 0)
	some := o.Pick(frame.Pick(rows, rand.New(rand.NewPCG(0, 0)).Perm(len(rows))))
	order, dated := frame.Ascending(some.Y), slices.ContainsFunc(o.Columns, func(c frame.Column) bool { return c.Calendar != nil })
	for d, c := range o.Columns {
		switch counts := !c.IsCategory() && countsRows(o.X[d]); {
		case len(warnings) == mostNamed || c.Calendar != nil || counts && isTime(c):
		case counts:
			warnings = append(warnings, fmt.Sprintf("column %s only counts the rows, so it can teach no more than the order of the file; leave it out, unless it is a time or a measure", c.Name))
		case o.Classes != nil && some.tellsClass(d) || o.Classes == nil && some.keepsOrder(d, order) && some.tellsNumber(d, !dated && !o.isSeries(d)):
			warnings = append(warnings, fmt.Sprintf("column %s alone gives %s almost exactly, so it may leak the answer; leave it out, unless it is known before %[2]s is", c.Name, o.Target))
		}
	}
	return warnings
}

// timeName has a word for time, or is one letter that stands for it.
var timeName = regexp.MustCompile(`(?i)(^|[^a-z])(t|time|timestep|trend|step|period|date|year|yr|quarter|month|week|day|hour|minute|second|epoch|cycle|age)s?($|[^a-z])`)

// isTime reports whether a column that counts the rows may be a series' clock.
func isTime(c frame.Column) bool {
	const firstYear, lastYear = 1500, 2200
	return timeName.MatchString(c.Name) || c.Min >= firstYear && c.Max <= lastYear
}

// countsRows allows for rows that were left out or held out.
func countsRows(values []float64) bool {
	direction, ones := math.Copysign(1, values[1]-values[0]), 0
	for i := 1; i < len(values); i++ {
		step := direction * (values[i] - values[i-1])
		if !(step >= 1) || values[i] != math.Trunc(values[i]) {
			return false
		}
		if step == 1 {
			ones++
		}
	}
	return 3*ones >= 2*len(values)
}

// isSeries reports whether the rows may follow in time, as input d then may grow with
// the target for no other reason.
func (o *Observations) isSeries(d int) bool {
	var turns int
	for i, x := 2, o.X[d]; i < len(x); i++ {
		if (x[i]-x[i-1])*(x[i-1]-x[i-2]) < 0 {
			turns++
		}
	}
	return 3*turns < len(o.Y)
}

// keepsOrder spares most inputs the sorts of tellsNumber. It pairs each row with the one half way
// along the target's order. An input that gives nine targets in ten orders those pairs alike, but for
// one to each row that it misses, and those whose targets are close.
func (o *Observations) keepsOrder(d int, order []int) bool {
	const apart, missed = 0.1, 0.1 // of the range of the central targets, and of the rows
	n, x := len(order), o.X[d]
	least := apart * (o.Y[order[n*9/10]] - o.Y[order[n/10]])
	var rises, falls float64
	for k, a := range order[:n/2] {
		switch b := order[k+n/2]; {
		case o.Y[b]-o.Y[a] <= least:
		case x[a] < x[b]:
			rises++
		case x[a] > x[b]:
			falls++
		}
	}
	return min(rises, falls) <= missed*float64(n)
}

// tellsNumber reports whether the target is a straight line in input d, or with byRank any
// function that keeps its order. A dominant cause comes near that too, but only a result
// of the target also carries the effects of the other inputs. The nearer it comes, the less
// evidence of those is asked.
func (o *Observations) tellsNumber(d int, byRank bool) bool {
	const rounding, exact, near = 2e-4, 0.002, 0.03 // of the target's range
	const leastRows, leastRanked, chance, hint = 20, 50, 1e-3, 0.1
	known := slices.DeleteFunc(frame.All(len(o.Y)), func(i int) bool { return math.IsNaN(o.X[d][i]) })
	if len(known) < leastRows || o.Columns[d].IsCategory() {
		return false
	}
	x, y := frame.Pick(o.X[d], known), frame.Pick(o.Y, known)
	miss := lineMiss(x, y)
	if miss <= rounding {
		return true
	}
	if byRank && len(known) >= leastRanked {
		miss = min(miss, lineMiss(ranks(x), ranks(y)))
	}
	return miss <= near && slices.ContainsFunc(frame.Others(len(o.X), []int{d}), func(other int) bool {
		p := o.Independence(other, o.Y)
		return p < chance/float64(len(o.X)) || miss <= exact && p < hint
	})
}

// lineMiss is the most by which Theil's line misses nine rows in ten, over the range of
// the central targets. A few slips in either column do not change it.
func lineMiss(x, y []float64) float64 {
	quantile := func(values []float64, p float64) float64 {
		return slices.Sorted(slices.Values(values))[int(p*float64(len(values)))]
	}
	order, half := frame.Ascending(x), len(x)/2
	var slopes []float64
	for k, a := range order[:half] {
		if b := order[k+half]; x[a] < x[b] {
			slopes = append(slopes, (y[b]-y[a])/(x[b]-x[a]))
		}
	}
	span := quantile(y, 0.9) - quantile(y, 0.1)
	if slopes == nil || span == 0 {
		return math.Inf(1)
	}
	slope, misses := quantile(slopes, 0.5), make([]float64, len(x))
	for i := range misses {
		misses[i] = y[i] - slope*(x[i]-x[0])
	}
	level := quantile(misses, 0.5)
	for i := range misses {
		misses[i] = math.Abs(misses[i] - level)
	}
	return quantile(misses, 0.9) / span
}

// tellsClass reports whether, in the order of input d, the class changes almost never
// but once for each class, or from one level to the next. Gaps count as a value.
func (o *Observations) tellsClass(d int) bool {
	const leastByChance, mostShare = 20, 0.02 // changes, and of those
	// A part of the rows has no more changes than the whole, so most inputs are spared the full sort.
	if _, changes := o.classChanges(d, len(o.Y)/6); changes > mostShare*float64(len(o.Y)) {
		return false
	}
	pairs, changes := o.classChanges(d, len(o.Y))
	counts := make([]float64, len(o.Classes))
	for _, class := range o.Y {
		counts[int(class)]++
	}
	byChance := pairs
	for _, count := range counts {
		byChance -= pairs * math.Pow(count/float64(len(o.Y)), 2)
	}
	return byChance >= leastByChance && changes <= mostShare*byChance
}

// classChanges puts the first rows in the order of input d. It counts the pairs of neighbours,
// and the changes of class between them beyond those that the classes need.
func (o *Observations) classChanges(d, rows int) (pairs, changes float64) {
	x, order := o.X[d], frame.All(rows)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(x[a], x[b]) })
	for k, b := range order[1:] {
		if a := order[k]; !o.Columns[d].IsCategory() || cmp.Compare(x[a], x[b]) == 0 {
			if pairs++; o.Y[a] != o.Y[b] {
				changes++
			}
		}
	}
	if !o.Columns[d].IsCategory() {
		changes -= float64(len(o.Classes) - 1)
	}
	return pairs, changes
}

// Independence is the p-value of Kruskal and Wallis's test that the values, one for each
// row, are alike across input d: its levels or a few bands of it, and its gaps.
func (o *Observations) Independence(d int, values []float64) float64 {
	const mostBands, leastRows = 8, 10 // in a band
	type group struct{ rows, sum float64 }
	n, places, groups := float64(len(values)), ranks(o.X[d]), make([]group, max(mostBands, len(o.Columns[d].Levels))+2)
	var squares, between, freedom float64
	for i, rank := range ranks(values) {
		k := int(places[i] / n * min(mostBands, max(2, math.Floor(n/leastRows))))
		if math.IsNaN(o.X[d][i]) {
			k = len(groups) - 1
		} else if o.Columns[d].IsCategory() {
			k = int(o.X[d][i])
		}
		rank -= (n - 1) / 2
		groups[k], squares = group{groups[k].rows + 1, groups[k].sum + rank}, squares+rank*rank
	}
	for _, g := range groups {
		if g.rows > 0 {
			between, freedom = between+g.sum*g.sum/g.rows, freedom+1
		}
	}
	if squares == 0 || freedom < 2 {
		return 1
	}
	return distuv.ChiSquared{K: freedom - 1}.Survival((n - 1) * between / squares)
}

// ranks count from 0, with gaps first. Ties share their mean.
func ranks(values []float64) []float64 {
	order, ranked := frame.Ascending(values), make([]float64, len(values))
	for from, to := 0, 0; from < len(order); from = to {
		for to < len(order) && cmp.Compare(values[order[to]], values[order[from]]) == 0 {
			to++
		}
		for _, i := range order[from:to] {
			ranked[i] = float64(from+to-1) / 2
		}
	}
	return ranked
}
