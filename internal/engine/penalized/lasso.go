package penalized

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// activeSet minimises ½‖y − Φw‖² + Σ cost[j]·|w[j]| exactly, in finitely many
// steps of O(p²). It is Lawson and Hanson's method for non-negative least squares
// with a sign for each weight. Coordinate descent would take millions of sweeps
// on columns as alike as a polynomial's.
type activeSet struct {
	// columns is Qᵀ[Φ y] for a Q that makes the active ones a triangle.
	columns frame.Points
	norms   []float64
	active  []int
	signs   []float64 // by weight; 0 for those not active
}

func newActiveSet(t design.Triangle) *activeSet {
	s := &activeSet{columns: design.Columns(t.Clone()), signs: make([]float64, t.Size())}
	for _, column := range s.columns {
		s.norms = append(s.norms, math.Sqrt(simd.Dot(column, column)))
	}
	return s
}

// solve improves w in place, and reports whether it reached the minimum.
func (s *activeSet) solve(w, cost []float64) bool {
	for j, weight := range w {
		s.setSign(j, sign(weight))
	}
	entered := -1
	for range 100 + 50*len(w) {
		target, residual := s.stationary(cost)
		step, blocking := 1.0, -1
		for k, j := range s.active {
			if target[k]*s.signs[j] <= 0 {
				if j == entered { // its gain was rounding, and it had the greatest
					s.setSign(j, 0)
					return true
				}
				if reach := w[j] / (w[j] - target[k]); reach <= step {
					step, blocking = reach, j
				}
			}
		}
		for k, j := range s.active {
			w[j] += step * (target[k] - w[j])
		}
		if entered = -1; blocking >= 0 {
			w[blocking] = 0
			s.setSign(blocking, 0)
			continue
		}
		if entered = s.mostWanted(residual, cost); entered < 0 {
			return true
		}
		s.setSign(entered, sign(simd.Dot(s.columns[entered], residual)))
	}
	return false
}

func sign(v float64) float64 {
	if v == 0 {
		return 0
	}
	return math.Copysign(1, v)
}

// stationary returns the active weights that would be best if their signs held,
// and the residual there. It solves RᵀR·w = Rᵀy − cost∘signs by substitution,
// whose first half is the active part of the residual, free of cancellation.
func (s *activeSet) stationary(cost []float64) (target, residual []float64) {
	y := s.columns[len(s.signs)]
	target, residual = make([]float64, len(s.active)), slices.Clone(y)
	for k, j := range s.active {
		residual[k] = (cost[j]*s.signs[j] - simd.Dot(s.columns[j][:k], residual)) / s.columns[j][k]
		target[k] = y[k] - residual[k]
	}
	for k, j := range slices.Backward(s.active) {
		target[k] /= s.columns[j][k]
		simd.Axpy(target[:k], -target[k], s.columns[j])
	}
	return target, residual
}

// mostWanted returns the zero weight whose slope most exceeds its cost, or −1.
func (s *activeSet) mostWanted(residual, cost []float64) int {
	const tie = 1 + 1e-10 // the twin of an active column has exactly its slope
	best, most := -1, 0.0
	for j, active := range s.signs {
		if active == 0 && s.norms[j] > 0 {
			if gain := (math.Abs(simd.Dot(s.columns[j], residual)) - tie*cost[j]) / s.norms[j]; gain > most {
				best, most = j, gain
			}
		}
	}
	return best
}

// setSign adds a weight to the active ones, or for sign 0 removes it.
func (s *activeSet) setSign(j int, sign float64) {
	switch k := slices.Index(s.active, j); {
	case k < 0 && sign != 0:
		s.active = append(s.active, j)
		s.reflect(len(s.active)-1, s.columns.Len())
	case k >= 0 && sign == 0:
		for s.active = slices.Delete(s.active, k, k+1); k < len(s.active); k++ {
			s.reflect(k, k+2)
		}
	}
	s.signs[j] = sign
}

// reflect zeroes active column k below its diagonal, down to the given row.
func (s *activeSet) reflect(k, end int) {
	// A column that depends on the others keeps a pivot the size of rounding. The
	// step is then along their null direction, until one of them reaches zero.
	const leastPivot = 1e-14
	j := s.active[k]
	v := s.columns[j][k:end]
	norm := math.Copysign(math.Sqrt(simd.Dot(v, v)), v[0])
	if math.Abs(norm) > leastPivot*s.norms[j] {
		v[0] += norm
		for other, column := range s.columns {
			if other != j {
				simd.Axpy(column[k:end], -simd.Dot(v, column[k:end])/(norm*v[0]), v)
			}
		}
	} else {
		norm = leastPivot * s.norms[j]
	}
	clear(v)
	v[0] = -norm
}
