package acquire

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/num/par"
)

// search looks for the point of a space with the highest score.
type search struct {
	space
	score
	allowed   func(x []float64) bool
	climbs    int
	tolerance float64
}

// from climbs from the best few candidates that lie apart, and returns nil if none is allowed.
func (s search) from(ctx context.Context, candidates [][]float64) ([]float64, error) {
	const apart = 0.1 // as a share of each range
	scores := s.all(ctx, s.points(candidates...))
	var ends [][]float64
	for _, i := range slices.Backward(frame.Ascending(scores)) {
		if x := candidates[i]; len(ends) < s.climbs && s.allowed(x) && !slices.ContainsFunc(ends, func(end []float64) bool { return s.within(x, end, apart) }) {
			ends = append(ends, x)
		}
	}
	if ends == nil {
		return nil, ctx.Err()
	}
	heights := make([]float64, len(ends))
	err := par.Try(ctx, len(ends), func(i int) (err error) {
		ends[i], heights[i], err = s.climb(ctx, ends[i])
		return err
	})
	return ends[floats.MaxIdx(heights)], err
}

// climb follows the gradient as if whole numbers were not, and from then on takes turns: the
// gradient in the continuous inputs, and the best step in a discrete one.
func (s search) climb(ctx context.Context, x []float64) (_ []float64, height float64, err error) {
	const mostTurns = 8
	height = s.all(ctx, s.points(x))[0]
	take := func(options ...[]float64) (taken bool) {
		options = slices.DeleteFunc(options, func(option []float64) bool { return option == nil || !s.allowed(option) })
		for i, own := range s.all(ctx, s.points(options...)) {
			if own > height {
				x, height, taken = options[i], own, true
			}
		}
		return taken
	}
	relaxed := slices.ContainsFunc(s.axes, func(a Axis) bool { return a.Whole && !a.Category })
	for turn := 0; turn < mostTurns && err == nil; turn++ {
		var top []float64
		top, err = s.ascend(ctx, x, relaxed)
		if take(top); !take(s.neighbours(x)...) && !relaxed {
			break
		}
		relaxed = false
	}
	return x, height, err
}

func (s search) ascend(ctx context.Context, x []float64, relaxed bool) ([]float64, error) {
	const unit = 0.2 // of a coordinate, which the optimiser should take for a large step
	start, lower, upper := make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
	for d, a := range s.axes {
		if a.Category || a.Whole && !relaxed {
			a.Low, a.High = x[d], x[d]
		}
		start[d], lower[d], upper[d] = 0, (s.coordinate(d, a.Low)-s.coordinate(d, x[d]))/unit, (s.coordinate(d, a.High)-s.coordinate(d, x[d]))/unit
	}
	origin, point := s.points(x), s.points(x)
	result, err := optim.Minimize(func(position, grad []float64) (float64, error) {
		for d, u := range position {
			point[d][0] = origin[d][0] + unit*u
		}
		value := s.differentiate(point, grad)
		floats.Scale(-unit, grad)
		return -value, ctx.Err()
	}, start, lower, upper, optim.Settings{Tolerance: s.tolerance, MaxEvaluations: 60})
	if errors.Is(err, optim.ErrBadStart) {
		return nil, nil
	}
	top := slices.Clone(x)
	for d, u := range result.X {
		if u != 0 {
			top[d] = s.value(d, origin[d][0]+unit*u)
		}
	}
	return top, err
}

// neighbours differ from x by one in a whole number, or in the level of one category.
func (s space) neighbours(x []float64) (all [][]float64) {
	for d, a := range s.axes {
		reach := 1.0
		if a.Category {
			reach = math.Inf(1)
		}
		for v := max(a.Low, x[d]-reach); a.Whole && v <= min(a.High, x[d]+reach); v++ {
			if v != x[d] {
				all = append(all, slices.Replace(slices.Clone(x), d, d+1, v))
			}
		}
	}
	return all
}
