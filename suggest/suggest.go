// Package suggest says which experiment to run next, by Bayesian optimisation. It is for
// functions that cost seconds or days to evaluate, of up to a few dozen inputs.
//
// [Minimize] does it all in one call. A [Study] leaves the experiments to its caller, who
// asks for points and tells the results, and also takes limits and several goals.
//
// A point has a value for each input, in the order of Options.Runs.Inputs or, without
// those, of Options.Vary. The same seed and the same runs give the same suggestions.
package suggest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/search/acquire"
)

// ErrUsedUp reports that every allowed point has been tried or is under way. It is also an
// ockham.ErrBadModel.
var ErrUsedUp = errors.New("every allowed setting has been tried or is under way; widen a range, or add a level")

// Study is the runs so far, with what is wanted. [New] makes one. It is safe for concurrent use.
type Study struct {
	inputs []input
	goals  []Goal
	level  float64
	seed   uint64

	lock sync.Mutex
	runs dataset.Runs
}

// Ask returns up to count points to try, with the reasons, and takes them to be under way
// until [Study.Tell] has their results. With no point left it fails with [ErrUsedUp].
// It fits the model anew, which takes milliseconds for tens of runs and seconds for thousands.
func (s *Study) Ask(ctx context.Context, count int) (*Advice, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	plan, points, err := s.choose(ctx, count)
	if err != nil {
		return nil, err
	}
	advice, err := s.advise(ctx, plan, points, count)
	if err != nil {
		return nil, err
	}
	for _, x := range points {
		s.runs.X, s.runs.Y = append(s.runs.X, slices.Clone(x)), append(s.runs.Y, slices.Repeat([]float64{math.NaN()}, len(s.runs.Measured)))
	}
	return advice, nil
}

// Tell records a run, which need not be one that was asked for. There is a result for each
// of Options.Runs.Measured or, without those, for each column that the goals name, in their
// order. NaN is not known, and an infinity of either sign marks a run that failed.
func (s *Study) Tell(x []float64, results ...float64) error {
	s.lock.Lock()
	defer s.lock.Unlock()
	x, results = slices.Clone(x), slices.Clone(results)
	if err := s.checkRun(len(s.runs.X), x, results); err != nil {
		return err
	}
	problem := s.problem()
	for i, own := range s.runs.X {
		if slices.Equal(own, x) && problem.Pending(i) {
			s.runs.Y[i] = results
			return nil
		}
	}
	s.runs.X, s.runs.Y = append(s.runs.X, x), append(s.runs.Y, results)
	return nil
}

// Best returns a copy of the runs, and which is the best of those that meet the limits. With
// several goals those are all that no other run beats: the Pareto front. The runs include
// those under way, so a later study resumes from them as its Options.Runs.
func (s *Study) Best() (runs dataset.Runs, best []int) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.goals == nil {
		return runs, nil
	}
	return clone(s.runs), s.problem().Best()
}

func (s *Study) problem() acquire.Problem {
	p := acquire.Problem{X: s.runs.X, Seed: s.seed}
	for _, g := range s.goals {
		o, column := acquire.Outcome{Low: g.Low, High: g.High}, slices.Index(s.runs.Measured, g.Name)
		for _, y := range s.runs.Y {
			o.Y = append(o.Y, y[column])
		}
		p.Outcomes = append(p.Outcomes, o)
	}
	return p
}

func (s *Study) choose(ctx context.Context, count int) (plan *acquire.Plan, points [][]float64, err error) {
	if s.goals == nil {
		return nil, nil, fault.Model("the study has no goal; make it with suggest.New")
	}
	if count < 1 || count > mostBatch {
		return nil, nil, fault.Model("cannot suggest %d points at once; ask for 1 to %d", count, mostBatch)
	}
	p := s.problem()
	leader := append(p.Best(), len(p.X)-1)[0]
	for d, in := range s.inputs {
		if in.follows {
			in.Low, in.High = p.X[leader][d], p.X[leader][d]
		}
		p.Axes = append(p.Axes, in.axis())
	}
	plan, err = acquire.New(ctx, p)
	for err == nil && len(points) < count {
		var x []float64
		if x, err = plan.Next(ctx); x == nil {
			break
		}
		points = append(points, x)
	}
	if err == nil && points == nil {
		var ranges []string
		for _, in := range s.inputs {
			if !in.follows {
				ranges = append(ranges, in.String())
			}
		}
		err = fmt.Errorf("within %s, %w", strings.Join(ranges, ", "), ErrUsedUp)
	}
	return plan, points, fault.Mark(fault.ErrModel, err)
}

// Minimize calls f at most budget times, in turn, and returns the point with the lowest
// value. A value that is not finite marks a run that failed. If the context ends, it returns
// the best point so far with the error. The options may have one goal, in place of the lowest.
func Minimize(ctx context.Context, f func(x []float64) float64, budget int, o Options) (x []float64, value float64, err error) {
	s, err := New(o)
	if err != nil {
		return nil, 0, err
	}
	if f == nil || budget < 1 || budget > mostRuns || len(s.runs.Measured) > 1 {
		return nil, 0, fault.Model("give a function of one result and a budget of 1 to %d calls; for several results use a Study", mostRuns)
	}
	for ; budget > 0 && err == nil; budget-- {
		var points [][]float64
		if _, points, err = s.choose(ctx, 1); err == nil {
			if value = f(slices.Clone(points[0])); math.IsNaN(value) {
				value = math.Inf(1)
			}
			err = s.Tell(points[0], value)
		}
	}
	if errors.Is(err, ErrUsedUp) {
		err = nil
	}
	if runs, best := s.Best(); len(best) > 0 {
		return runs.X[best[0]], runs.Y[best[0]][0], err
	}
	if err == nil {
		err = fault.Data("no call gave a finite value within the limits; check the function, or narrow the ranges")
	}
	return nil, 0, err
}
