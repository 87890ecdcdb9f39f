package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Relevance is how much the predictions depend on one input.
type Relevance struct {
	Name          string
	Effect, Share float64
}

// shuffledRows are the rows that relevance is measured on, or nil if it is not.
func (p *Posterior) shuffledRows() frame.Points {
	const mostRows, leastRows, mostPredictions = 256, 32, 4096
	columns, widest := len(p.Data.Columns), 512
	if len(p.Best().Hyper.Kernel.Theta) < columns {
		widest = 128 // the kernel treats the inputs alike, as it would pixels
	}
	_, hasMean := p.Best().Posterior.(engine.Meaner)
	if columns < 2 || columns > widest || !hasMean && columns*leastRows > mostPredictions/4 {
		return nil // with so many inputs it would cost as much as the fit, and nobody would read it
	}
	count := min(mostRows, max(leastRows, mostPredictions/columns))
	if !hasMean {
		count = max(leastRows, count/4)
	}
	return p.Data.X.Pick(frame.Spaced(len(p.Data.Y), count))
}

// relevance ranks the best model's inputs by their effects, which it measures if they are not known.
func (p *Posterior) relevance(ctx context.Context, effects []float64) []Relevance {
	x := p.shuffledRows()
	if x == nil {
		return nil
	}
	if effects == nil {
		effects = p.shuffle(ctx, x)
	}
	relevance, total := make([]Relevance, len(x)), 0.0
	for _, effect := range effects {
		total += effect * effect
	}
	for d, effect := range effects {
		relevance[d] = Relevance{p.Data.Columns[d].Name, effect, effect * effect / cmp.Or(total, 1)}
	}
	slices.SortStableFunc(relevance, func(a, b Relevance) int { return cmp.Compare(b.Effect, a.Effect) })
	return relevance
}

// shuffle measures each input's effect. Shuffling, unlike reading the lengths, means the
// same for every kernel.
func (p *Posterior) shuffle(ctx context.Context, x frame.Points) (effects []float64) {
	m, order := p.Best(), rand.New(rand.NewPCG(0, 0)).Perm(x.Len())
	respond := func(x frame.Points) []float64 { return m.Response(ctx, x, len(p.Data.Classes)) }
	if m.LogNoise != nil && slices.ContainsFunc(p.Data.Y, m.Limits.Reached) {
		// An input may act through the noise alone, on a function that lies beyond the limit.
		respond = func(x frame.Points) []float64 {
			means := m.expected(ctx, x)
			for i, mean := range means {
				means[i] = m.Transform.Forward(mean)
			}
			return means
		}
	}
	base := respond(x)
	for d := range x {
		shuffled := slices.Clone(x)
		shuffled[d] = make([]float64, x.Len())
		for i, row := range order {
			shuffled[d][row] = x[d][order[(i+1)%len(order)]]
		}
		effects = append(effects, floats.Distance(base, respond(shuffled), 2)/math.Sqrt(2*float64(x.Len())))
	}
	return effects
}

// relevanceWarnings names the inputs whose effect is small beside the largest, and no
// more than so many rows would show by chance. That says something of the data only if the
// model was free to use the input, and the input varies in the rows that were shuffled.
func (p *Posterior) relevanceWarnings(ctx context.Context, relevance []Relevance, noise float64, learnt, compared bool) []string {
	const mostNamed = 5
	if relevance == nil {
		return nil
	}
	m, x, largest := p.Best(), p.shuffledRows(), relevance[0].Effect
	read := make([]bool, len(x))
	for _, leaf := range m.Hyper.Kernel.Kernel.Root.Leaves() {
		for _, d := range leaf.Columns {
			if d < len(read) {
				read[d] = true
			}
		}
	}
	for _, effect := range m.Effects {
		read[effect.Column] = true
	}
	var idle, unread []string
	negligible, acts := min(0.05*largest, cmp.Or(3*noise/math.Sqrt(float64(p.Rows)), 0.002*largest)), p.actsUnseen(ctx)
	for _, r := range relevance {
		d := slices.Index(p.Data.Names(), r.Name)
		switch {
		case largest == 0 || !varies(x[d]) || p.Data.Columns[d].Min == p.Data.Columns[d].Max || r.Effect > negligible:
		case d == 0 && p.IsSeries(): // a series cannot do without its time
		case !read[d] && r.Effect == 0 && !compared:
			unread = append(unread, r.Name)
		case learnt && !acts(d):
			idle = append(idle, r.Name)
		}
	}
	name := func(columns []string, one, many string) (warnings []string) {
		if len(columns) > mostNamed {
			return []string{fmt.Sprintf("%d columns %s, among them %s", len(columns), many, columns[len(columns)-1])}
		}
		for _, column := range columns {
			warnings = append(warnings, "column "+column+" "+one)
		}
		return warnings
	}
	return append(name(idle, "has no effect on "+p.Data.Target, "have no effect on "+p.Data.Target),
		name(unread, "is in no term of the model", "are in no term of the model")...)
}

// actsUnseen returns a test of whether the target or the model's errors depend on an
// input. One does if another input stands in for it, or the model cannot take its shape.
func (p *Posterior) actsUnseen(ctx context.Context) func(d int) bool {
	const mostRows, chance = 2000, 0.01
	sample := sync.OnceValues(func() (some *checked.Observations, misses []float64) {
		m, rows := p.Best(), frame.Subset(len(p.Data.Y), mostRows, 0)
		if some = p.Data.Pick(rows); !obs.Adds(m.Likelihood) {
			return some, some.Y
		}
		y, _ := m.Targets(p.Data) // conditioning has checked them
		return some, floats.SubTo(make([]float64, len(rows)), frame.Pick(y, rows), m.manyResponses(ctx, some.X))
	})
	return func(d int) bool {
		some, misses := sample()
		return min(some.Independence(d, some.Y), some.Independence(d, misses)) < chance
	}
}

// manyResponses is a regression's Response at about as many points as it has rows.
func (m *Member) manyResponses(ctx context.Context, x frame.Points) []float64 {
	splitter, ok := m.Posterior.(engine.Splitter)
	if !ok || m.Effects != nil {
		return m.Response(ctx, x, 0)
	}
	parts, sum := linalg.New(len(m.Hyper.Kernel.Kernel.Summands()), x.Len()), make([]float64, x.Len())
	splitter.PartMeans(ctx, m.encode(x), parts)
	for _, part := range parts.Lines() {
		floats.Add(sum, part)
	}
	m.addBorrowed(sum, 1, x, nil)
	return sum
}

func varies(values []float64) bool {
	return slices.ContainsFunc(values, func(v float64) bool { return cmp.Compare(v, values[0]) != 0 })
}
