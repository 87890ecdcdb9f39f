// Package inducing chooses the points through which a sparse model sees its
// rows, and predicts through them.
package inducing

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// DefaultCount is how many points a sparse model has unless told.
const DefaultCount = 512

const (
	// candidatesPerPoint bounds the rows looked at, and so the cost.
	candidatesPerPoint = 8
	// explained is the share of a row's variance below which the rest is rounding.
	explained = 1e-11
)

// Choose returns count distinct rows of x, or fewer if it finds no more. With
// count ≥ x.Len() it returns every distinct row.
//
// Each is drawn with probability proportional to the prior variance that the
// ones before it leave unexplained: randomly pivoted Cholesky (Chen, Epperly,
// Tropp and Webber, 2022). That variance, summed, is the gap in the variational
// bound. Always taking the largest would spend the points on outliers.
//
// If the kernel runs out of variance first, the rest are spread over the inputs,
// ready for shorter lengths. So their Gram matrix can be singular: add jitter.
//
// The draws are seeded. It costs 8·count³ flops whatever the number of rows.
func Choose(ctx context.Context, k *cov.Function, x frame.Points, count int) (frame.Points, error) {
	random := rand.New(rand.NewPCG(0, 0))
	count = min(count, x.Len())
	c := newChooser(ctx, k, x.Pick(stratified(random, x.Len(), candidatesPerPoint*count)), count)
	var chosen []int
	for len(chosen) < count && ctx.Err() == nil {
		i := draw(random, c.residual)
		if i >= 0 {
			c.explain(ctx, i)
		} else if i = draw(random, c.distance); i < 0 {
			break
		}
		c.cover(i)
		chosen = append(chosen, i)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return c.x.Pick(chosen), nil
}

// Memory is the bytes that Choose needs.
func Memory(rows, count int) int64 {
	count = min(count, rows)
	return 8 * int64(count) * int64(min(rows, candidatesPerPoint*count))
}

// stratified draws one row from each of count runs of rows. An even spacing
// could fall in step with a cycle in the file.
func stratified(random *rand.Rand, rows, count int) []int {
	picked := make([]int, min(rows, count))
	for i := range picked {
		from, to := i*rows/len(picked), (i+1)*rows/len(picked)
		picked[i] = from + random.IntN(to-from)
	}
	return picked
}

// draw returns an index with probability proportional to its weight, or −1 if
// there is no weight.
func draw(random *rand.Rand, weights []float64) int {
	left, last := random.Float64()*simd.Sum(weights), -1
	for i, w := range weights {
		if w > 0 {
			if left, last = left-w, i; left < 0 {
				break
			}
		}
	}
	return last
}

// chooser tracks how well the points so far stand for each candidate.
type chooser struct {
	k               *cov.Function
	x               frame.Points
	factor          linalg.Matrix // a row for each pivot: Lᵀ
	pivots          int
	prior, residual []float64 // variances
	distance        []float64 // squared, to the nearest point, in spreads
	weights, work   []float64
}

func newChooser(ctx context.Context, k *cov.Function, x frame.Points, count int) *chooser {
	n := x.Len()
	c := &chooser{
		k: k, x: x, factor: linalg.New(count, n), prior: make([]float64, n), work: make([]float64, n),
		distance: slices.Repeat([]float64{math.MaxFloat64 / float64(2*n)}, n),
	}
	for i := range n { // not Diagonal: no point can explain a white term
		point := x.Slice(i, i+1)
		k.Cross(ctx, linalg.View(c.prior[i:i+1], 1, 1), point, point)
	}
	c.residual = slices.Clone(c.prior)
	for _, column := range k.Kernel.Columns {
		c.weights = append(c.weights, 1/(column.Spread*column.Spread))
	}
	return c
}

// explain takes a step of the Cholesky factorisation with pivot i.
func (c *chooser) explain(ctx context.Context, i int) {
	column := c.factor.Row(c.pivots)
	c.k.Cross(ctx, linalg.View(column, 1, len(column)), c.x.Slice(i, i+1), c.x)
	for j := range c.pivots {
		simd.Axpy(column, -c.factor.At(j, i), c.factor.Row(j))
	}
	simd.Affine(column, column, 0, 1/math.Sqrt(c.residual[i]))
	c.pivots++
	for j, l := range column {
		if c.residual[j] -= l * l; !(c.residual[j] > explained*c.prior[j]) {
			c.residual[j] = 0
		}
	}
}

// cover records that candidate i is chosen, which rules out its duplicates.
func (c *chooser) cover(i int) {
	simd.SquaredDistances(c.work, c.x.Slice(i, i+1), c.x, c.weights)
	for j, d := range c.work {
		if c.distance[j] = min(c.distance[j], d); d == 0 {
			c.residual[j] = 0
		}
	}
}
