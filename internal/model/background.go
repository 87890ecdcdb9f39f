package model

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Background gives the partial dependence of a model on some inputs: it sets them in
// training rows, which keep their other inputs, and averages over those rows.
type Background struct {
	// Posterior is the model, with a few members standing for many.
	*Posterior
	rows frame.Points // in order of their predictions, so that a few can stand for all
}

const (
	backgroundRows    = 1024
	backgroundMembers = 8
)

// Background prepares the rows.
func (p *Posterior) Background(ctx context.Context) (*Background, error) {
	x := p.Data.X.Pick(frame.Subset(len(p.Data.Y), backgroundRows, 0))
	b := &Background{Posterior: p.thinned(backgroundMembers)}
	fitted, err := b.fitted(ctx, x)
	if err != nil {
		return nil, err
	}
	keys := slices.Clone(fitted[0])
	for i := 0; i < len(keys) && len(fitted) > 2; i++ {
		probabilities := slices.Concat(fitted.Slice(i, i+1)...)
		keys[i] = float64(floats.MaxIdx(probabilities)) + slices.Max(probabilities)
	}
	b.rows = x.Pick(frame.Ascending(keys))
	return b, nil
}

// thinned keeps at most count members, evenly spaced by weight.
func (p *Posterior) thinned(count int) *Posterior {
	members := p.weighted()
	if len(members) <= count {
		return p
	}
	thin, total, kept := *p, 0.0, 0
	thin.Members = nil
	for _, m := range members {
		total += m.Weight
		if due := int(total*float64(count) + 0.5); due > kept {
			own := *m
			own.Weight, kept = float64(due-kept)/float64(count), due
			thin.Members = append(thin.Members, &own)
		}
	}
	return &thin
}

// Rows returns count of them, or all if they are fewer. One is the row of the median prediction.
func (b *Background) Rows(count int) frame.Points {
	chosen := make([]int, min(count, b.rows.Len()))
	for k := range chosen {
		chosen[k] = (2*k + 1) * b.rows.Len() / (2 * len(chosen))
	}
	return b.rows.Pick(chosen)
}

// Cross returns the rows at the first setting of some columns, then at the second, and so on.
func Cross(rows frame.Points, columns []int, settings frame.Points) frame.Points {
	x := frame.NewPoints(settings.Len()*rows.Len(), len(rows))
	for d := range x {
		k := slices.Index(columns, d)
		for s := range settings.Len() {
			block := x[d][s*rows.Len():][:rows.Len()]
			if copy(block, rows[d]); k >= 0 {
				for i := range block {
					block[i] = settings[k][s]
				}
			}
		}
	}
	return x
}

// Average turns values at the points of Cross into one for each setting.
func Average(values []float64, rows int) (means []float64) {
	for block := range slices.Chunk(values, rows) {
		means = append(means, floats.Sum(block)/float64(rows))
	}
	return means
}

// Affords is how many points can be predicted in about so many seconds, with their
// intervals or without. It goes by the model's size and no clock, so that results repeat.
func (b *Background) Affords(seconds float64, intervals bool) int {
	const (
		summarySize, localSize             = 512, 2000 // dense rows that cost as much as those engines do
		kernelEntry, solveEntry            = 0.4e-9, 0.03e-9
		closedQuantiles, searchedQuantiles = 2e-6, 100e-6
		leafColumns                        = 4       // that cost as much as a kernel's exponential
		mostValues                         = 1 << 23 // for the memory of the points
	)
	columns, classes, cost := len(b.Data.Columns), len(b.Data.Classes), 0.0
	for _, m := range b.weighted() {
		size := min(b.Posterior.Rows, localSize)
		_, dense := m.Posterior.(engine.Meaner)
		if linear, ok := m.Posterior.(interface {
			Weights() ([]float64, linalg.Matrix)
		}); ok {
			weights, _ := linear.Weights()
			size = len(weights)
		} else if dense {
			size = b.Posterior.Rows
		} else if m.summarises() {
			size = min(size, summarySize)
		}
		var own float64
		for _, leaf := range m.Hyper.Kernel.Kernel.Root.Leaves() {
			own += kernelEntry * float64(size*(len(leaf.Columns)+leafColumns))
		}
		if intervals || !dense || classes > 0 {
			own += solveEntry*float64(size*size) + closedQuantiles
		}
		if _, closed := m.Likelihood.(obs.Invertible); intervals && !closed && classes == 0 {
			own += searchedQuantiles
		}
		cost += own * float64(max(1, classes))
	}
	return int(min(seconds/cost, mostValues/float64(columns)))
}

// fitted returns what is expected in the target's units, a count's rate, or a column for the
// probability of each class.
func (b *Background) fitted(ctx context.Context, x frame.Points) (frame.Points, error) {
	if b.Data.Classes != nil {
		out, err := b.Predict(ctx, x, Request{})
		if err != nil {
			return nil, err
		}
		return frame.FromMatrix(out.Probabilities), nil
	}
	total := make([]float64, x.Len())
	for _, m := range b.weighted() {
		floats.AddScaled(total, m.Weight, m.expected(ctx, x))
	}
	return frame.Points{total}, ctx.Err()
}

// expected is the function in the target's units. Under limits, or a transform of noise
// that varies, the noise moves the mean too, and so it is the mean of a row at that function.
func (m *Member) expected(ctx context.Context, x frame.Points) []float64 {
	values, encoded, scale := m.Response(ctx, x, 0), m.encode(x), m.Scale()
	row := obs.Mixture{{Model: m.Model, Weight: 1}}
	for i, latent := range values {
		if latent += m.Offset - m.LatentOffset(); m.Moving != nil {
			latent += m.Moving.At(x[0][i])
		}
		if values[i] = scale.Inverse(latent); m.Limits != nil || m.LogNoise != nil {
			row[0].Function.Mean, row[0].Known = latent, m.varying(encoded, i)
			values[i], _ = row.Moments()
		}
	}
	return values
}
