package series

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/periodogram"
)

// Siblings is what some series have in common, as a prior for another. Effects and the unit
// are shares of a series' own level.
type Siblings struct {
	sampling  periodogram.Sampling
	cycles    []periodogram.Cycle
	recurring []string
	// means are those of the weights, by the transform's name and then the block's.
	means map[string]map[string][]float64

	// What is usual among their models, once those have the means.
	transform *obs.Transform
	usual     map[string]value
	// variety is how much the size of their errors differs, as a share of the level and in its logarithm.
	variety float64
}

// Sibling is one of several series with the same columns.
type Sibling struct {
	frame.Frame
	Y      []float64
	Limits *obs.Limits
}

// Learn fits the siblings' average, whose seasons and days are far clearer than any one's, and
// then a sample of them about that. It returns nil if they are too short to lend anything, or cannot be fitted.
func Learn(ctx context.Context, all []Sibling, settings Settings) *Siblings {
	longest := 0
	for _, s := range all {
		longest = max(longest, len(s.Y))
	}
	all = slices.DeleteFunc(slices.Clone(all), func(s Sibling) bool { return len(s.Y) < max(leastJudged, longest/2) })
	settings.Progress, settings.Siblings = nil, nil
	f, y := average(all, settings)
	if len(y) < leastJudged {
		return nil
	}
	common := newChooser(f, y, nil, Settings{Budget: settings.Budget, Holidays: settings.Holidays, Events: settings.Events})
	if common.uncurved, common.shared = true, true; common.structure(ctx) != nil {
		return nil
	}
	s := &Siblings{sampling: common.axis.Sampling, means: map[string]map[string][]float64{}}
	s.cycles = slices.DeleteFunc(common.best.seasons(), func(c periodogram.Cycle) bool { return !c.Customary })
	if i := common.best.find(recurring); i >= 0 {
		s.recurring = common.best.blocks[i].rules()
	}
	fits, err := common.retarget(ctx, common.best.model)
	if err != nil {
		return nil
	}
	for _, f := range fits {
		s.means[f.transform.Name] = f.effects()
	}
	settings.Siblings = s
	s.survey(ctx, frame.Pick(all, frame.Spaced(len(all), surveyed)), settings)
	return s
}

// average is that of the series, each as a share of its level and counting less if it is
// rough. Of the drivers it keeps the flags, since others may be in units of each series' own.
func average(all []Sibling, settings Settings) (frame.Frame, []float64) {
	if len(all) == 0 {
		return frame.Frame{}, nil
	}
	width := len(all[0].Columns)
	sums, flags := map[float64][]float64{}, slices.Repeat([]bool{true}, width) // the weights take the place of time
	for _, s := range all {
		settings.Limits = s.Limits
		c := newChooser(s.Frame, s.Y, nil, settings)
		y := kept(c.y, c.aside)
		mean, _ := frame.Moments(y)
		level := levelOf(y)
		if level == 0 {
			continue
		}
		weight := 1 / (0.01 + math.Pow(floats.Distance(y[1:], y[:len(y)-1], 2)/level, 2)/float64(len(y)))
		for t, time := range c.X[0] {
			if c.aside[t] {
				continue
			}
			if sums[time] == nil {
				sums[time] = make([]float64, width+1)
			}
			sum := sums[time]
			sum[0], sum[width] = sum[0]+weight, sum[width]+weight*(1+(c.y[t]-mean)/level)
			for d := 1; d < width; d++ {
				sum[d], flags[d] = sum[d]+weight*c.X[d][t], flags[d] && !c.Columns[d].IsCategory() && (c.X[d][t] == 0 || c.X[d][t] == 1)
			}
		}
	}
	x, described := frame.NewPoints(len(sums), width+1), make([]dataset.Column, width)
	for t, time := range slices.Sorted(maps.Keys(sums)) {
		x[0][t] = time
		for d := 1; d <= width; d++ {
			if d == width || flags[d] {
				x[d][t] = sums[time][d] / sums[time][0]
			}
		}
	}
	for d, c := range all[0].Columns {
		described[d] = c.Column
	}
	return frame.New(x[:width], described), x[width]
}

func levelOf(y []float64) float64 { return floats.Norm(y, 1) / float64(len(y)) }

