package ockham

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/penalized"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// Relevance is how much the predictions depend on one input.
type Relevance struct {
	Name string `json:"name"`
	// Effect is the root mean square change in the function when the input is
	// shuffled among the training rows, over √2: for an additive input, the
	// standard deviation that it contributes. For more than two classes it is
	// measured on the probabilities.
	Effect float64 `json:"effect"`
	// Share is the input's part of the summed squares of all effects.
	Share float64 `json:"share"`
}

// shuffledRows are the rows that relevance is measured on, or nil if it is not.
func (p *Posterior) shuffledRows() frame.Points {
	const mostRows, leastRows, mostPredictions = 256, 32, 4096
	columns, widest := len(p.data.Columns), 512
	if len(p.best().hyper.Kernel.Theta) < columns {
		widest = 128 // the kernel treats the inputs alike, as it would pixels
	}
	_, hasMean := p.best().posterior.(engine.Meaner)
	if columns < 2 || columns > widest || !hasMean && columns*leastRows > mostPredictions/4 {
		return nil // with so many inputs it would cost as much as the fit, and nobody would read it
	}
	count := min(mostRows, max(leastRows, mostPredictions/columns))
	if !hasMean {
		count = max(leastRows, count/4)
	}
	return p.data.X.Pick(frame.Spaced(len(p.data.y), count))
}

// relevance measures the best model. Shuffling, unlike reading the lengths,
// means the same for every kernel.
func (p *Posterior) relevance(ctx context.Context) []Relevance {
	m, x, columns := p.best(), p.shuffledRows(), len(p.data.Columns)
	if x == nil {
		return nil
	}
	order := rand.New(rand.NewPCG(0, 0)).Perm(x.Len())
	base := m.response(ctx, x, len(p.data.classes))
	relevance, total := make([]Relevance, columns), 0.0
	for d, column := range p.data.Columns {
		shuffled := slices.Clone(x)
		shuffled[d] = make([]float64, x.Len())
		for i, row := range order {
			shuffled[d][row] = x[d][order[(i+1)%len(order)]]
		}
		effect := floats.Distance(base, m.response(ctx, shuffled, len(p.data.classes)), 2) / math.Sqrt(2*float64(x.Len()))
		relevance[d], total = Relevance{Name: column.Name, Effect: effect}, total+effect*effect
	}
	for d := range relevance {
		relevance[d].Share = relevance[d].Effect * relevance[d].Effect / cmp.Or(total, 1)
	}
	slices.SortStableFunc(relevance, func(a, b Relevance) int { return cmp.Compare(b.Effect, a.Effect) })
	return relevance
}

// response is the latent mean, or failing that the class probabilities.
func (m *member) response(ctx context.Context, x frame.Points, classes int) []float64 {
	mean := make([]float64, x.Len())
	switch posterior := m.posterior.(type) {
	case engine.Meaner:
		posterior.Mean(ctx, x, mean)
	case engine.Regressor:
		posterior.Latent(ctx, x, mean, make([]float64, x.Len()))
	case engine.Classifier:
		probabilities := linalg.New(x.Len(), classes)
		posterior.Probabilities(ctx, x, probabilities)
		return probabilities.Data
	}
	return mean
}

// relevanceWarnings names the inputs whose effect is small both beside the
// largest and beside the noise. That says something of the data only if the model
// was free to use the input, and the input varies in the rows that were shuffled.
func (p *Posterior) relevanceWarnings() []string {
	const mostNamed = 5
	if p.summary.Relevance == nil {
		return nil
	}
	m, x, largest := p.best(), p.shuffledRows(), p.summary.Relevance[0].Effect
	_, isPoint := m.posterior.(penalized.Estimate)
	learnt := isPoint || p.summary.Tuning != TuneNone
	read := make([]bool, len(x))
	if m.hyper.Kernel != nil {
		for _, leaf := range m.hyper.Kernel.Kernel.Root.Leaves() {
			for _, d := range leaf.Columns {
				read[d] = true
			}
		}
	}
	var idle, unread []string
	for _, r := range p.summary.Relevance {
		d := slices.Index(p.summary.Inputs, r.Name)
		switch {
		case largest == 0 || slices.Min(x[d]) == slices.Max(x[d]) || r.Effect > min(0.05*largest, 0.25*m.noise+0.002*largest):
		case !read[d] && r.Effect == 0 && p.summary.Candidates == nil:
			unread = append(unread, r.Name)
		case learnt:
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
	return append(name(idle, "has no effect on "+p.data.target, "have no effect on "+p.data.target),
		name(unread, "is in no term of the model", "are in no term of the model")...)
}
