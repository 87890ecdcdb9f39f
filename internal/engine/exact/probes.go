package exact

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// Two thirds of a gradient's work is K⁻¹, which it needs only for the traces tr(K⁻¹∂K).
// For random signs ε, the probe z = L⁻ᵀε has covariance K⁻¹, so the average of zzᵀ can stand
// in for it (Hutchinson 1989). Over m probes the gradient's error has at most 1/m of Fisher's
// information as its covariance, so a Newton step loses at most 1/2m nats for each parameter.
const (
	probes = 96
	// Probes cost 2mn² flops and the inverse 2n³/3, which from here is over twice as much.
	leastProbedRows = 7 * probes
)

// Roughness implements engine.Estimator.
func (e Engine) Roughness(rows engine.Rows) float64 {
	if e.LeaveOneOut || len(rows.Y) < leastProbedRows {
		return 0
	}
	return 1.0 / (2 * probes)
}

// estimate fills grad as the Hyper's Gradient says, and spoils the factor. The signs are the same
// at every θ, so the error is smooth, and cancels from a difference of gradients.
func (t *tuner) estimate(ctx context.Context, grad []float64) {
	calibrating := t.hyper.Gradient == engine.Calibrating
	if calibrating || t.correction == nil { // or else that of the calibration is near enough
		t.keptInformation = t.informationFromFactor(ctx)
	}
	z, release := engine.Scratch(probes, len(t.alpha))
	defer release()
	random := rand.NewPCG(0, 0)
	for i := range z.Data {
		z.Data[i] = float64(random.Uint64()>>63)*2 - 1
	}
	linalg.SolveRows(ctx, t.l, linalg.Transposed, z)
	if calibrating {
		linalg.InverseFromCholesky(ctx, t.l)
		t.correction = make([]float64, len(grad))
		t.gradient(ctx, t.correction)
	}
	linalg.SymmetricProduct(ctx, t.l, 1.0/probes, z, linalg.Transposed, 0)
	t.gradient(ctx, grad)
	if calibrating {
		floats.Sub(t.correction, grad)
	}
	if t.correction != nil {
		floats.Add(grad, t.correction)
	}
}

// informationFromFactor is engine.AverageInformation, with L in place of K⁻¹.
func (s *system) informationFromFactor(ctx context.Context) linalg.Matrix {
	p := s.hyper.NoiseIndex() + 1
	v, release := engine.Scratch(len(s.alpha), p)
	defer release()
	s.hyper.Sensitivities(ctx, v, s.rows.X, s.alpha)
	whitened, information := v.Transpose(), linalg.New(p, p)
	linalg.SolveRows(ctx, s.l, linalg.Plain, whitened)
	linalg.Product(ctx, information, 0.5, whitened, linalg.Plain, whitened, linalg.Transposed, 0)
	return information
}
