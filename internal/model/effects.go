package model

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Effect is the share of the function's variance that is due to one input, or to a pair.
type Effect struct {
	Term  string
	Share float64
}

const (
	// An input takes few values in a pair, since the cost is their square, and many alone.
	leastPairedValues, mostPairedValues, singleValues = 6, 16, 128
	pairedInputs                                      = 12
	leastRefinedShare                                 = 0.002
	leastEffectRows                                   = 4
	remainderPoints                                   = 4096
	effectSeconds                                     = 0.5 // for the inputs, and again for the pairs
	mostEffectPoints                                  = 200_000
)

// grid is some settings of inputs, with the share of the rows that each stands for.
type grid struct {
	columns  []int
	settings frame.Points
	weights  []float64
}

// term is a function on a grid, with a column for each output, whose mean is zero.
type term struct {
	grid
	values   frame.Points
	variance float64
	// interaction is the variance of how the function differs from row to row in shape.
	interaction float64
}

// Effects is the functional analysis of variance, from partial dependences. The variance is
// that over inputs drawn each by itself, under which the terms are orthogonal.
func (p *Posterior) Effects(ctx context.Context) ([]Effect, error) {
	b, err := p.Background(ctx)
	if err != nil {
		return nil, err
	}
	points := min(b.Affords(effectSeconds, false), mostEffectPoints)
	singles, err := b.singles(ctx, points)
	if err != nil {
		return nil, err
	}
	pairs, err := b.pairs(ctx, singles, points)
	if err != nil {
		return nil, err
	}
	terms := slices.Concat(singles, pairs)
	total, rounding, err := b.remainder(ctx, terms, min(remainderPoints, max(256, points)))
	if err != nil {
		return nil, err
	}
	if total += totalVariance(terms); !frame.Finite(total) {
		return nil, fault.Data("the function overflows where inputs are combined as in no row; fit without a transform, or with fewer inputs")
	}
	effects := make([]Effect, len(terms))
	for k, t := range terms {
		if effects[k].Term = p.Data.Columns[t.columns[0]].Name; len(t.columns) > 1 {
			effects[k].Term += ":" + p.Data.Columns[t.columns[1]].Name
		}
		if total > rounding {
			effects[k].Share = t.variance / total
		}
	}
	slices.SortStableFunc(effects, func(a, b Effect) int { return cmp.Compare(b.Share, a.Share) })
	return effects, nil
}

func totalVariance(terms []term) (sum float64) {
	for _, t := range terms {
		sum += t.variance
	}
	return sum
}

// singles returns the term of each input, for about so many predictions.
func (b *Background) singles(ctx context.Context, points int) (terms []term, err error) {
	x, settings := b.Data.Sample().X, 0
	terms = make([]term, len(x))
	pairedValues := min(max(int(math.Sqrt(float64(points)))/min(len(x), pairedInputs), leastPairedValues), mostPairedValues)
	for d := range terms {
		terms[d].grid = b.gridOf(d, x[d], pairedValues)
		settings += len(terms[d].weights)
	}
	rows := b.Rows(max(leastEffectRows, points/settings))
	for d := range terms {
		if terms[d], err = b.term(ctx, terms[d].grid, rows); err != nil {
			return nil, err
		}
	}
	// Fewer rows will do to measure what the coarse grid misses.
	few, least := b.Rows(max(1, points/settings*pairedValues/singleValues)), leastRefinedShare*totalVariance(terms)
	for d, t := range terms {
		if many := b.gridOf(d, x[d], singleValues); t.variance > least && len(many.weights) > len(t.weights) {
			coarse, coarseErr := b.term(ctx, t.grid, few)
			fine, fineErr := b.term(ctx, many, few)
			if err := cmp.Or(coarseErr, fineErr); err != nil {
				return nil, err
			}
			terms[d].variance = max(0, t.variance+fine.variance-coarse.variance)
		}
	}
	return terms, nil
}

// pairs returns the terms of those among the inputs that interact most. No pair's variance
// exceeds the interaction of either input, and the predictions are dealt out by that bound.
func (b *Background) pairs(ctx context.Context, singles []term, points int) (terms []term, err error) {
	singles = slices.SortedStableFunc(slices.Values(singles), func(a, b term) int { return cmp.Compare(b.interaction, a.interaction) })
	singles = singles[:min(pairedInputs, len(singles))]
	slices.SortFunc(singles, func(a, b term) int { return a.columns[0] - b.columns[0] })
	var bounds float64
	for k, first := range singles {
		for _, second := range singles[k+1:] {
			bounds += min(first.interaction, second.interaction)
		}
	}
	for k, first := range singles {
		for _, second := range singles[k+1:] {
			both, count := first.times(second.grid), 1
			if share := min(first.interaction, second.interaction) / bounds; share > 0 {
				count += int(share*float64(points)) / len(both.weights)
			}
			t, err := b.term(ctx, both, b.Rows(count))
			if err != nil {
				return nil, err
			}
			t.variance = 0
			for _, values := range t.values {
				t.variance += removeMargins(values, first.weights, second.weights)
			}
			terms = append(terms, t)
		}
	}
	return terms, nil
}

