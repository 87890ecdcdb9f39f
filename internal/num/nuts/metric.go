package nuts

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// ridge is added to the covariances of rescaled draws and gradients. It draws
// a direction that the window says nothing about towards the diagonal metric.
const ridge = 1e-3

// A metric is the map x = diag(scale)·shape·q from whitened coordinates q, in
// which the density should be close to a standard normal.
type metric struct {
	scale []float64
	shape *mat.Dense // nil for the identity
}

// velocity turns a whitened momentum into the rate of change of x.
func (m metric) velocity(momentum []float64) []float64 {
	v := slices.Clone(momentum)
	if m.shape != nil {
		for i := range v {
			v[i] = floats.Dot(m.shape.RawRowView(i), momentum)
		}
	}
	floats.Mul(v, m.scale)
	return v
}

// force turns a gradient in x into one in the whitened coordinates.
func (m metric) force(grad []float64) []float64 {
	f := make([]float64, len(grad))
	if m.shape == nil {
		return floats.MulTo(f, grad, m.scale)
	}
	for i := range grad {
		floats.AddScaled(f, grad[i]*m.scale[i], m.shape.RawRowView(i))
	}
	return f
}

// refit estimates a metric from a window of states. It is dense if there are
// more than two states to a coordinate, and otherwise diagonal.
//
// For a normal density with covariance Σ, the gradients have covariance
// G = Σ⁻¹XΣ⁻¹ whatever the covariance X of the points. Solving that for Σ gives
// the right answer before the chain has crossed the density even once, which
// X alone cannot do when scales differ by orders of magnitude.
func (m metric) refit(window []state) metric {
	n := len(m.scale)
	points, grads := mat.NewDense(len(window), n, nil), mat.NewDense(len(window), n, nil)
	for k, s := range window {
		points.SetRow(k, s.x)
		grads.SetRow(k, s.grad)
	}
	scale := make([]float64, n)
	for i := range scale {
		column := mat.Col(nil, i, points)
		if floats.Min(column) == floats.Max(column) {
			return m // The chain has not moved.
		}
		spread := stat.StdDev(column, nil)
		// Where the density is log-linear, the gradients set no limit.
		scale[i] = min(math.Sqrt(spread/stat.StdDev(mat.Col(nil, i, grads), nil)), max(1, 3*spread))
		if !(scale[i] > 0 && isFinite(scale[i])) {
			return m
		}
	}
	if len(window) <= 2*n {
		return metric{scale: scale}
	}
	for k := range window {
		floats.Div(points.RawRowView(k), scale)
		floats.Mul(grads.RawRowView(k), scale)
	}
	return metric{scale: scale, shape: solveShape(covariance(points), covariance(grads))}
}

// solveShape returns a root G^−½ (G^½ X G^½)^¼ of the Σ for which ΣGΣ = X,
// or nil if rounding defeats it.
func solveShape(x, g *mat.SymDense) *mat.Dense {
	var half, inverseHalf, quarter mat.SymDense
	if half.PowPSD(g, 0.5) != nil || inverseHalf.PowPSD(g, -0.5) != nil {
		return nil
	}
	var middle, shape mat.Dense
	middle.Product(&half, x, &half)
	if quarter.PowPSD(mat.NewSymDense(x.SymmetricDim(), middle.RawMatrix().Data), 0.25) != nil {
		return nil
	}
	if shape.Mul(&inverseHalf, &quarter); !isFinite(mat.Sum(&shape)) {
		return nil
	}
	return &shape
}

func covariance(rows *mat.Dense) *mat.SymDense {
	var c mat.SymDense
	stat.CovarianceMatrix(&c, rows, nil)
	for i := range c.SymmetricDim() {
		c.SetSym(i, i, c.At(i, i)+ridge)
	}
	return &c
}
