package gaussian

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// PrincipalAxes returns the eigenvalues λ of Σ, largest first and never
// negative, and its unit eigenvectors u as the columns of axes, each with its
// largest entry positive. The ellipsoid at Mahalanobis distance 1 has the
// semi-axes √λᵢ uᵢ. It takes O(n³) time.
func (g *Normal) PrincipalAxes() (variances []float64, axes *mat.Dense, err error) {
	if _, err := g.factor(); err != nil {
		return nil, nil, err
	}
	// An eigensolver would lose any variance below 10⁻¹⁶ of the largest. The
	// singular values of a factor graded from large to small keep them.
	r := g.decompose(g.commonScale())
	rest, err := g.complement(r.pivots)
	if err != nil {
		return nil, nil, err
	}
	n, order := g.Dim(), append(r.pivots, rest...)
	graded := mat.NewDense(n, n, nil)
	for k := range r.Rows {
		graded.SetCol(k, frame.Pick(r.Row(k), order))
	}
	var svd mat.SVD
	if !svd.Factorize(graded, mat.SVDFullU) {
		return nil, nil, errors.New("gaussian: the search for principal axes did not converge")
	}
	var u mat.Dense
	svd.UTo(&u)
	variances = svd.Values(nil)
	floats.Mul(variances, variances)
	axes = mat.NewDense(n, n, nil)
	for j := range n {
		axis := mat.Col(nil, j, &u)
		sign := math.Copysign(1, floats.Max(axis)+floats.Min(axis))
		for k, i := range order {
			axes.Set(i, j, sign*axis[k])
		}
	}
	return variances, axes, nil
}
