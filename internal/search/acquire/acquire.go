// Package acquire chooses experiments. It models each outcome with a Gaussian process, and
// finds the point with the greatest expected improvement, times the chance that it meets
// every limit. While the rows are too few for that, it spreads points over the space.
package acquire

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/par"
)

// Plan is a Problem with its models. Only Next changes it.
type Plan struct {
	Problem
	space
	models  []*surrogate // by outcome; nil where it has too few values
	sure    []*surrogate // the same, believing the points under way
	pending [][]float64
	random  *rand.Rand
}

// New fits the models.
func New(ctx context.Context, problem Problem) (*Plan, error) {
	p := &Plan{Problem: problem, space: newSpace(problem.Axes, problem.X), models: make([]*surrogate, len(problem.Outcomes))}
	p.X, p.random = slices.Clip(p.X), rand.New(rand.NewPCG(p.Seed, uint64(len(p.X))))
	for i, x := range p.X {
		if p.Pending(i) {
			p.pending = append(p.pending, x)
		}
	}
	err := par.Try(ctx, len(p.models), func(k int) (err error) {
		y := p.Outcomes[k].withoutFailures()
		rows := slices.DeleteFunc(frame.All(len(y)), func(i int) bool { return math.IsNaN(y[i]) })
		if y = frame.Pick(y, rows); len(y) >= p.LeastRows() && slices.Min(y) < slices.Max(y) {
			if p.models[k], err = fit(ctx, p.frame(p.points(frame.Pick(p.X, rows)...)), y); err == nil {
				p.models[k].numbers = rows
			}
		}
		return err
	})
	if err != nil || len(p.models) == 1 {
		return p, err
	}
	alone := slices.Clone(p.models)
	return p, par.Try(ctx, len(alone), func(k int) (err error) {
		p.models[k], err = p.informed(ctx, alone[k], alone)
		return err
	})
}

// Modelled reports whether every goal has a model, and every limit that no row has met.
func (p *Plan) Modelled() bool {
	for k, o := range p.Outcomes {
		if p.models[k] == nil && (o.IsGoal() || !slices.ContainsFunc(o.Y, func(y float64) bool { return o.Miss(y) <= 0 })) {
			return false
		}
	}
	return true
}

// score has no merit yet. It leaves out a limit that has no model.
func (p *Plan) score(models []*surrogate) (s score) {
	for k, o := range p.Outcomes {
		if m := models[k]; m != nil {
			t := term{view: newView(m.dual(), nil), model: m}
			if t.loss, t.bound = o.loss(m.standard); o.IsGoal() {
				s.goals = append(s.goals, t)
			} else {
				s.limits = append(s.limits, t)
			}
		}
	}
	return s
}

// standing is how the rows fare, judged by the model and not by their noisy values, and each
// from the allowed point nearest to it.
type standing struct {
	rows, losses [][]float64 // those points, and their goals' losses
	shortfalls   []float64   // by how many spreads each is expected to break a limit, at the most
	feasible     []int
}

func (p *Plan) standing(ctx context.Context, s score) standing {
	st := standing{losses: make([][]float64, len(p.X)), shortfalls: make([]float64, len(p.X))}
	for _, x := range p.X {
		st.rows = append(st.rows, p.nearest(x))
	}
	points := p.points(st.rows...)
	for _, t := range s.goals {
		for i, b := range t.beliefs(ctx, points) {
			st.losses[i] = append(st.losses[i], t.expected(b))
		}
	}
	for _, t := range s.limits {
		for i, b := range t.beliefs(ctx, points) {
			st.shortfalls[i] = max(st.shortfalls[i], t.at(b.mean)-t.bound)
		}
	}
	st.feasible = slices.DeleteFunc(frame.All(len(p.X)), func(i int) bool { return st.shortfalls[i] > 0 })
	return st
}