// term averages the function over the rows at each setting of a grid.
func (b *Background) term(ctx context.Context, g grid, rows frame.Points) (term, error) {
	outputs, err := b.fitted(ctx, Cross(rows, g.columns, g.settings))
	t, even := term{grid: g}, slices.Repeat([]float64{1 / float64(rows.Len())}, rows.Len())
	for _, output := range outputs {
		values := Average(output, rows.Len())
		floats.AddConst(-stat.Mean(values, g.weights), values)
		t.values = append(t.values, values)
		t.variance += stat.Moment(2, values, g.weights)
		t.interaction += removeMargins(output, g.weights, even)
	}
	return t, err
}

// removeMargins takes the mean of each line and column off a table, and returns the
// variance that is left.
func removeMargins(table, lineWeights, columnWeights []float64) (variance float64) {
	lines, columnMeans := slices.Collect(slices.Chunk(table, len(columnWeights))), make([]float64, len(columnWeights))
	for i, line := range lines {
		floats.AddConst(-stat.Mean(line, columnWeights), line)
		floats.AddScaled(columnMeans, lineWeights[i], line)
	}
	for i, line := range lines {
		floats.Sub(line, columnMeans)
		variance += lineWeights[i] * stat.Moment(2, line, columnWeights)
	}
	return variance
}

// remainder is the variance that the terms leave, at random settings of their grids. Rounding
// is what a constant function may show.
func (b *Background) remainder(ctx context.Context, terms []term, count int) (variance, rounding float64, err error) {
	x, source := frame.NewPoints(count, len(b.Data.Columns)), rand.NewPCG(0, 0)
	places := make([][]int, len(x))
	for d := range x {
		draw := distuv.NewCategorical(terms[d].weights, source)
		for range count {
			places[d] = append(places[d], int(draw.Rand()))
		}
		x[d] = frame.Pick(terms[d].settings[0], places[d])
	}
	outputs, err := b.fitted(ctx, x)
	for c, left := range outputs {
		rounding += 1e-24 * stat.MomentAbout(2, left, 0, nil)
		for _, t := range terms {
			for i := range left {
				place := 0
				for _, d := range t.columns {
					place = place*len(terms[d].weights) + places[d][i]
				}
				left[i] -= t.values[c][place]
			}
		}
		variance += stat.PopVariance(left, nil)
	}
	return variance, rounding, err
}

// gridOf has every value of an input if there are at most count, and a gap is one more.
// Otherwise it takes one from each of count bins, which are narrow both in rows and in
// width, so that a long tail has its say. The place in the bin varies, or a season could
// be met at one phase only.
func (b *Background) gridOf(d int, values []float64, count int) grid {
	g, known := grid{columns: []int{d}, settings: frame.Points{nil}}, slices.Sorted(slices.Values(frame.Known(values)))
	add := func(value float64, rows int) {
		g.settings[0], g.weights = append(g.settings[0], value), append(g.weights, float64(rows)/float64(len(values)))
	}
	few := len(slices.Compact(slices.Clone(known))) <= count
	bin := func(i int) int {
		rank, _ := slices.BinarySearch(known, known[i])
		if few {
			return rank
		}
		along := float64(rank) / float64(len(known))
		if !b.Data.Columns[d].IsCategory() {
			along = (along + (known[i]-known[0])/(known[len(known)-1]-known[0])) / 2
		}
		return int(along * float64(count))
	}
	for from, to := 0, 1; to <= len(known); to++ {
		if to == len(known) || bin(to) != bin(from) {
			_, place := math.Modf(0.5 + math.Phi*float64(len(g.weights)))
			add(known[from+int(place*float64(to-from))], to-from)
			from = to
		}
	}
	if gaps := len(values) - len(known); gaps > 0 {
		add(math.NaN(), gaps)
	}
	return g
}

// times returns every combination of the settings of two inputs.
func (g grid) times(other grid) grid {
	both := grid{columns: slices.Concat(g.columns, other.columns), settings: make(frame.Points, 2)}
	for i, first := range g.settings[0] {
		for j, second := range other.settings[0] {
			both.settings[0], both.settings[1] = append(both.settings[0], first), append(both.settings[1], second)
			both.weights = append(both.weights, g.weights[i]*other.weights[j])
		}
	}
	return both
}
