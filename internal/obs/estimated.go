package obs

import (
	"math"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/stat/distuv"
)

// estimated is Gaussian noise whose size came from the residuals of least squares. The
// function's standard error is a multiple of that estimate too, so a miss divided by the
// whole standard deviation is Student's t. The moments stay those at the estimate.
type estimated struct {
	Gaussian
	t *studentT
}

// studentT keeps its first few quantiles, since each costs more than the rest of a
// prediction and every row asks for the same.
type studentT struct {
	distuv.StudentsT
	quantiles sync.Map
	kept      atomic.Int64
}

func (t *studentT) quantile(p float64) float64 {
	const mostKept = 256
	if q, ok := t.quantiles.Load(p); ok {
		return q.(float64)
	}
	q := t.Quantile(p)
	if t.kept.Add(1) <= mostKept {
		t.quantiles.Store(p, q)
	}
	return q
}

// WithFreedom returns Gaussian noise whose size was estimated on so many degrees of
// freedom. With none, or of another kind, the likelihood is as it was.
func WithFreedom(l Likelihood, freedom float64) Likelihood {
	if g, ok := l.(Gaussian); ok && freedom > 0 {
		return estimated{g, &studentT{StudentsT: distuv.StudentsT{Sigma: 1, Nu: freedom}}}
	}
	return l
}

// noNoise is the likelihood under which the function itself is observed.
func noNoise(l Likelihood) Likelihood {
	if e, ok := l.(estimated); ok {
		return estimated{t: e.t}
	}
	return Gaussian{}
}

// CDF implements Numeric.
func (e estimated) CDF(y float64, f Normal) float64 {
	z, _ := e.standard(y, f)
	return e.t.CDF(z)
}

// LogDensity implements Numeric.
func (e estimated) LogDensity(y float64, f Normal) float64 {
	z, sd := e.standard(y, f)
	return e.t.LogProb(z) - math.Log(sd)
}

// Quantile implements Invertible.
func (e estimated) Quantile(p float64, f Normal) float64 {
	return f.Mean + e.t.quantile(p)*math.Sqrt(f.Variance+e.Noise*e.Noise)
}