// improving scores the log of the expected improvement, and returns the rows to beat. While no
// row meets the limits, to meet them is the improvement.
func (p *Plan) improving(ctx context.Context, models []*surrogate) (score, [][]float64) {
	const mostBoxes, margin, blurred = 200, 1, 0.2
	s := p.score(models)
	st := p.standing(ctx, s)
	rows, losses := st.rows, st.losses
	if len(st.feasible) == 0 {
		return score{limits: s.limits, blur: blurred * slices.Min(st.shortfalls)}, nil
	}
	best := front(st.feasible, losses)
	slices.SortStableFunc(best, func(a, b int) int { return cmp.Compare(losses[a][0], losses[b][0]) })
	best = frame.Pick(best, frame.Spaced(len(best), int(math.Pow(mostBoxes, 1/float64(max(1, len(s.goals)-1))))))
	if t := &s.goals[0]; len(s.goals) == 1 && t.sign != 0 {
		t.view = newView(t.Dual, p.points(rows[best[0]]))
	}
	// A front is worth extending past its ends by the margin, in spreads of each goal.
	ceiling := slices.Repeat([]float64{math.Inf(-1)}, len(s.goals))
	for _, i := range best {
		for k, own := range losses[i] {
			ceiling[k] = max(ceiling[k], own+margin)
		}
	}
	s.merit = improvement(s.goals, unbeaten(frame.Pick(losses, best), ceiling))
	return s, frame.Pick(rows, best)
}

// candidates are spread over the space, and at all distances around some centres.
func (p *Plan) candidates(count int, centres [][]float64, random *rand.Rand) [][]float64 {
	const widest, decades = 0.3, 2
	all := p.sample(count, len(p.X), random)
	for i := 0; i < count && centres != nil; i++ {
		all = append(all, p.near(centres[random.IntN(len(centres))], widest*math.Pow(10, -decades*random.Float64()), random))
	}
	return all
}

// untried reports whether x is neither a row nor near a point under way.
func (p *Plan) untried(x []float64) bool {
	const same, near = 1e-6, 0.02 // as shares of each range
	return !slices.ContainsFunc(p.X, func(row []float64) bool { return p.within(x, row, same) }) &&
		!slices.ContainsFunc(p.pending, func(row []float64) bool { return p.within(x, row, min(near, 0.2/float64(len(p.pending)))) })
}

// Next returns the best point to try, or nil if none is left, and takes it to be under way.
func (p *Plan) Next(ctx context.Context) (x []float64, err error) {
	if p.Modelled() {
		x, err = p.promising(ctx)
	} else {
		x, err = p.spread(), ctx.Err()
	}
	if x != nil {
		p.X, p.pending = append(p.X, x), append(p.pending, x)
	}
	return x, err
}

const candidateCount = 240

// spread returns the point that the rows crowd least. The first is the centre.
func (p *Plan) spread() []float64 {
	candidates := slices.DeleteFunc(p.sample(candidateCount, len(p.X), p.random), func(x []float64) bool { return !p.untried(x) })
	if len(candidates) == 0 {
		return nil
	}
	for d := 0; d < len(p.axes) && len(p.X) == 0; d++ {
		candidates[0][d] = p.axes[d].At(0.5)
	}
	crowding, crowded := p.crowding(p.X), make([]float64, len(candidates))
	for i, x := range candidates {
		crowded[i] = crowding(x)
	}
	return p.rounded(candidates[floats.MinIdx(crowded)], func([]float64) bool { return true })
}

func (p *Plan) promising(ctx context.Context) (_ []float64, err error) {
	unseen := p.pending[max(0, len(p.pending)-1):]
	if p.sure == nil {
		p.sure, unseen = slices.Clone(p.models), p.pending
	}
	for k, m := range p.sure {
		if m != nil && len(unseen) > 0 {
			if p.sure[k], err = m.believing(ctx, p.points(unseen...)); err != nil {
				return nil, err
			}
		}
	}
	s, best := p.improving(ctx, p.sure)
	for k, t := range s.goals {
		s.goals[k].doubt = t.model.heeded()
	}
	x, err := search{space: p.space, score: s, allowed: p.untried, climbs: 5, tolerance: 1e-3}.from(ctx, p.candidates(candidateCount, best, p.random))
	if x == nil || err != nil {
		return nil, err
	}
	const forgone = 0.002 // the share of the expected improvement that a rounder point may cost
	top := s.all(ctx, p.points(x))[0]
	return p.rounded(x, func(x []float64) bool { return s.all(ctx, p.points(x))[0] > top-forgone }), ctx.Err()
}
