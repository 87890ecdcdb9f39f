package engine

import (
	"context"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// AverageInformation is ½ (∂ᵢK α)ᵀ K⁻¹ (∂ⱼK α), of Gilmour, Thompson and Cullis
// (1995): the mean of the observed and expected Hessians of a Gaussian evidence,
// in which their O(n³) traces cancel. K includes the noise, and α = K⁻¹y. It reads
// the lower triangle of inverse, and overwrites the upper.
func AverageInformation(ctx context.Context, h Hyper, x frame.Points, alpha []float64, inverse linalg.Matrix) linalg.Matrix {
	n, p := len(alpha), h.NoiseIndex()+1
	both, release := Scratch(2*n, p)
	defer release()
	v, solved, information := both.Slice(0, n, 0, p), both.Slice(n, 2*n, 0, p), linalg.New(p, p)
	h.Sensitivities(ctx, v, x, alpha)
	inverse.Mirror()
	linalg.Product(ctx, solved, 1, inverse, linalg.Plain, v, linalg.Plain, 0)
	linalg.Product(ctx, information, 0.5, v, linalg.Transposed, solved, linalg.Plain, 0)
	return information
}

// Sensitivities fills the columns of v with the products ∂K α, indexed like a gradient.
func (h Hyper) Sensitivities(ctx context.Context, v linalg.Matrix, x frame.Points, alpha []float64) {
	h.Kernel.ContractRows(ctx, v, x, alpha)
	for i, a := range alpha {
		v.Set(i, h.NoiseIndex(), 2*h.Noise*h.Noise*a)
	}
}
