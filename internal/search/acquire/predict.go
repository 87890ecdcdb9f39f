package acquire

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/obs"
)

// Optimum returns the point at which the only goal is expected to be best, among those
// likely to meet the limits. It is nil with no model, several goals, or no such point.
func (p *Plan) Optimum(ctx context.Context) ([]float64, error) {
	s := p.score(p.models)
	if !p.Modelled() || len(s.goals) > 1 {
		return nil, nil
	}
	s.merit = s.goals[0].lowness
	candidates := p.standing(ctx, score{}).rows
	x, err := search{space: p.space, score: s, allowed: func([]float64) bool { return true }, climbs: 2, tolerance: 1e-7}.from(ctx, candidates)
	if err != nil || (score{limits: s.limits}).all(ctx, p.points(x))[0] < -math.Ln2 {
		return nil, err
	}
	return x, nil
}

// Takes reports whether the models can be asked about a point.
func (p *Plan) Takes(x []float64) bool {
	const farthest = 1e100 // in ranges; its square must not overflow
	for d, a := range p.axes {
		if len(x) != len(p.axes) || !(math.Abs(p.coordinate(d, x[d])) < farthest) || a.Category && (x[d] < 0 || x[d] != math.Trunc(x[d])) {
			return false
		}
	}
	return true
}

// Prediction is of a new measurement.
type Prediction struct{ Mean, SD, Lower, Upper float64 }

// Predict returns an outcome at each point, with an interval of the given probability. It
// is nil if the outcome has no model.
func (p *Plan) Predict(ctx context.Context, outcome int, x [][]float64, level float64) (all []Prediction) {
	m := p.models[outcome]
	if m == nil {
		return nil
	}
	for _, b := range newView(m.dual(), nil).beliefs(ctx, p.points(x...)) {
		centre, sd := m.level+m.spread*b.mean, m.spread*m.widening()*math.Hypot(b.sd, m.noise)
		mean, variance := m.warp.Moments(obs.Normal{Mean: centre, Variance: sd * sd})
		reach := sd * distuv.UnitNormal.Quantile((1+level)/2)
		all = append(all, Prediction{mean, math.Sqrt(variance), m.warp.Inverse(centre - reach), m.warp.Inverse(centre + reach)})
	}
	return all
}
