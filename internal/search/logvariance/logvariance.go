// Package logvariance finds how the size of some errors depends on their inputs.
//
// The log of the variance is a sum of a curve for each input. A number's curve is a
// random walk over knots at its quantiles, and a category's has a value for each level.
// Fisher scoring finds the mode, and MacKay's rule the roughness of each curve.
package logvariance

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/ockham-gp/ockham/internal/kern/encode"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

const (
	mostInputs, mostLevels = 8, 30
	rowsPerKnot, mostKnots = 12, 14
	steps, still           = 25, 0.02 // the second in nats
	// A square counts as at most this many variances, so that one wild row makes no peak.
	largestSquare = 16
)

// Fit takes errors whose variances are what is known of each, plus an unknown part that
// is about typical. It returns the log of that part, and the log evidence for it over a
// constant. The curves are nil if no input varies.
func Fit(ctx context.Context, f frame.Frame, squares, known []float64, typical float64) (encode.Curves, float64) {
	curves := mostTelling(f, squares, known, typical)
	if len(curves) == 0 || !(typical > 0) {
		return nil, 0
	}
	weights, evidence, dispersion := solve(ctx, curves, f.X, squares, known, typical, 1)
	if dispersion != 1 {
		weights, evidence, _ = solve(ctx, curves, f.X, squares, known, typical, dispersion)
	}
	_, plain, _ := solve(ctx, nil, f.X, squares, known, typical, dispersion)
	level, next := weights[0]+math.Log(typical), 1
	for k := range curves {
		c := &curves[k]
		next += copy(c.Values, weights[next:])
		if c.Knots != nil {
			floats.CumSum(c.Values, c.Values)
		}
		floats.AddConst(level, c.Values)
		c.Other, level = level, 0
	}
	// Some of many inputs tell by chance, so the choice pays for the number of ways to make it.
	chosen := float64(len(curves))
	return curves, evidence - plain - max(chosen/2, combin.LogGeneralizedBinomial(float64(len(f.X)), chosen))
}

// mostTelling returns flat curves for the inputs between whose knots the errors differ most.
func mostTelling(f frame.Frame, squares, known []float64, typical float64) (curves encode.Curves) {
	knots := min(max(3, len(squares)/rowsPerKnot/min(len(f.X), 4)), mostKnots)
	scores := map[int]float64{}
	for d, column := range f.Columns {
		c := encode.Curve{Column: d, Values: make([]float64, len(column.Levels))}
		if !column.IsCategory() {
			c.Knots = slices.Compact(frame.Pick(slices.Sorted(slices.Values(f.X[d])), spanning(len(squares), knots)))
			c.Values = make([]float64, len(c.Knots))
		}
		if len(c.Values) < 2 || len(c.Values) > mostLevels || slices.Min(f.X[d]) == slices.Max(f.X[d]) {
			continue
		}
		sums, counts := make([]float64, len(c.Values)+1), make([]float64, len(c.Values)+1)
		for i, square := range squares {
			j, share := c.Locate(f.X[d][i])
			j += 1 + int(math.Round(share))
			sums[j], counts[j] = sums[j]+min(square/(known[i]+typical), largestSquare)-1, counts[j]+1
		}
		for j, count := range counts {
			scores[d] += sums[j] * sums[j] / max(1, 2*count)
		}
		scores[d] -= 1.5 * float64(len(c.Values)-1)
		curves = append(curves, c)
	}
	slices.SortStableFunc(curves, func(a, b encode.Curve) int { return cmp.Compare(scores[b.Column], scores[a.Column]) })
	telling := slices.IndexFunc(curves, func(c encode.Curve) bool { return scores[c.Column] < 0 })
	if telling < 0 {
		telling = len(curves)
	}
	return curves[:min(len(curves), max(1, telling), mostInputs)]
}

// spanning returns count row numbers from the first to the last.
func spanning(rows, count int) []int {
	spaced := make([]int, count)
	for k := range spaced {
		spaced[k] = k * (rows - 1) / (count - 1)
	}
	return spaced
}

