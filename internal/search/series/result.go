package series

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/num/simd"
)

// result writes out the rivals, with what no fit to the past can show.
func (c *chooser) result(ctx context.Context, rivals []rival, y []float64) Result {
	r := Result{Episodes: c.episodes(ctx), Unseen: c.best.unseen()}
	for _, rival := range rivals {
		r.Candidates = append(r.Candidates, rival.candidate(y, rival.widening()))
	}
	if c.stop < len(c.y) {
		r.Candidates = []Candidate{c.stopped(y), r.Candidates[0]}
		r.Candidates[1].Weight = 1 - r.Candidates[0].Weight
	} else if restless := restless(rivals, y); restless.Weight > 0 {
		for i := range r.Candidates {
			r.Candidates[i].Weight *= 1 - restless.Weight
		}
		r.Candidates = append(r.Candidates, restless)
	}
	return r
}

// magnifiable is false where the caller has stated the noise, or where a wider function would
// move the mean of rows on a limit.
func (t *target) magnifiable() bool { return t.censored == nil && !t.given.Given && t.known == nil }

// widening is the factor by which the errors to come may exceed those that were fitted.
func (f *fit) widening() float64 {
	if !f.magnifiable() {
		return 1
	}
	return f.unrest() * f.youth()
}

// youth allows for a unit that few rows have told, as Student's quantile does. Each row but the
// first adds 2 to the precision of its logarithm. The restless rival covers the doubt that remains
// at youngRows.
func (f *fit) youth() float64 {
	doubt := func(rows int) float64 {
		return 1 / (2*float64(max(1, rows-1)) + 1/(f.unit.width*f.unit.width))
	}
	return math.Exp(quantilePerDoubt * max(0, doubt(f.kept)-doubt(youngRows)))
}

// unrest is the factor by which the latest errors are larger than those of all the rows.
func (f *fit) unrest() float64 {
	memory, usual := unrestRows+unrestShare*f.heeded, 1e-300+simd.Dot(f.errors, f.errors)/f.heeded
	var recent, rows float64
	for i, e := range f.errors {
		if weight := math.Exp(float64(i-len(f.errors)) / memory); !f.aside[i] {
			recent, rows = recent+weight*e*e/usual, rows+weight*f.heed[i]
		}
	}
	return math.Sqrt((recent + calmRows) / (rows + calmRows))
}

// restless allows for a future that is less calm than the past, and so gives the average heavy
// tails. It is the best rival that wanders, magnified, and counts as far as any of them do.
func restless(rivals []rival, y []float64) Candidate {
	wandering := slices.DeleteFunc(slices.Clone(rivals), func(r rival) bool { return !r.walk.present() })
	if len(wandering) == 0 || !wandering[0].magnifiable() {
		return Candidate{}
	}
	r := rival{fit: new(*wandering[0].fit), name: "more restless " + wandering[0].name}
	for _, other := range wandering {
		r.weight += other.weight * (restlessWeight + restlessFewWeight/(restlessRows+float64(r.kept)))
	}
	r.walk.log, r.slope.log = r.walk.log+restlessWalk, r.slope.log+restlessSlope
	excess := 1 + excessPerPace*max(0, r.pace()-weeklyPace) // frequent rows are forecast many steps ahead
	if r.transform.Multiplies {                             // a wider log-normal has a higher mean, and soon an absurd one
		excess /= 1 + excessPerDoubt*r.doubt()
	}
	r.noise.log -= math.Log1p(excess) / 2 // the noise is the best known part
	return r.candidate(y, (1+excess)*r.widening())
}
