package acquire

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Outcome is a measured column, with the values that are wanted of it. If Low is below High
// it is a limit. If they are equal it is a goal: to come near that value, which may be infinite.
type Outcome struct {
	Y         []float64 // NaN if it is not known, and infinite if the run failed
	Low, High float64
}

// IsGoal tells a goal from a limit.
func (o Outcome) IsGoal() bool { return o.Low == o.High }

// loss returns a function that is small for a good value and, for a limit, its bound. Both
// are on the scale that a rising function gives.
func (o Outcome) loss(scale func(float64) float64) (l loss, bound float64) {
	switch {
	case math.IsInf(o.Low, -1):
		return loss{sign: 1}, scale(o.High)
	case math.IsInf(o.High, 1):
		return loss{sign: -1}, -scale(o.Low)
	}
	return loss{centre: (scale(o.Low) + scale(o.High)) / 2}, (scale(o.High) - scale(o.Low)) / 2
}

// Miss is the smaller the better a value is, and positive if it breaks a limit.
func (o Outcome) Miss(y float64) float64 {
	switch {
	case math.IsInf(y, 0):
		return math.Inf(1)
	case o.IsGoal() && math.IsInf(o.Low, 0):
		return y * math.Copysign(1, -o.Low)
	}
	return max(o.Low-y, y-o.High)
}

// Problem is the rows so far, and what is wanted of the next.
type Problem struct {
	Axes     []Axis
	X        [][]float64
	Outcomes []Outcome // one at least is a goal
	Seed     uint64
}

// Pending reports whether a row is under way: it has no goal's value yet, and has not failed.
func (p Problem) Pending(row int) bool {
	return !slices.ContainsFunc(p.Outcomes, func(o Outcome) bool { return o.IsGoal() && !math.IsNaN(o.Y[row]) || math.IsInf(o.Y[row], 0) })
}

// Best returns the rows that were measured to meet every limit, and that no such row beats.
func (p Problem) Best() []int {
	losses := make([][]float64, len(p.Outcomes[0].Y))
	return front(slices.DeleteFunc(frame.All(len(losses)), func(i int) bool {
		return slices.ContainsFunc(p.Outcomes, func(o Outcome) bool {
			if o.IsGoal() {
				losses[i] = append(losses[i], o.Miss(o.Y[i]))
			}
			return !frame.Finite(o.Y[i]) || !o.IsGoal() && o.Miss(o.Y[i]) > 0
		})
	}), losses)
}

// LeastRows is how many results the model waits for.
func (p Problem) LeastRows() int {
	varied := len(slices.DeleteFunc(slices.Clone(p.Axes), Axis.held))
	return max(5, varied+2)
}
