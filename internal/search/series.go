package search

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/search/periodogram"
)

// series is the grammar of one numeric input, whose rows are in ascending order.
type series struct {
	axis
	// cycles were suggested by all the rows, before any model was fitted.
	cycles []cycle
}

// The most parts of each role that a model of a series may have.
const (
	mostVariations = 2
	mostSeasons    = 3
	mostChanges    = 2
	mostOutliers   = 3
)

func newSeries(column frame.Column, rows engine.Rows) *series {
	g := &series{axis: newAxis(column, rows.X[0])}
	g.cycles = g.suggest(periodogram.New(rows.X[0], rows.Y), 3)
	return g
}

// sample keeps the latest rows, which bear most on a forecast and show the
// shortest scales, and reaches back over the rest ever more thinly. Drawing at
// random there keeps a regular stride from making aliases.
func (g *series) sample(count int, seed uint64) []int {
	random := rand.New(rand.NewPCG(seed, uint64(count)))
	recent := count * 2 / 5
	rows, age := make([]int, count), 0
	for i := range rows {
		next := i + 1
		if i >= recent {
			u := float64(next-recent) / float64(count-recent)
			next += int(math.Round(float64(g.rows-count) * u * math.Sqrt(u)))
		}
		rows[count-1-i] = g.rows - 1 - age - random.IntN(next-age)
		age = next
	}
	return rows
}

func (g *series) seeds() [][]part {
	if g.Span == 0 {
		return [][]part{nil}
	}
	backbone := []part{g.line(), g.walk()}
	var seeds [][]part
	for _, c := range g.cycles {
		seeds = append(seeds, append(slices.Clone(backbone), seasonal(c, steady)))
	}
	// Two cycles can pass for one long one, from which no single move leads back.
	for i, c := range g.cycles {
		for _, stronger := range g.cycles[:i] {
			if !c.excludes(stronger) && (c.exact && stronger.exact || !c.hasHarmonic(stronger) && !stronger.hasHarmonic(c)) {
				seeds = append(seeds, append(slices.Clone(backbone), seasonal(stronger, steady), seasonal(c, steady)))
			}
		}
	}
	// A small budget is best spent on the likeliest season, and then on none.
	return slices.Insert(seeds, min(1, len(seeds)), backbone, nil, []part{g.wiggle("matern32")})
}

func (g *series) neighbours(ctx context.Context, m *model, t *target) [][]part {
	if g.Span == 0 {
		return nil
	}
	misfit := t.misfit(ctx, m)
	return slices.Concat(g.newSeasons(m, misfit), g.otherSeasons(m), g.otherTrends(m), g.variations(m), g.outliers(m, misfit), g.changes(m, misfit), removals(m))
}

func removals(m *model) (proposals [][]part) {
	for i := range m.parts {
		proposals = append(proposals, m.replacing(i))
	}
	return proposals
}

// newSeasons adds the cycles that are left in the model's errors, and those
// that only all the rows can show.
func (g *series) newSeasons(m *model, misfit *misfit) (proposals [][]part) {
	const mostProposed = 3
	present := m.having(season)
	if len(present) >= mostSeasons || misfit == nil {
		return nil
	}
	cycles := g.suggest(periodogram.New(misfit.x, misfit.errors), 3)
	if len(misfit.x) < g.rows {
		cycles = slices.Concat(g.cycles, cycles)
	}
	for i, c := range cycles {
		known := slices.ContainsFunc(present, func(p part) bool { return p.cycle.excludes(c) }) ||
			slices.ContainsFunc(cycles[:i], func(earlier cycle) bool { return earlier.name == c.name })
		if known || len(proposals) == mostProposed {
			continue
		}
		p := seasonal(c, steady)
		if !c.exact { // nothing but a calendar keeps a cycle in step for long
			p = seasonal(c, drifting)
		}
		// The new cycle may have an old one among its harmonics.
		proposals = append(proposals, append(slices.DeleteFunc(m.plus(), func(old part) bool {
			return old.role == season && !old.cycle.exact && c.hasHarmonic(old.cycle)
		}), p))
	}
	return proposals
}