// design has a column of ones, and then one for each step of a walk or each level. Owners
// gives each column's curve, counted from 1.
func design(curves encode.Curves, x frame.Points, rows int) (phi linalg.Matrix, owners []int) {
	owners = []int{0}
	for k, c := range curves {
		owners = append(owners, slices.Repeat([]int{k + 1}, len(c.Values))...)
	}
	phi = linalg.New(rows, len(owners))
	for i := range rows {
		row := phi.Row(i)
		row[0], row = 1, row[1:]
		for _, c := range curves {
			j, share := c.Locate(x[c.Column][i])
			if c.Knots != nil {
				floats.AddConst(1, row[:j])
			}
			if j >= 0 {
				row[j] = 1
			}
			if share > 0 {
				row[j+1] = share
			}
			row = row[len(c.Values):]
		}
	}
	return phi, owners
}

// solve returns the weights of the design, Laplace's approximation to the evidence, and
// the dispersion that it found: how many times more the squares scatter than normal errors'
// would. Heavy tails say less of a variance, so each row counts for 1/dispersion.
func solve(ctx context.Context, curves encode.Curves, x frame.Points, squares, known []float64, typical, dispersion float64) (weights []float64, evidence, found float64) {
	const broad = 25 // the prior variance of the level
	phi, owners := design(curves, x, len(squares))
	n, p := phi.Rows, phi.Cols
	priors := append([]float64{broad}, slices.Repeat([]float64{0.3}, len(curves))...)
	w, slope, move := make([]float64, p), make([]float64, p), make([]float64, p)
	weighted, covariance := linalg.New(n, p), linalg.New(p, p)
	for step := range steps {
		before := evidence
		evidence, found = 0, 0
		clear(slope)
		for i, square := range squares {
			own := typical * math.Exp(simd.Dot(phi.Row(i), w))
			variance := known[i] + own
			ratio := square / variance
			excess := largestSquare * math.Log(max(1, ratio/largestSquare))
			ratio = min(ratio, largestSquare)
			evidence, found = evidence-(math.Log(variance)+ratio+excess)/2/dispersion, found+(ratio-1)*(ratio-1)/2/float64(n)
			simd.Axpy(slope, (ratio-1)*own/variance/2/dispersion, phi.Row(i))
			simd.Affine(weighted.Row(i), phi.Row(i), 0, own/variance/math.Sqrt(2*dispersion))
		}
		linalg.SymmetricProduct(ctx, covariance, 1, weighted, linalg.Transposed, 0) // the information, until it is inverted
		for j, owner := range owners {
			covariance.Row(j)[j] += 1 / priors[owner]
			slope[j] -= w[j] / priors[owner]
			evidence -= (w[j]*w[j]/priors[owner] + math.Log(priors[owner])) / 2
		}
		if linalg.Cholesky(ctx, covariance) != nil || ctx.Err() != nil {
			return w, math.Inf(-1), 1
		}
		evidence -= linalg.LogDet(covariance) / 2
		linalg.InverseFromCholesky(ctx, covariance)
		linalg.SymmetricMulVec(move, covariance, slope)
		largest := floats.Norm(move, math.Inf(1))
		if simd.Axpy(w, 1/max(1, largest), move); step > 5 && (largest < 0.01 || math.Abs(evidence-before) < still) {
			break
		}
		sizes, determined := make([]float64, len(priors)), make([]float64, len(priors))
		for j, owner := range owners {
			sizes[owner], determined[owner] = sizes[owner]+w[j]*w[j], determined[owner]+1-covariance.At(j, j)/priors[owner]
		}
		for k := 1; k < len(priors) && step > 1; k++ {
			priors[k] = min(max(sizes[k]/max(determined[k], 1e-9), 1e-4), broad)
		}
	}
	return w, evidence, max(1, found)
}
