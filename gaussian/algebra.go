package gaussian

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Marginal returns the distribution of the given coordinates, in the order
// given. Indices count from zero and must be distinct.
func (g *Normal) Marginal(indices []int) (*Normal, error) {
	if len(indices) == 0 {
		return nil, errors.New("gaussian: a marginal needs at least one coordinate")
	}
	if _, err := g.complement(indices); err != nil {
		return nil, err
	}
	return assemble(frame.Pick(g.mean, indices), g.slack, func(i, j int) float64 { return g.at(indices[i], indices[j]) })
}

// Conditional returns the distribution of the other coordinates a, in their
// original order, given that the coordinates b at indices take the values v:
//
//	N(μa + Σab Σbb⁻¹(v − μb), Σaa − Σab Σbb⁻¹ Σba)
//
// It takes O(n²·len(indices)) time. Σbb may be singular, but values that
// contradict it are an error.
func (g *Normal) Conditional(indices []int, values []float64) (*Normal, error) {
	rest, err := g.complement(indices)
	switch {
	case err != nil:
		return nil, err
	case len(values) != len(indices):
		return nil, fmt.Errorf("gaussian: there are %d values for %d indices", len(values), len(indices))
	case len(rest) == 0:
		return nil, errors.New("gaussian: a conditional must leave at least one coordinate free")
	case len(indices) == 0:
		return g, nil
	}
	r, z, err := g.observe(indices, values)
	if err != nil {
		return nil, err
	}
	mean := frame.Pick(g.mean, rest)
	w := make([][]float64, len(rest))
	determined := make([]bool, len(rest))
	for k, i := range rest {
		w[k] = r.whiten(frame.Pick(g.row(i), indices))
		mean[k] += simd.Dot(w[k], z)
		determined[k] = math.Abs(g.at(i, i)-simd.Dot(w[k], w[k])) <= g.resolution()*g.at(i, i)
	}
	return assemble(mean, g.slack, func(i, j int) float64 {
		v := g.at(rest[i], rest[j]) - simd.Dot(w[i], w[j])
		if i == j && determined[i] {
			return 0 // Rounding error must not pose as a variance.
		}
		return v
	})
}

// observe returns the root of the covariance at indices, and the values whitened by it.
func (g *Normal) observe(indices []int, values []float64) (*root, []float64, error) {
	if err := checkFinite("the values", values); err != nil {
		return nil, nil, err
	}
	seen, err := g.Marginal(indices)
	if err != nil {
		return nil, nil, err
	}
	r, err := seen.factor()
	if err != nil {
		return nil, nil, err
	}
	residual := floats.SubTo(make([]float64, len(values)), values, seen.mean)
	z := r.whiten(residual)
	// Allow a hundred times the standard deviation that the factor may have left out.
	allowed := 100 * math.Sqrt(max(r.misfit, g.resolution()))
	for k, miss := range residual {
		if math.Abs(miss) > allowed*r.scale[k]+1e-12*math.Abs(values[k]) {
			return nil, nil, fmt.Errorf("gaussian: coordinate %d cannot be %g: %w and fixes it at %g",
				indices[k], values[k], ErrSingular, values[k]-miss)
		}
	}
	return r, z, nil
}

// Product multiplies two densities over the same coordinates:
//
//	N(x | a, A) N(x | b, B) = exp(logConstant) N(x | c, C)
//
// where C = (A⁻¹ + B⁻¹)⁻¹, c = C(A⁻¹a + B⁻¹b) and logConstant = log N(a | b, A+B).
// For a prior and a likelihood, these are the posterior and the log evidence.
// It takes O(n³) time. Only A+B is inverted, so A and B may each be singular;
// if their sum is, the error is [ErrSingular].
func Product(a, b *Normal) (product *Normal, logConstant float64, err error) {
	if a == nil || b == nil {
		return nil, 0, errEmpty
	}
	n := a.Dim()
	if b.Dim() != n {
		return nil, 0, fmt.Errorf("gaussian: cannot multiply distributions of %d and %d coordinates", n, b.Dim())
	}
	for _, g := range []*Normal{a, b} {
		if _, err := g.factor(); err != nil {
			return nil, 0, err
		}
	}
	slack := a.slack + b.slack
	sum, err := assemble(a.Mean(), slack, func(i, j int) float64 { return a.at(i, j) + b.at(i, j) })
	if err != nil {
		return nil, 0, err
	}
	if logConstant, err = sum.LogDensity(b.mean); err != nil {
		return nil, 0, err
	}

	// C = A(A+B)⁻¹B and c = a + A(A+B)⁻¹(b−a) = b − B(A+B)⁻¹(b−a). Each entry
	// has two forms, and the one with the smaller terms has the smaller error.
	z := sum.root.whiten(floats.SubTo(make([]float64, n), b.mean, a.mean))
	wa, wb := make([][]float64, n), make([][]float64, n)
	sizeA, sizeB, mean := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range n {
		wa[i], wb[i] = sum.root.whiten(slices.Clone(a.row(i))), sum.root.whiten(slices.Clone(b.row(i)))
		sizeA[i], sizeB[i] = floats.Norm(wa[i], 2), floats.Norm(wb[i], 2)
		if sizeA[i] <= sizeB[i] {
			mean[i] = a.mean[i] + simd.Dot(wa[i], z)
		} else {
			mean[i] = b.mean[i] - simd.Dot(wb[i], z)
		}
	}
	product, err = assemble(mean, slack, func(i, j int) float64 {
		if sizeA[i]*sizeB[j] <= sizeB[i]*sizeA[j] {
			return simd.Dot(wa[i], wb[j])
		}
		return simd.Dot(wb[i], wa[j])
	})
	return product, logConstant, err
}

// complement checks indices and returns the coordinates that are not among them.
func (g *Normal) complement(indices []int) ([]int, error) {
	chosen := make([]bool, g.Dim())
	for _, i := range indices {
		if i < 0 || i >= g.Dim() {
			return nil, fmt.Errorf("gaussian: there is no coordinate %d; indices run from 0 to %d", i, g.Dim()-1)
		}
		if chosen[i] {
			return nil, fmt.Errorf("gaussian: coordinate %d is given twice", i)
		}
		chosen[i] = true
	}
	var rest []int
	for i := range chosen {
		if !chosen[i] {
			rest = append(rest, i)
		}
	}
	return rest, nil
}

func (g *Normal) row(i int) []float64 { return g.cov[i*g.Dim() : (i+1)*g.Dim()] }