// otherSeasons lets each season change in another way, or take another period.
func (g *series) otherSeasons(m *model) (proposals [][]part) {
	for i, p := range m.parts {
		if p.role != season {
			continue
		}
		for _, form := range []string{drifting, evolving, growing, steady} {
			proposals = append(proposals, m.replacing(i, seasonal(p.cycle, form).from(p, seasonValues)))
		}
		period, length := p.values[0], p.values[1]
		if p.cycle.exact && g.column.Calendar == nil {
			proposals = append(proposals, m.replacing(i, seasonal(g.found(period), steady).from(p, seasonValues)))
		}
		// An intricate shape may be a simpler one, repeated.
		for repeats := 2.0; !p.cycle.exact && repeats <= 3 && repeats*length < 1 && period > 0.99*repeats*p.cycle.shortest; repeats++ {
			proposals = append(proposals, m.replacing(i, seasonal(g.found(period/repeats), steady)))
		}
	}
	return proposals
}

func (g *series) otherTrends(m *model) (proposals [][]part) {
	for _, p := range []part{g.bend(), g.walk(), g.line()} {
		if m.find(p.name) < 0 {
			proposals = append(proposals, m.plus(p))
		}
	}
	if i := m.find("walk"); i >= 0 && m.find("bend") < 0 {
		proposals = append(proposals, m.replacing(i, g.bend()))
	}
	return proposals
}

// variations adds one, or changes the smoothness of one.
func (g *series) variations(m *model) (proposals [][]part) {
	families := []string{"matern12", "matern32", "rbf"}
	if g.rows > comparedRows {
		families[2] = "matern52"
	}
	present := m.having(variation)
	if len(present) < mostVariations {
		proposals = append(proposals, m.plus(g.wiggle(families[0])), m.plus(g.wiggle(families[2])))
	}
	if i := m.find("walk"); i >= 0 && len(present) == 0 {
		proposals = append(proposals, m.replacing(i, g.wiggle(families[0])))
	}
	for i, p := range m.parts {
		if at := slices.Index(families, p.name); at >= 0 {
			for _, family := range families[max(0, at-1):min(len(families), at+2)] {
				proposals = append(proposals, m.replacing(i, g.wiggle(family).from(p, 2)))
			}
		}
	}
	return proposals
}

// changes adds a change point where the model's errors call for one.
func (g *series) changes(m *model, misfit *misfit) (proposals [][]part) {
	if len(m.having(change)) >= mostChanges || misfit == nil {
		return nil
	}
	worthTrying := math.Log(float64(len(misfit.x)))
	if s := misfit.levelChange(); s.gain > worthTrying {
		proposals = append(proposals, m.plus(g.shift(s)))
	}
	if s, side := misfit.varianceChange(); s.gain > worthTrying+2 {
		proposals = append(proposals, m.plus(g.roughSide(side, s)), m.plus(g.noisySide(side, s)))
	}
	return proposals
}

// outliers sets aside the row that the others predict worst, if it is far off.
// Its share of the variance may have passed for a change point, so it is also
// tried in place of those.
func (g *series) outliers(m *model, misfit *misfit) [][]part {
	if len(m.having(outlier)) >= mostOutliers || misfit == nil {
		return nil
	}
	s := misfit.oddRow()
	if s.gain < math.Log(float64(len(misfit.x)))+1 {
		return nil
	}
	return [][]part{m.plus(g.spike(s)), append(m.lacking(change), g.spike(s))}
}

// outlooks gives the model each kind of trend in turn.
func (g *series) outlooks(m *model) (proposals [][]part) {
	if g.Span == 0 {
		return nil
	}
	fitted := func(p part) part {
		if i := m.find(p.name); i >= 0 {
			return m.parts[i]
		}
		return p
	}
	line, walk, bend := fitted(g.line()), fitted(g.walk()), fitted(g.bend())
	for _, trends := range [][]part{{line, walk}, {walk}, {bend, walk}, {bend}, {line}, {line, bend}, nil} {
		proposals = append(proposals, slices.Concat(trends, m.lacking(trend)))
	}
	// What looks like variation around a trend may be the trend itself.
	for _, trends := range [][]part{{line, walk}, {walk}, {bend, walk}} {
		proposals = append(proposals, slices.Concat(trends, m.having(season), m.having(change), m.having(outlier)))
	}
	return proposals
}
