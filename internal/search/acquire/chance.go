package acquire

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Chances returns the probability that each point meets the limits and truly improves on
// the finished rows. Any of several rows may be the best, so it is averaged over draws of them all.
func (p *Plan) Chances(ctx context.Context, x [][]float64) []float64 {
	const block = 64
	s := p.score(p.models)
	for k, t := range s.limits {
		s.limits[k].doubt = t.model.widening()
	}
	chances, rivals := score{limits: s.limits}.all(ctx, p.points(x...)), p.rivals(ctx, s)
	for i, logarithm := range chances {
		chances[i] = min(1, math.Exp(logarithm))
	}
	for from := 0; from < len(x) && len(rivals) > 0 && ctx.Err() == nil; from += block {
		some, random := x[from:min(from+block, len(x))], rand.New(rand.NewPCG(p.Seed, 0))
		var goals []drawn
		for _, t := range s.goals {
			goals = append(goals, t.draw(ctx, p.points(slices.Concat(rivals, some)...), len(rivals), random))
		}
		for i := range some {
			chances[from+i] *= unmatched(goals, i)
		}
	}
	return chances
}

// rivals are the finished rows likeliest to be the best. There are none until a row has been
// measured to meet the limits, and then there is always one.
func (p *Plan) rivals(ctx context.Context, s score) [][]float64 {
	const perGoal = 32
	st, best := p.standing(ctx, s), p.Best()
	rows := slices.DeleteFunc(st.feasible, func(i int) bool { return i >= len(p.Outcomes[0].Y) || p.Pending(i) })
	if len(rows) == 0 || len(best) == 0 && s.limits != nil {
		rows = best
	}
	matched := make([]float64, len(rows))
	for i, row := range rows {
		for _, other := range rows {
			if matches(st.losses[other], st.losses[row]) {
				matched[i]++
			}
		}
	}
	return frame.Pick(st.rows, frame.Pick(rows, frame.Ascending(matched)[:min(len(rows), perGoal*len(s.goals))]))
}

const drawCount = 256

// drawn holds draws of a goal, one in each column. At a rival they are of its value. At any
// other point they are of the mean, given the rivals' values, and sd is the doubt that is left.
type drawn struct {
	loss
	rivals, means linalg.Matrix
	sd            []float64
	spare         []float64 // standard normal
}

// draw takes the rivals first, and then the points. It factors their covariance a row at a time,
// which rounding cannot make fail, though rivals may coincide.
func (t term) draw(ctx context.Context, x frame.Points, rivals int, random *rand.Rand) drawn {
	n, widening, rounding := x.Len(), t.model.widening(), 1e-12*t.prior
	mean, root, normal, values := make([]float64, n), linalg.New(n, n), linalg.New(rivals+1, drawCount), linalg.New(n, drawCount)
	t.Joint(ctx, own(t.Dual, x), mean, root)
	for j := range normal.Rows {
		for pair := range slices.Chunk(normal.Row(j), 2) {
			pair[0] = random.NormFloat64()
			pair[1] = -pair[0]
		}
	}
	d := drawn{t.loss, values.Slice(0, rivals, 0, drawCount), values.Slice(rivals, n, 0, drawCount), nil, normal.Row(rivals)}
	for i := range n {
		row, given := root.Row(i), min(i, rivals)
		if given > 0 {
			linalg.SolveVec(root.Slice(0, given, 0, given), linalg.Plain, row[:given])
		}
		if row[i] = math.Sqrt(max(0, row[i]-simd.Dot(row[:given], row[:given])) + rounding); i >= rivals {
			d.sd = append(d.sd, widening*row[i])
		}
		simd.Fill(values.Row(i), mean[i])
		for j, w := range row[:min(i+1, rivals)] {
			simd.Axpy(values.Row(i), widening*w, normal.Row(j))
		}
	}
	return d
}

// unmatched is the chance that no rival is as good as a point in every goal. The first goal is
// integrated exactly, against the best of the rivals that match the point in the others.
func unmatched(goals []drawn, point int) (sum float64) {
	first := goals[0]
	for draw := range drawCount {
		best := math.Inf(1)
		for j := range first.rivals.Rows {
			if !slices.ContainsFunc(goals[1:], func(g drawn) bool {
				return g.at(g.means.Row(point)[draw]+g.sd[point]*g.spare[draw]) < g.at(g.rivals.Row(j)[draw])
			}) {
				best = min(best, first.at(first.rivals.Row(j)[draw]))
			}
		}
		if math.IsInf(best, 1) {
			sum++
		} else {
			sum += math.Exp(first.below(chance, best, first.means.Row(point)[draw], first.sd[point]).value)
		}
	}
	return sum / drawCount
}
