package optim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	memory  = 60  // secants kept
	damping = 0.2 // the least share of the model's curvature that an update keeps
	recent  = 10  // the most that correct an estimate of the Hessian
	fading  = 0.7 // the weight of a secant in the diagonal, relative to the next
)

// A secant is a step s and the change y of the gradient over it; sᵀy > 0.
type secant struct{ s, y []float64 }

// A history holds the latest secants, oldest first.
type history []secant

// add records a step and reports whether the function proved much flatter
// than the model, or concave. If so, y is blended with the model's own
// prediction (Powell's damping; Nocedal and Wright, procedure 18.2). That keeps
// the model convex and makes the next step along s up to five times as long.
func (h *history) add(from, to point, model *mat.SymDense) (damped bool) {
	n := len(from.x)
	s := floats.SubTo(make([]float64, n), to.x, from.x)
	y := floats.SubTo(make([]float64, n), to.grad, from.grad)
	bs := multiply(model, s)
	if sy, sbs := floats.Dot(s, y), floats.Dot(s, bs); sy < damping*sbs {
		share := (1 - damping) * sbs / (sbs - sy)
		floats.Scale(share, y)
		floats.AddScaled(y, 1-share, bs)
		damped = true
	}
	if floats.Dot(s, y) > 0 {
		*h = append((*h)[max(0, len(*h)+1-memory):], secant{s, y})
	}
	return damped
}

// diagonal guesses the curvature of each coordinate, for hessian to start from.
// The usual multiple of the identity would lend the stiffness of a period to
// every other coordinate and make them crawl.
//
// The guess is √(Σyᵢ²/Σsᵢ²) over recent secants, which is exact for a separable
// quadratic, scaled to match the curvature along the latest step. With no
// secants, it is such that steepest descent just reaches the radius.
func (h history) diagonal(grad []float64, radius float64) []float64 {
	n := len(grad)
	if len(h) == 0 {
		return slices.Repeat([]float64{max(floats.Norm(grad, math.Inf(1))/radius, flatCurvature)}, n)
	}
	yy, ss := make([]float64, n), make([]float64, n)
	for _, p := range h {
		weight := 1 / floats.Dot(p.s, p.y) // Long and short steps count alike.
		for i := range n {
			yy[i] = fading*yy[i] + weight*p.y[i]*p.y[i]
			ss[i] = fading*ss[i] + weight*p.s[i]*p.s[i]
		}
	}
	// A coordinate that has hardly moved is drawn to a tenth of the curvature
	// along the latest step, with a hundredth of an average coordinate's weight.
	last := h[len(h)-1]
	sy := floats.Dot(last.s, last.y)
	prior, weight := sy/floats.Dot(last.s, last.s)/10, floats.Sum(ss)/float64(n)/100
	d, sds := make([]float64, n), 0.0
	for i := range d {
		d[i] = math.Sqrt((yy[i] + weight*prior*prior) / (ss[i] + weight))
		sds += last.s[i] * d[i] * last.s[i]
	}
	floats.Scale(sy/sds, d)
	return d
}

// hessian applies the BFGS update B ← B − BssᵀB/sᵀBs + yyᵀ/sᵀy of every
// secant to a diagonal matrix (Nocedal and Wright, equation 6.19).
func (h history) hessian(diagonal []float64) *mat.SymDense {
	n := len(diagonal)
	b := mat.NewSymDense(n, nil)
	for i, d := range diagonal {
		b.SetSym(i, i, d)
	}
	return h.update(b)
}

// correct makes a model from an estimate of the Hessian and the latest secants,
// back to the last long one, which tells of the curvature somewhere else.
// Such estimates leave out the curvature of the coordinates themselves, which
// for logarithms goes with the gradient; a share of it keeps flat directions
// from leaping.
func (h history) correct(estimate *mat.SymDense, grad []float64) *mat.SymDense {
	const share, rounding = 0.3, 1e-9
	for i, g := range grad {
		estimate.SetSym(i, i, estimate.At(i, i)*(1+rounding)+share*min(math.Abs(g), 1)+rounding)
	}
	first := len(h)
	for first > max(0, len(h)-recent) && floats.Norm(h[first-1].s, math.Inf(1)) < sameCurvature {
		first--
	}
	return h[first:].update(estimate)
}

func (h history) update(b *mat.SymDense) *mat.SymDense {
	for _, p := range h {
		bs := multiply(b, p.s)
		if sbs := floats.Dot(p.s, bs); sbs > 0 {
			addOuter(b, -1/sbs, bs)
			addOuter(b, 1/floats.Dot(p.s, p.y), p.y)
		}
	}
	return b
}

// multiply returns Bx. Like addOuter, it works on rows of the upper triangle,
// where gonum's symmetric routines are not vectorised.
func multiply(b *mat.SymDense, x []float64) []float64 {
	raw := b.RawSymmetric()
	product := make([]float64, len(x))
	for i := range x {
		row := raw.Data[i*raw.Stride+i : i*raw.Stride+raw.N]
		product[i] += floats.Dot(row, x[i:])
		floats.AddScaled(product[i+1:], x[i], row[1:])
	}
	return product
}

// addOuter adds weight·xxᵀ to B.
func addOuter(b *mat.SymDense, weight float64, x []float64) {
	raw := b.RawSymmetric()
	for i := range x {
		floats.AddScaled(raw.Data[i*raw.Stride+i:i*raw.Stride+raw.N], weight*x[i], x[i:])
	}
}
