package obs

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"

	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Multinomial is the softmax likelihood, of a function for each class.
type Multinomial struct{}

// Traits implements Likelihood.
func (Multinomial) Traits() Traits { return Traits{Name: "softmax", Values: Labels} }

// Typical implements Likelihood.
func (Multinomial) Typical(y []float64, classes int) (level, spread float64) {
	return typicalLabel(y, classes, nil)
}

// MaxClasses is the most classes that a SoftmaxAverage has points for.
const MaxClasses = 1000

// Softmax replaces f with exp(f)/Σ exp(f), and returns log Σ exp(f).
func Softmax(f []float64) float64 {
	largest := slices.Max(f)
	simd.Affine(f, f, -largest, 1)
	simd.Exp(f, f)
	total := floats.Sum(f)
	floats.Scale(1/total, f)
	return largest + math.Log(total)
}

// SoftmaxSkew sets dst to the gradient in f of −½ tr(covariance·W), where
// W = diag(π) − ππᵀ is the curvature at π = softmax(f). That is how the Laplace
// evidence's determinant moves with the mode. Both triangles are read.
func SoftmaxSkew(dst, pi []float64, covariance linalg.Matrix) {
	for c := range dst {
		dst[c] = simd.Dot(covariance.Row(c), pi) - covariance.At(c, c)/2
	}
	simd.Affine(dst, dst, -simd.Dot(dst, pi), 1)
	simd.Mul(dst, dst, pi)
}

// SoftmaxAverage averages the softmax over normal latent values. Two classes
// have a closed form. More use one fixed set of 4,096 quasi-random points, so an
// answer depends on its own arguments alone; it is good to about 0.002.
type SoftmaxAverage struct {
	points linalg.Matrix // standard normal, a column each
}

// NewSoftmaxAverage prepares for 2 to MaxClasses classes.
func NewSoftmaxAverage(classes int) SoftmaxAverage {
	const pairs = 2048
	uniform := mat.NewDense(pairs, classes-1, nil)
	samplemv.Halton{Kind: samplemv.Owen, Q: distmv.NewUnitUniform(classes-1, nil), Src: rand.NewPCG(1, 1)}.Sample(uniform)
	points := linalg.New(classes-1, 2*pairs)
	for c := range points.Rows {
		for k := range pairs {
			z := math.Sqrt2 * math.Erfinv(2*uniform.At(k, c)-1)
			points.Set(c, k, z)
			points.Set(c, pairs+k, -z)
		}
	}
	return SoftmaxAverage{points}
}

// Contrast returns the mean and variance of f₁ − f₀.
func Contrast(mean []float64, covariance linalg.Matrix) (difference, variance float64) {
	return mean[1] - mean[0], max(0, covariance.At(0, 0)+covariance.At(1, 1)-2*covariance.At(1, 0))
}

// Func returns a function that sets dst to the average for a mean and a full
// covariance. It has a workspace, so one goroutine uses it at a time.
func (a SoftmaxAverage) Func() func(dst, mean []float64, covariance linalg.Matrix) {
	others, count := a.points.Rows, a.points.Cols
	if others == 1 {
		return func(dst, mean []float64, covariance linalg.Matrix) {
			difference, variance := Contrast(mean, covariance)
			dst[0], dst[1] = Probabilities(Logistic{}, difference, variance)
		}
	}
	root, draws, total := linalg.New(others, others), linalg.New(others+1, count), make([]float64, count)
	order := make([]int, others+1)
	return func(dst, mean []float64, covariance linalg.Matrix) {
		// Only differences from the leader matter. Its closest rivals get the
		// first coordinates of the points, which are the most even.
		for c := range order {
			order[c] = c
		}
		slices.SortStableFunc(order, func(c, d int) int { return cmp.Compare(mean[d], mean[c]) })
		contrastRoot(root, covariance, order[0], order[1:])
		clear(draws.Row(0))
		clear(total) // the largest value of each draw, at first
		for j, c := range order[1:] {
			f := draws.Row(j + 1)
			simd.Affine(f, a.points.Row(j), mean[c]-mean[order[0]], root.At(j, j))
			for k := range j {
				simd.Axpy(f, root.At(j, k), a.points.Row(k))
			}
			for k, v := range f {
				total[k] = max(total[k], v)
			}
		}
		for j := range order {
			simd.Axpy(draws.Row(j), -1, total)
			simd.Exp(draws.Row(j), draws.Row(j))
		}
		clear(total)
		for j := range order {
			simd.Axpy(total, 1, draws.Row(j))
		}
		for j, c := range order {
			simd.Div(draws.Row(j), draws.Row(j), total)
			dst[c] = simd.Sum(draws.Row(j)) / float64(count)
		}
	}
}

// contrastRoot sets root to the Cholesky factor of the covariance of the others
// less the leader. That may be singular, and a lost pivot leaves a zero column.
func contrastRoot(root, covariance linalg.Matrix, leader int, others []int) {
	for i, c := range others {
		for j, d := range others[:i+1] {
			entry := covariance.At(c, d) - covariance.At(c, leader) - covariance.At(d, leader) + covariance.At(leader, leader)
			left := entry - simd.Dot(root.Row(i)[:j], root.Row(j))
			switch {
			case j == i && left > 1e-12*math.Abs(entry):
				root.Set(i, j, math.Sqrt(left))
			case j < i && root.At(j, j) > 0:
				root.Set(i, j, left/root.At(j, j))
			default:
				root.Set(i, j, 0)
			}
		}
	}
}