// effects returns the weights' means by block, as shares of the level.
func (f *fit) effects() map[string][]float64 {
	effects, weights := map[string][]float64{}, f.residual()
	floats.Scale(-f.spread/f.loading, weights)
	for _, b := range f.blocks {
		if b.role != line && b.name != "" {
			effects[b.name] = weights[:len(b.features)]
		}
		weights = weights[len(b.features):]
	}
	return effects
}

// named returns the values that other series' models have too.
func (m *model) named() map[string]*value {
	named := map[string]*value{"noise": &m.noise, "walk": &m.walk, "slope": &m.slope, "damping": &m.damping, "brief": &m.brief.size, "slow": &m.slow.size}
	for i := range m.blocks {
		if b := &m.blocks[i]; b.name != "" {
			named[b.name], named[b.name+" drift"] = &b.size, &b.drift
		}
	}
	return named
}

// errorSizes are those that make up the error of the next row.
func (m *model) errorSizes() []*value {
	return []*value{&m.noise, &m.walk, &m.brief.size, &m.slow.size}
}

// survey finds what is usual.
func (s *Siblings) survey(ctx context.Context, sample []Sibling, settings Settings) {
	fits := make([]*fit, len(sample))
	par.For(ctx, len(sample), func(i int) {
		own := settings
		own.Limits = sample[i].Limits
		c := newChooser(sample[i].Frame, sample[i].Y, nil, own)
		if c.Siblings != nil && c.adopt(ctx, c.borrowing()) == nil && c.best.loading > 0 {
			fits[i] = c.best
		}
	})
	logs, votes := map[string][]float64{}, map[string]int{}
	var sizes []float64
	for _, f := range slices.DeleteFunc(fits, func(f *fit) bool { return f == nil }) {
		for name, v := range f.named() {
			if v.width > 0 {
				logs[name] = append(logs[name], v.log)
			}
		}
		logs["unit"] = append(logs["unit"], f.unit.log+math.Log(f.spread/f.loading))
		settled := slices.Max(f.pass.precision[len(f.z)/2:]) // that of an ordinary row, once the filter has run in
		sizes = append(sizes, math.Log(f.spread/f.loading)-math.Log(settled)/2)
		if votes[f.transform.Name]++; s.transform == nil || votes[f.transform.Name] > votes[s.transform.Name] {
			s.transform = obs.FindTransform(f.transform.Name)
		}
	}
	s.usual = map[string]value{}
	for name, values := range logs {
		centre, width := frame.Moments(values)
		s.usual[name] = value{centre, centre, math.Hypot(width, unlike)}
	}
	if sizes != nil {
		_, s.variety = frame.Moments(sizes)
	}
}

// borrowing is the first model, with the siblings' seasons and days, and its priors centred on
// what is usual among them. A young series keeps close to that.
func (c *chooser) borrowing() model {
	m := c.plain()
	for _, cycle := range c.Siblings.cycles {
		if !slices.Contains(m.seasons(), cycle) {
			m = c.withSeason(m, cycle)
		}
	}
	if rules := c.Siblings.recurring; rules != nil {
		m.blocks = append(m.blocks, c.daysBlock(occasion, daysOf(rules), c.priors().ownOccasion))
	}
	young := len(kept(c.y, c.aside)) < youngRows
	if _, known := c.Siblings.usual["slow"]; known && young { // or that share of their errors would be lost
		m.slow = c.priors().slow
	}
	for name, v := range m.named() {
		if usual, known := c.Siblings.usual[name]; known && v.width > 0 {
			if v.log, v.centre = usual.centre, usual.centre; young && slices.Contains(m.errorSizes(), v) {
				v.width = youngUnlike
			}
		}
	}
	m.siblings = c.Siblings
	return m
}

// usualLevel is the level of the kept rows, had they been spread over the whole of the lent seasons.
func (m *model) usualLevel(y []float64, aside []bool) float64 {
	const leastShare = 0.25 // rows of a dead season say little of the rest
	share := 1.0
	for _, b := range m.blocks {
		if b.role == season {
			for j, mean := range m.siblings.lent(obs.None)[b.name] {
				share += mean * floats.Sum(kept(b.features[j], aside)) / float64(len(y))
			}
		}
	}
	return levelOf(y) / max(share, leastShare)
}

// lent returns the means of the weights under a transform. To first order they are the same
// under all.
func (s *Siblings) lent(t *obs.Transform) map[string][]float64 {
	if s == nil {
		return nil
	}
	if means, ok := s.means[t.Name]; ok {
		return means
	}
	return s.means[obs.None.Name]
}
