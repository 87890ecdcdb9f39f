package enginetest

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// Information is the average information of a regression, by finite differences of
// its dense covariance. Every slot of the kernel must be a magnitude.
func Information(t testing.TB, h engine.Hyper, rows engine.Rows) []float64 {
	const step = 1e-6
	n, slots := len(rows.Y), len(h.Kernel.Theta)+1
	covariance := func(slot int, by float64) *mat.Dense {
		theta := append(slices.Clone(h.Kernel.Theta), h.Noise)
		theta[slot] *= math.Exp(by)
		moved := engine.Hyper{Kernel: h.Kernel.Kernel.At(theta), Noise: theta[slots-1]}
		k := mat.DenseCopyOf(Gram(t, moved.Kernel, rows.X))
		for i := range n {
			k.Set(i, i, k.At(i, i)+moved.Variance(rows, i))
		}
		return k
	}
	var inverse, information mat.Dense
	var alpha mat.VecDense
	Must(t, inverse.Inverse(covariance(0, 0)))
	alpha.MulVec(&inverse, mat.NewVecDense(n, rows.Y))
	v := mat.NewDense(n, slots, nil)
	for slot := range slots {
		slope := covariance(slot, step)
		slope.Sub(slope, covariance(slot, -step))
		v.ColView(slot).(*mat.VecDense).MulVec(slope, &alpha)
	}
	information.Product(v.T(), &inverse, v)
	information.Scale(0.5/(4*step*step), &information)
	return information.RawMatrix().Data
}

// CheckInformed holds an approximation by sites to the accuracy that it is asked
// for, and its information to that of the regression that its sites stand for: the same
// for a length, and no more for the scale, which the sites may follow.
func CheckInformed(t *testing.T, e engine.Engine, h engine.Hyper, rows engine.Rows) {
	t.Helper()
	const accuracy = 1e-4
	p, sites := Condition(t, e, h, rows), engine.Rows{X: rows.X}
	for i, precision := range p.State()["precision"] {
		sites.Y, sites.Noise = append(sites.Y, p.State()["shift"][i]/precision), append(sites.Noise, 1/precision)
	}
	objective, information := e.(engine.Informed).InformedObjective(rows, accuracy)
	evidence, err := objective(t.Context(), h, make([]float64, len(h.Kernel.Theta)+1))
	Must(t, err)
	Near(t, "the evidence's error", []float64{evidence - p.Report().LogEvidence}, []float64{0}, accuracy)
	got, want := information(t.Context()), Information(t, h, sites)
	for i, slot := range h.Kernel.Kernel.Slots {
		if own, fixed := got.At(i, i), want[i*got.Cols+i]; slot.Role != param.Amplitude {
			Near(t, "information", []float64{own}, []float64{fixed}, 1e-3)
		} else if !(own > 0 && own < fixed*(1+1e-3)) {
			t.Errorf("the information of %s is %g, and with the sites held it is %g", slot.Name, own, fixed)
		}
	}
}
