package statespace

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

func wide(v float64) *big.Float      { return big.NewFloat(v).SetPrec(256) }
func add(a, b *big.Float) *big.Float { return wide(0).Add(a, b) }
func sub(a, b *big.Float) *big.Float { return wide(0).Sub(a, b) }
func mul(a, b *big.Float) *big.Float { return wide(0).Mul(a, b) }
func quo(a, b *big.Float) *big.Float { return wide(0).Quo(a, b) }

func narrow(v *big.Float) float64 {
	f, _ := v.Float64()
	return f
}

// wideDecay is e⁻ᵘ.
func wideDecay(u *big.Float) *big.Float {
	const halvings = 30
	small, decay := quo(u, wide(1<<halvings)), wide(1)
	for k := 20.0; k > 0; k-- {
		decay = sub(wide(1), quo(mul(decay, small), wide(k)))
	}
	for range halvings {
		decay = mul(decay, decay)
	}
	return decay
}

func TestDampedNoiseKeepsItsDigits(t *testing.T) {
	for _, fast := range []float64{1 + 1e-12, 1.01, 3, 1e3, 1e6} {
		for gap := 1e-13; gap < 50; gap *= 2.3 {
			var got [1]step
			damped{cov.Damped{Slow: 1, Fast: fast}}.steps(got[:], nil, []float64{gap})
			slowly, quickly := wideDecay(wide(gap)), wideDecay(mul(wide(fast), wide(gap)))
			g := quo(sub(slowly, quickly), sub(wide(fast), wide(1)))
			xx, xy, yy := add(slowly, g), mul(g, wide(0).Sqrt(wide(fast))), sub(quickly, g)
			noise := func(kept *big.Float) float64 { return narrow(sub(wide(1), add(mul(kept, kept), mul(xy, xy)))) }
			a, q := got[0].a, got[0].q
			ratios := []float64{q[0].x / noise(xx), q[1].y / noise(yy), q[0].y / narrow(mul(xy, sub(xx, yy))), a[0].x / narrow(xx), a[0].y / narrow(xy)}
			et.Near(t, fmt.Sprint("ratios at ", fast, gap), ratios, []float64{1, 1, 1, 1, 1}, 1e-12)
		}
	}
}

// wideKernel is matern52(length=2) + broad²·(1 + x·x′), to some 70 digits.
func wideKernel(a, b, broad float64) *big.Float {
	u := mul(wide(0).Abs(sub(wide(a), wide(b))), wide(0).Sqrt(wide(1.25)))
	smooth := mul(add(add(wide(1), u), quo(mul(u, u), wide(3))), wideDecay(u))
	return add(smooth, mul(wide(broad*broad), add(wide(1), mul(wide(a), wide(b)))))
}

// wideDense eliminates the rows from [K k y] one by one, leaving the posterior
// at x in the corner.
func wideDense(rows engine.Rows, x []float64, broad, noise float64) (evidence float64, mean, variance []float64) {
	n, all := len(rows.Y), rows.X.Join(frame.Points{x})[0]
	k, y := make([][]*big.Float, len(all)), make([]*big.Float, len(all))
	for i, a := range all {
		for _, b := range all[:i+1] {
			k[i] = append(k[i], wideKernel(a, b, broad))
		}
		if y[i] = wide(0); i < n {
			y[i], k[i][i] = wide(rows.Y[i]), add(k[i][i], wide(noise))
		}
	}
	for p := range n {
		evidence -= (math.Log(2*math.Pi*narrow(k[p][p])) + narrow(quo(mul(y[p], y[p]), k[p][p]))) / 2
		for i := p + 1; i < len(all); i++ {
			share := quo(k[i][p], k[p][p])
			y[i] = sub(y[i], mul(share, y[p]))
			for j := p + 1; j <= i; j++ {
				k[i][j] = sub(k[i][j], mul(share, k[j][p]))
			}
		}
	}
	for i := n; i < len(all); i++ {
		mean, variance = append(mean, -narrow(y[i])), append(variance, narrow(k[i][i]))
	}
	return evidence, mean, variance
}

// A double-precision dense model has no correct digit here: the matrix's
// condition number passes 1e22.
func TestBroadMeansTiesAndNoNoiseKeepTheirDigits(t *testing.T) {
	const broad = 1e6
	rows := et.Rows(40, 1, 1)
	rows.X[0][1], rows.X[0][2], rows.X[0][3], rows.X[0][4] = rows.X[0][0], 0, 0, 1e-3
	for i, x := range rows.X[0] {
		rows.Y[i] = math.Sin(x) + x/3
	}
	x := []float64{-1, -1e-3, 0, 5e-4, 1, rows.X[0][0], 7}
	wantEvidence, wantMean, wantVariance := wideDense(rows, x, broad, engine.NoiselessJitter*newSeries(rows, 0).meanSquare())
	for _, extra := range []string{"", " + matern12(scale=0)", " + basis(gaussian(count=40), scale=0)"} { // both filters, and y past a panel
		kernel := fmt.Sprintf("matern52(length=2, scale=1) + linear(offset=1, scale=%g)%s", broad, extra)
		p := condition(t, Engine{}, kernel, rows, 0)
		mean, variance := et.Latent(t, p, frame.Points{x})
		et.Near(t, "evidence", []float64{p.Report().LogEvidence}, []float64{wantEvidence}, 1e-7)
		et.Near(t, "mean", mean, wantMean, 1e-7)
		for i, want := range wantVariance {
			et.Near(t, "ratio of variances", []float64{variance[i] / want}, []float64{1}, 2e-5)
		}
		et.CheckGradient(t, Engine{}.Objective(rows), et.Hyper(t, kernel, rows.X, 1e-3), 1e-5)
	}
}
