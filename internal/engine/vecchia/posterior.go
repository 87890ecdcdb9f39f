package vecchia

import (
	"context"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/nearest"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// predictors is how many neighbours a prediction has. It is made once, where a
// factor is evaluated at every step of tuning, so it can afford more: they
// average the noise away.
func (e Engine) predictors(rows int) int {
	const ratio, affordable = 5, 300
	m := e.neighbors(rows)
	return min(rows, max(m, min(ratio*m, affordable)))
}

// posterior predicts each point by the exact model of its nearest rows.
type posterior struct {
	engine.Record
	hyper      engine.Hyper
	rows       engine.Rows
	tree       *nearest.Tree
	predictors int
	least      float64 // jitter
}

func (e Engine) newPosterior(h engine.Hyper, rows engine.Rows, tree *nearest.Tree, evidence, jitter float64) *posterior {
	report := engine.Report{LogEvidence: evidence, Kind: engine.Approximate, Jitter: jitter}
	return &posterior{
		hyper: h, rows: rows, tree: tree, predictors: e.predictors(len(rows.Y)), least: h.LeastJitter(rows),
		Record: engine.Record{Reported: report, Saved: engine.State{"report": {evidence, jitter}}},
	}
}

// Condition implements engine.Engine.
func (e Engine) Condition(ctx context.Context, h engine.Hyper, rows engine.Rows) (engine.Posterior, error) {
	f, err := e.newFactors(ctx, h.Kernel, rows)
	if err != nil {
		return nil, err
	}
	evidence, jitter, err := f.sum(ctx, h, nil)
	if err != nil {
		return nil, err
	}
	return e.newPosterior(h, rows, f.tree, evidence, jitter), nil
}

// Restore implements engine.Engine. It only builds the tree.
func (e Engine) Restore(ctx context.Context, h engine.Hyper, rows engine.Rows, state engine.State) (engine.Posterior, error) {
	report, err := state.Take("report", 2)
	if err != nil {
		return nil, err
	}
	return e.newPosterior(h, rows, nearest.NewTree(rows.X, metric(h.Kernel)), report[0], report[1]), ctx.Err()
}

// each shows visit every point with its own exact model, on spare cores.
func (p *posterior) each(ctx context.Context, x frame.Points, visit func(i int, d *engine.Dual)) {
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		s, l := p.tree.NewSearcher(), newLocal(p.hyper, p.rows, p.predictors, p.least)
		for i := from; i < to && ctx.Err() == nil; i++ {
			visit(i, l.dual(ctx, s.Nearest(x, i, p.predictors)))
		}
	})
}

// Latent implements engine.Regressor.
func (p *posterior) Latent(ctx context.Context, x frame.Points, mean, variance []float64) {
	p.each(ctx, x, func(i int, d *engine.Dual) { d.Latent(ctx, x.Slice(i, i+1), mean[i:i+1], variance[i:i+1]) })
}

// Part implements engine.Additive. A point's neighbours cannot tell slow terms
// apart as well as all the rows could, and the variances say so.
func (p *posterior) Part(ctx context.Context, summands []int, x frame.Points, mean, variance []float64) {
	p.each(ctx, x, func(i int, d *engine.Dual) { d.Part(ctx, summands, x.Slice(i, i+1), mean[i:i+1], variance[i:i+1]) })
}

// Derivative implements engine.Differentiator.
func (p *posterior) Derivative(ctx context.Context, x frame.Points, input int, mean []float64, covariance linalg.Matrix) {
	p.each(ctx, x, func(_ int, d *engine.Dual) { d.Derivative(ctx, x, input, mean, covariance) })
}

// jointRows is the most rows that Joint pools, unless the points are more.
const jointRows = 4096

// Joint implements engine.Joint, by one exact model of all the points'
// neighbours. So the function is smooth across the points, and
// a mean may differ a little from Latent's. Where the points are many and far
// apart, each has fewer neighbours.
func (p *posterior) Joint(ctx context.Context, x frame.Points, mean []float64, covariance linalg.Matrix) {
	s := p.tree.NewSearcher()
	var pooled []int
	for count := p.predictors; count > 0 && (pooled == nil || len(pooled) > max(jointRows, p.predictors)); count /= 2 {
		pooled = pooled[:0]
		for i := range x.Len() {
			pooled = append(pooled, s.Nearest(x, i, count)...)
		}
		slices.Sort(pooled)
		pooled = slices.Compact(pooled)
	}
	newLocal(p.hyper, p.rows, len(pooled), p.least).dual(ctx, pooled).Joint(ctx, x, mean, covariance)
}
