package penalized

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// solver minimises ½‖y − Φw‖² + (λ/2) Σ|w|^q for one λ after another, each from
// the answer to the last.
type solver struct {
	design.Triangle
	q       float64
	w       []float64
	squares []float64 // of each column
	lasso   *activeSet
}

func newSolver(t design.Triangle, q float64) *solver {
	s := &solver{Triangle: t, q: q, w: make([]float64, t.Size())}
	for j := range s.w {
		s.squares = append(s.squares, simd.Dot(t.Column(j), t.Column(j)))
	}
	if q <= 1 {
		s.lasso = newActiveSet(t)
	}
	return s
}

// solve returns the weights, and whether they converged.
func (s *solver) solve(ctx context.Context, lambda float64) (w []float64, converged bool) {
	switch p := len(s.w); {
	case s.q == 2:
		s.w, converged = s.Penalized(slices.Repeat([]float64{math.Sqrt(lambda)}, p), nil).Solve(), true
	case s.q == 1:
		converged = s.lasso.solve(s.w, slices.Repeat([]float64{lambda / 2}, p))
	case s.q > 1:
		converged = s.descend(ctx, lambda, s.newton)
	default:
		converged = s.concave(ctx, lambda)
	}
	return slices.Clone(s.w), converged
}

func (s *solver) objective(w []float64, lambda float64) float64 {
	sum := s.Squares(w)
	for _, weight := range w {
		sum += lambda * math.Pow(math.Abs(weight), s.q)
	}
	return sum / 2
}

// concave serves q < 1, where there are many local minima. It keeps the better of
// those reached from no weights and from all, whatever the λ before.
func (s *solver) concave(ctx context.Context, lambda float64) bool {
	clear(s.w)
	sparseConverged := s.descend(ctx, lambda, s.tangent)
	sparse, roots := s.w, make([]float64, len(s.w))
	for j, squares := range s.squares {
		roots[j] = max(1e-8*math.Sqrt(squares), tiny)
	}
	s.w = s.Penalized(roots, nil).Solve()
	converged := s.descend(ctx, lambda, s.tangent)
	if s.objective(sparse, lambda) <= s.objective(s.w, lambda) {
		s.w, converged = sparse, sparseConverged
	}
	return converged
}

// tiny keeps a column of zeros from making a problem singular.
const tiny = 1e-100

// descend alternates a step in all the weights, which follows narrow valleys, with
// a sweep of exact steps in each, which can reach and leave zero.
func (s *solver) descend(ctx context.Context, lambda float64, together func(lambda float64)) bool {
	const rounds, still = 2000, 1e-11
	value := math.Inf(1)
	for round := 0; round < rounds && ctx.Err() == nil; round++ {
		before, last := slices.Clone(s.w), value
		together(lambda)
		s.sweep(lambda)
		var moved, size float64
		for j, weight := range s.w {
			moved, size = moved+s.squares[j]*(weight-before[j])*(weight-before[j]), size+s.squares[j]*weight*weight
		}
		if value = s.objective(s.w, lambda); moved <= still*still*size || value >= last {
			return true
		}
	}
	return false
}

func (s *solver) sweep(lambda float64) {
	r := s.Residual(s.w)
	for j, old := range s.w {
		if a := s.squares[j]; a > 0 {
			s.w[j] = shrink(old+simd.Dot(s.Column(j), r)/a, lambda/(2*a), s.q)
			simd.Axpy(r[:j+1], old-s.w[j], s.Column(j))
		}
	}
}

// shrink returns the w that minimises ½(w − b)² + c|w|^q, for q other than 1.
func shrink(b, c, q float64) float64 {
	size, convexFrom := math.Abs(b), 0.0
	if q < 1 {
		convexFrom = math.Pow(c*q*(1-q), 1/(2-q))
	}
	// Bisecting the bits finds a root of any magnitude in 64 steps.
	low, high := math.Float64bits(min(convexFrom, size)), math.Float64bits(size)
	for high-low > 1 {
		middle := low + (high-low)/2
		if w := math.Float64frombits(middle); w+c*q*math.Pow(w, q-1) < size {
			low = middle
		} else {
			high = middle
		}
	}
	w := math.Float64frombits(low)
	if w == 0 || q < 1 && w*(w/2-size)+c*math.Pow(w, q) >= 0 {
		return 0
	}
	return math.Copysign(w, b)
}

// curvature is the penalty's second derivative, for q > 1.
func curvature(w, lambda, q float64) float64 {
	return lambda / 2 * q * (q - 1) * math.Pow(math.Abs(w), q-2)
}

// newton takes a damped Newton step, as a ridge problem. It serves q > 1.
func (s *solver) newton(lambda float64) {
	roots, centers := make([]float64, len(s.w)), make([]float64, len(s.w))
	for j, w := range s.w {
		h := min(max(curvature(w, lambda, s.q), 1e-26*s.squares[j]), 1e26*s.squares[j])
		roots[j], centers[j] = max(math.Sqrt(h), tiny), w-w/(s.q-1)
	}
	target, trial := s.Penalized(roots, centers).Solve(), make([]float64, len(s.w))
	// Close to the minimum a full step gains less than the objective's rounding.
	limit := s.objective(s.w, lambda) * (1 + 1e-14)
	for step := 1.0; step > 1e-12; step /= 2 {
		for j, w := range s.w {
			trial[j] = w + step*(target[j]-w)
		}
		if s.objective(trial, lambda) <= limit {
			s.w = trial
			return
		}
	}
}

// tangent replaces the concave penalty of q < 1 by its tangent, which lies above
// it, and solves that lasso.
func (s *solver) tangent(lambda float64) {
	cost := make([]float64, len(s.w))
	for j, w := range s.w {
		cost[j] = lambda / 2 * s.q * math.Pow(math.Abs(w), s.q-1)
	}
	s.lasso.solve(s.w, cost)
}
