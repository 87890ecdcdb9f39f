package feature

import (
	"errors"
	"fmt"
	"math"

	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Scaling frees a basis from the data's units and origin without changing the
// functions that it spans. Bumps, waves and indicators need none. The lists have
// an entry for each input that is raised to powers and each function of the
// user's own, in order of first use.
//
// With z = (x − Center)/Spread, the power xᵏ becomes zᵏ/√k!. Equal variances on
// these give the kernel Σ (z·z′)ᵏ/k!, whose terms shrink as a Taylor series' do,
// so a generous degree does not make the prior wild.
type Scaling struct {
	Mode           Mode // matters only where the lists are empty
	Center, Spread []float64
}

// Mode tells how a Scaling is taken from the data.
type Mode int

// The modes.
const (
	AsWritten Mode = iota
	// Standard uses the mean and standard deviation. A basis without the
	// constant cannot be centred, and uses the root mean square.
	Standard
	// Sparse is Standard but keeps an origin that is near the data, so that a
	// zero weight is still zero in the basis as written.
	Sparse
)

func (s Scaling) check(count int) error {
	switch {
	case s.Center == nil && s.Spread == nil:
	case len(s.Center) != count || len(s.Spread) != count:
		return fmt.Errorf("center and spread need %d values each; give them all, or leave both out", count)
	case !finite(s.Center) || !positive(s.Spread):
		return errors.New("center must be no larger than 1e150, and spread from 1e-150 to 1e150")
	}
	return nil
}

// affine is (x − center)·rate.
type affine struct{ center, rate float64 }

// apply subtracts first, so that a distant origin costs no accuracy.
func (a affine) apply(dst, x []float64) {
	simd.Affine(dst, x, -a.center, 1)
	simd.Affine(dst, dst, 0, a.rate)
}

func (b *builder) scaled() bool { return b.given.Mode != AsWritten || b.given.Spread != nil }

// nextScaling returns the scaling of the next quantity, which has the given
// mean and standard deviation in training.
func (b *builder) nextScaling(mean, sd float64) (affine, error) {
	if !b.scaled() {
		return affine{0, 1}, nil
	}
	const near = 3 // standard deviations
	switch i := len(b.Scaling.Spread); {
	case i < min(len(b.given.Center), len(b.given.Spread)):
		mean, sd = b.given.Center[i], b.given.Spread[i]
	case !b.constant, b.given.Mode == Sparse && math.Abs(mean) < near*sd:
		mean, sd = 0, math.Hypot(mean, sd)
	}
	if mean != 0 && !b.constant {
		return affine{}, errors.New("a basis without the constant cannot be centred; set center to 0")
	}
	b.Scaling.Center, b.Scaling.Spread = append(b.Scaling.Center, mean), append(b.Scaling.Spread, sd)
	return affine{mean, 1 / sd}, nil
}

// scaledExpansion is the Expansion of feature j after a.
func scaledExpansion(j int, a affine) []Share {
	if a.center == 0 {
		return []Share{{j, a.rate}}
	}
	return []Share{{j, a.rate}, {0, -a.center * a.rate}}
}
