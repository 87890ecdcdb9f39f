package search

import (
	"math"
	"slices"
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
func (s *searcher) candidates() []Candidate {
	finalists := s.finalists()
	var total float64
	for _, m := range finalists {
		total += s.weight(m)
	}
	candidates := make([]Candidate, len(s.pool))
	for i, m := range s.pool {
		if candidates[i] = s.targets[m.scale].candidate(m); slices.Contains(finalists, m) {
			candidates[i].Weight = s.weight(m) / total
		}
	}
	return candidates
}
