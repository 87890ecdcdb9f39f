package tune

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// Around returns an optimum and then pairs of θ on opposite sides of it, drawn from the
// normal distribution with the posterior's curvature; or nil if that is not at hand.
func Around(ctx context.Context, p Problem, optimum []float64, pairs int, seed uint64) [][]float64 {
	s := p.space()
	f, centre := p.logPosterior(ctx, s, 0), s.position(optimum)
	var factor mat.Cholesky
	if _, err := f.density(centre, make([]float64, len(centre))); err != nil || f.curvature == nil || !factor.Factorize(f.curvature()) {
		return nil
	}
	random := rand.New(rand.NewPCG(seed, 0))
	draws := [][]float64{optimum}
	for range pairs {
		z, step := mat.NewVecDense(len(centre), nil), new(mat.VecDense)
		for j := range centre {
			z.SetVec(j, random.NormFloat64())
		}
		if step.SolveVec(factor.RawU(), z) != nil {
			return nil
		}
		for _, side := range []float64{1, -1} {
			position := make([]float64, len(centre))
			for j := range position {
				position[j] = min(max(centre[j]+side*step.AtVec(j), s.lower[j]), s.upper[j])
			}
			draws = append(draws, s.theta(position))
		}
	}
	return draws
}
