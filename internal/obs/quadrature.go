package obs

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

// hermiteNodes and hermiteWeights average over a standard normal.
var hermiteNodes, hermiteWeights = func() (nodes, weights []float64) {
	const count = 20
	nodes, weights = make([]float64, count), make([]float64, count)
	quad.Hermite{}.FixedLocations(nodes, weights, math.Inf(-1), math.Inf(1))
	for k := range nodes {
		nodes[k], weights[k] = nodes[k]*math.Sqrt2, weights[k]/math.SqrtPi
	}
	return nodes, weights
}()

// Average returns the mean of g, which must be smooth over a standard deviation.
func (n Normal) Average(g func(float64) float64) (sum float64) {
	sd := math.Sqrt(n.Variance)
	for k, z := range hermiteNodes {
		sum += hermiteWeights[k] * g(n.Mean+sd*z)
	}
	return sum
}

// Tilt is Site.Tilted for a likelihood that has no closed form: the trapezoid rule
// about the mode of the tilted distribution.
func Tilt(at func(y, f float64) Expansion, y, mean, variance float64) Expansion {
	mode, e := mean, at(y, mean)
	if variance*(1+e.Curvature) < 1e-14 {
		return e
	}
	height := func(f float64, e Expansion) float64 { return e.Log - (f-mean)*(f-mean)/(2*variance) }
	for range 100 { // Newton's method, with each step halved until it climbs
		step := (e.Slope - (mode-mean)/variance) / (e.Curvature + 1/variance)
		next := at(y, mode+step)
		for ; !(height(mode+step, next) >= height(mode, e)) && math.Abs(step) > 1e-9; next = at(y, mode+step) {
			step /= 2
		}
		if mode, e = mode+step, next; !(math.Abs(step) > 1e-9) {
			break
		}
	}
	// Slope is the tilted mean of the likelihood's own, and Curvature minus its
	// covariance with f over the variance. Neither cancels.
	var mass, shift, excess, product float64
	step := trapezoid(1/math.Sqrt(e.Curvature+1/variance), func(t float64) float64 {
		there := at(y, mode+t)
		w, more := math.Exp(height(mode+t, there)-height(mode, e)), there.Slope-e.Slope
		if w > 0 {
			mass, shift, excess, product = mass+w, shift+w*t, excess+w*more, product+w*t*more
		}
		return w
	})
	shift, excess, product = shift/mass, excess/mass, product/mass
	return Expansion{
		Log:       height(mode, e) - logRootTwoPi + math.Log(mass*step/math.Sqrt(variance)),
		Slope:     e.Slope + excess,
		Curvature: max(0, shift*excess-product) / variance,
	}
}

// trapezoid visits evenly spaced points on both sides of 0 until the weight that
// visit returns, which is 1 at its peak there, is negligible. It returns the
// spacing. For an integrand of the given width that contains exp(−eᵗ) the rule
// is accurate to about 1e-12.
func trapezoid(width float64, visit func(t float64) (weight float64)) float64 {
	const mostPoints = 1 << 16 // a side; only widths in the thousands need as many
	step := min(width/2, max(0.25, width*16/mostPoints))
	visit(0)
	for _, side := range []float64{-step, step} {
		for k := 1.0; k < mostPoints; k++ {
			if !(visit(k*side) > 1e-17) {
				break
			}
		}
	}
	return step
}
