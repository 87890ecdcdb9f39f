package ep

import (
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// lowRank stands ΦΦᵀ + diag(unseen) in for K, with Φ from some of its columns (Naish-Guzman
// and Holden, 2007). A sweep then costs 2nm² flops for m columns, and the sites that it
// settles on are a start for those of K.
type lowRank struct {
	phi, work, root linalg.Matrix
	unseen          []float64
}

func newLowRank(ctx context.Context, k linalg.Matrix) (*lowRank, error) {
	const rowsPerColumn, mostColumns, jitter = 8, 384, 1e-8
	n := k.Rows
	columns := frame.Subset(n, min(n/rowsPerColumn+1, mostColumns), 0)
	m := len(columns)
	r := &lowRank{linalg.New(n, m), linalg.New(n, m), linalg.New(m, m), make([]float64, n)}
	for i := range n {
		row := r.phi.Row(i)
		for c, j := range columns {
			row[c] = k.At(max(i, j), min(i, j))
		}
	}
	for c, j := range columns {
		copy(r.root.Row(c), r.phi.Row(j))
		r.root.Row(c)[c] *= 1 + jitter
	}
	if err := linalg.Cholesky(ctx, r.root); err != nil {
		return nil, err
	}
	linalg.SolveRows(ctx, r.root, linalg.Plain, r.phi)
	for i := range n {
		r.unseen[i] = max(0, k.At(i, i)-simd.Dot(r.phi.Row(i), r.phi.Row(i)))
	}
	return r, nil
}

// cavities implements prior. A site reaches the weights of Φ through its row's unseen
// variance, which weakens it.
func (r *lowRank) cavities(ctx context.Context, sites site.Sites, c cavities) (logDet float64, _ error) {
	weak := site.New(len(r.unseen))
	for i, tau := range sites.Precision {
		weak.Precision[i], weak.Shift[i] = tau/(1+tau*r.unseen[i]), sites.Shift[i]/(1+tau*r.unseen[i])
		logDet += math.Log1p(tau * r.unseen[i])
		simd.Affine(r.work.Row(i), r.phi.Row(i), 0, math.Sqrt(max(weak.Precision[i], site.LeastPrecision)))
	}
	linalg.SymmetricProduct(ctx, r.root, 1, r.work, linalg.Transposed, 0)
	r.root.AddDiagonal(1)
	if err := linalg.Cholesky(ctx, r.root); err != nil {
		return 0, err
	}
	weights := make([]float64, r.root.Rows)
	linalg.MulVec(weights, r.phi, linalg.Transposed, weak.Shift)
	linalg.SolveVec(r.root, linalg.Plain, weights)
	r.work.CopyFrom(r.phi)
	linalg.SolveRows(ctx, r.root, linalg.Plain, r.work)
	for i, tau := range weak.Precision {
		row := r.work.Row(i)
		mean := simd.Dot(row, weights)
		c.alpha[i] = weak.Shift[i] - tau*mean
		c.mean[i], c.variance[i] = site.Remove(obs.Expansion{Slope: c.alpha[i], Curvature: tau}, mean, simd.Dot(row, row))
		c.variance[i] += r.unseen[i]
	}
	return logDet + linalg.LogDet(r.root), nil
}
