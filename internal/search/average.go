package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine/exact"
)

// leastWeight, relative to the best model's, is worth conditioning a model for.
const leastWeight = 0.03

// temperature divides the scores before they become weights. No candidate is
// the truth, and between wrong models the difference in evidence strays from
// its expectation as the root of the number of rows.
func (s *searcher) temperature() float64 {
	return max(1, math.Sqrt(float64(len(s.targets[0].rows.Y)))/2.5)
}

// finalists are the best model of each outlook, as far as they earn a weight.
// Without that rule, near copies of the winner would crowd out its rivals.
func (s *searcher) finalists() []*model {
	n, most, best := len(s.all[0].rows.Y), 8, s.pool[0]
	switch {
	case len(best.parts) == 0 && n >= 30: // there is no structure to disagree about
		most = 1
	case n > comparedRows: // each is costly, and so many rows leave little doubt
		most = 3
	}
	var chosen []*model
	for _, m := range s.pool {
		rival := !slices.ContainsFunc(chosen, func(c *model) bool { return c.outlook() == m.outlook() })
		settled := n <= comparedRows || m.seasons() == best.seasons()
		if rival && settled && len(chosen) < most && s.weight(m) >= leastWeight {
			chosen = append(chosen, m)
		}
	}
	return chosen
}

// weight is relative to the best model's.
func (s *searcher) weight(m *model) float64 {
	return math.Exp((m.score - s.pool[0].score) / s.temperature())
}

// candidates writes out the pool in the data's own units.
func (s *searcher) candidates(ctx context.Context) ([]Candidate, error) {
	finalists := s.finalists()
	var total float64
	for _, m := range finalists {
		total += s.weight(m)
	}
	widened, err := s.widened(ctx, finalists)
	if err != nil {
		return nil, err
	}
	candidates := make([]Candidate, len(s.pool))
	for i, m := range s.pool {
		if candidates[i] = s.targets[m.scale].candidate(m); slices.Contains(finalists, m) {
			candidates[i].Weight = (1 - widened.Weight) * s.weight(m) / total
		}
	}
	if widened.Weight > 0 {
		candidates = append(candidates, widened)
		slices.SortStableFunc(candidates[1:], func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
	}
	return candidates, nil
}

// widened allows for a future that is more restless than a short past has shown,
// which no fit to that past can. It is the best finalist with a random walk, with
// every scale and the noise magnified: its mean is the same, and it gives the
// average heavier tails. Its weight is 0 where there is no call for it.
func (s *searcher) widened(ctx context.Context, finalists []*model) (Candidate, error) {
	const magnification, mostWeight = 2.5, 0.2
	// A wider log-normal has a higher mean, and soon an absurd one.
	const widestLog = 0.3
	g, isSeries := s.grammar.(*series)
	i := slices.IndexFunc(finalists, func(m *model) bool {
		t := s.targets[m.scale]
		return m.find("walk") >= 0 && (!t.transform.Multiplies || t.spread < widestLog)
	})
	if !isSeries || !g.Grid || g.rows > exploredRows || i < 0 || s.Noise.Given() || s.all[0].rows.Noise != nil {
		return Candidate{}, nil
	}
	m, t := *finalists[i], s.targets[finalists[i].scale]
	m.theta, m.noise = m.magnified(magnification), magnification*m.noise
	evidence, err := exact.Engine{}.Objective(t.rows)(ctx, m.hyper(), nil)
	if err != nil {
		return Candidate{}, cmp.Or(ctx.Err(), err)
	}
	evidence += t.logJacobian()
	m.evidence, m.score = evidence, m.score+evidence-m.evidence
	c := t.candidate(&m)
	c.Outline, c.Weight = c.Outline+", more restless", min(mostWeight, 1/math.Sqrt(float64(g.rows)))
	return c, nil
}
