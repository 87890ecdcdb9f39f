package tune

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// shorterLengths guesses that the function varies faster than the slots
// suppose, down to the spacing of the rows. From too long a length the nearest
// optimum is "it is all noise", which is the commonest wrong answer.
func (p Problem) shorterLengths(s space) [][]float64 {
	const ratio = 4
	spacing := math.Pow(float64(len(p.Rows.Y)), -1/float64(len(p.Rows.X)))
	var guesses [][]float64
	for shrink := 1.0 / ratio; shrink > spacing; shrink /= ratio {
		theta, changed := param.Starts(s.slots), false
		for _, i := range s.free {
			if slot := s.slots[i]; slot.Role == param.Length && !slot.Given {
				theta[i], changed = theta[i]*shrink, true
			}
		}
		if changed {
			guesses = append(guesses, theta)
		}
	}
	return guesses
}

// fromTheData replaces the user's starts, which may be in the wrong units, with
// the data's own. It returns none if the user gave none. A period is kept, since
// the user knows it better.
func fromTheData(s space) [][]float64 {
	theta, changed := param.Starts(s.slots), false
	for _, i := range s.free {
		if slot := s.slots[i]; slot.Given && slot.Typical > 0 && slot.Role != param.Period {
			theta[i], changed = slot.Typical, true
		}
	}
	if !changed {
		return nil
	}
	return [][]float64{theta}
}

// scattered draws starts around the slots' own. Periods stay put, since a
// random period is almost surely a wrong one.
func scattered(s space, count int, seed uint64) [][]float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	starts := make([][]float64, count)
	for k := range starts {
		position, together := make([]float64, len(s.free)), random.NormFloat64()
		for j, i := range s.free {
			switch z := random.NormFloat64(); s.slots[i].Role {
			case param.Period:
			case param.Length:
				position[j] = together + 0.7*z
			default:
				position[j] = z
			}
		}
		starts[k] = s.theta(position)
	}
	return starts
}

// rank sorts starts by their height, at a third of a climbing step's cost each.
func rank(f density, s space, starts [][]float64) ([][]float64, error) {
	heights, order := make([]float64, len(starts)), make([]int, len(starts))
	// The first is the likeliest to win. Going last, it leaves the engine warm.
	for i, start := range slices.Backward(starts) {
		var err error
		if heights[i], err = f(s.position(start), nil); err != nil {
			return nil, err
		}
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(heights[b], heights[a]) })
	return frame.Pick(starts, order), nil
}

// expecting returns f for a climb that will probably begin at start. Asked for the height there, it
// finds the gradient too, and keeps both for the climb's first call.
func expecting(f density, start []float64) density {
	var height float64
	var kept []float64
	return func(position, grad []float64) (_ float64, err error) {
		atStart := slices.Equal(position, start)
		if atStart && grad == nil {
			kept = make([]float64, len(start))
			height, err = f(position, kept)
			return height, err
		}
		if atStart && kept != nil {
			copy(grad, kept)
			kept = nil
			return height, nil
		}
		kept = nil // the engine's curvature is about to be another position's
		return f(position, grad)
	}
}
