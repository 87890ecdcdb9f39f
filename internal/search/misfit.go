package search

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// misfit is what a fitted model of a series leaves unexplained. With K = LLᵀ
// the covariance of y:
type misfit struct {
	x []float64
	// errors are L⁻¹y: each row's error when predicted from those before it, in
	// standard deviations. They are white noise if the model is right.
	errors    []float64
	alpha     []float64     // K⁻¹y
	precision linalg.Matrix // K⁻¹, in the lower triangle
}

// misfit costs as much as one gradient. It is nil if K cannot be factored.
func (t *target) misfit(ctx context.Context, m *model) *misfit {
	k := linalg.New(len(t.rows.Y), len(t.rows.Y))
	if _, err := m.hyper().Factor(ctx, k, t.rows, 0); err != nil {
		return nil
	}
	errors := slices.Clone(t.rows.Y)
	linalg.SolveVec(k, linalg.Plain, errors)
	alpha := slices.Clone(errors)
	linalg.SolveVec(k, linalg.Transposed, alpha)
	linalg.InverseFromCholesky(ctx, k)
	return &misfit{t.rows.X[0], errors, alpha, k}
}

// split is a place between two rows or, from oddRow, the place of one.
type split struct {
	row     int // the first after it
	at, gap float64
	gain    float64 // in log likelihood, from a change there
}

// better returns the split before the given row if that gains more.
func (f *misfit) better(s split, row int, gain float64) split {
	if gap := f.x[row] - f.x[row-1]; gap > 0 && gain > s.gain {
		return split{row, f.x[row-1] + gap/2, gap, gain}
	}
	return s
}

// levelChange finds the step s, 0 before some row and 1 from it on, whose
// generalised least squares fit gains most: (sᵀα)² / 2sᵀK⁻¹s. A step needs a
// few rows on each side to be told from an outlier.
func (f *misfit) levelChange() split {
	const margin = 3
	var best split
	var projection, norm float64
	n := len(f.x)
	for row := n - 1; row >= margin; row-- {
		projection += f.alpha[row]
		norm += f.precision.At(row, row)
		for i := row + 1; i < n; i++ {
			norm += 2 * f.precision.At(i, row)
		}
		if row <= n-margin && norm > 0 {
			best = f.better(best, row, projection*projection/(2*norm))
		}
	}
	return best
}

// oddRow finds the row that gains most from a mean of its own: αᵢ² / 2K⁻¹ᵢᵢ, half
// its squared leave-one-out error in standard deviations. The last row is passed
// over, since it may as well be the start of a new level.
func (f *misfit) oddRow() (best split) {
	for row := range len(f.x) - 1 {
		gap := f.x[row+1] - f.x[row]
		if row > 0 {
			gap = min(gap, f.x[row]-f.x[row-1])
		}
		if gain := f.alpha[row] * f.alpha[row] / (2 * f.precision.At(row, row)); gap > 0 && gain > best.gain {
			best = split{row, f.x[row], gap, gain}
		}
	}
	return best
}

// varianceChange finds where giving the errors on each side a variance of their
// own gains most, and names the side with the larger one.
func (f *misfit) varianceChange() (best split, side string) {
	n, total := len(f.x), floats.Dot(f.errors, f.errors)
	margin := max(8, n/20)
	misfit := func(squares float64, rows int) float64 {
		return float64(rows) / 2 * math.Log(max(squares/float64(rows), 1e-4))
	}
	var before float64
	for row := 1; row <= n-margin; row++ {
		if before += f.errors[row-1] * f.errors[row-1]; row < margin {
			continue
		}
		best = f.better(best, row, misfit(total, n)-misfit(before, row)-misfit(total-before, n-row))
		if best.row == row {
			if side = "after"; before*float64(n) > total*float64(row) {
				side = "before"
			}
		}
	}
	return best, side
}
