package acquire

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// belief is a surrogate's mean and standard deviation at a point, or a score's slopes in them.
type belief struct{ mean, sd float64 }

// view is a posterior as a score reads it. With a rival x⁺ its variance is that of
// f(x) − f(x⁺), which is what an improvement on a noisy row depends on (Zhou et al. 2023):
//
//	prior − ‖L⁻¹k‖² − 2 k(x, x⁺) + 2 k·K⁻¹k⁺.
type view struct {
	*engine.Dual
	columns frame.Points // the rows, and any rival
	tie     []float64    // the weights of k in the last two terms
	prior   float64      // the kernel is stationary, so this is the same everywhere
	doubt   float64      // multiplies the standard deviation
}

func newView(d *engine.Dual, rival frame.Points) view {
	prior := make([]float64, 1)
	d.Kernel.Diagonal(prior, d.X) // whose first row is the outcome's own
	if rival == nil {
		return view{d, d.X, make([]float64, len(d.Alpha)), prior[0], 1}
	}
	tie, rival := make([]float64, len(d.Alpha)), own(d, rival)
	d.Kernel.Line(tie, rival, d.X)
	linalg.SolveCholesky(d.Factor, tie)
	simd.Affine(tie, tie, 0, 2)
	_, variance := d.LatentAt(rival)
	return view{d, d.X.Join(rival), append(tie, -2), prior[0] + variance, 1}
}

// sd is never so small that rounding decides it.
func (v view) sd(variance float64) float64 { return v.doubt * math.Sqrt(max(variance, 1e-14*v.prior)) }

func (v view) beliefs(ctx context.Context, x frame.Points) []belief {
	n, beliefs := len(v.Alpha), make([]belief, x.Len())
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		k, release := engine.Scratch(to-from, len(v.tie))
		defer release()
		v.Kernel.Cross(ctx, k, own(v.Dual, x.Slice(from, to)), v.columns)
		for i := range k.Rows {
			beliefs[from+i] = belief{simd.Dot(v.Alpha, k.Row(i)[:n]), v.prior + simd.Dot(v.tie, k.Row(i))}
		}
		white := k.Slice(0, k.Rows, 0, n)
		linalg.SolveRows(ctx, v.Factor, linalg.Plain, white)
		for i := range k.Rows {
			beliefs[from+i].sd = v.sd(beliefs[from+i].sd - simd.Dot(white.Row(i), white.Row(i)))
		}
	})
	return beliefs
}

// differentiate returns the belief at one point, and sets its gradient in each input.
func (v view) differentiate(x frame.Points, grad []belief) belief {
	scratch, release := engine.Scratch(1+len(x), len(v.tie))
	defer release()
	n, k, slopes := len(v.Alpha), scratch.Row(0), scratch.Slice(1, scratch.Rows, 0, scratch.Cols)
	v.Kernel.Slopes(k, slopes, own(v.Dual, x), v.columns)
	b, variance := belief{mean: simd.Dot(v.Alpha, k[:n])}, v.prior+simd.Dot(v.tie, k)
	linalg.SolveVec(v.Factor, linalg.Plain, k[:n])
	b.sd = v.sd(variance - simd.Dot(k[:n], k[:n]))
	linalg.SolveVec(v.Factor, linalg.Transposed, k[:n])
	clear(k[n:])
	simd.Axpy(k, -0.5, v.tie)
	for d := range grad {
		if grad[d] = (belief{mean: simd.Dot(v.Alpha, slopes.Row(d)[:n])}); b.sd > v.sd(0) {
			grad[d].sd = -simd.Dot(k, slopes.Row(d)) * v.doubt * v.doubt / b.sd
		}
	}
	return b
}

// term is an outcome's part in a score. Only a limit has a bound on its loss.
type term struct {
	view
	loss
	bound float64
	model *surrogate
}

// score says how good a point is: a function of the goals, plus the log of the chance of
// each limit's being met.
type score struct {
	goals, limits []term
	// blur is further doubt about every limit. Were one out of reach, its chance alone would
	// lead to where the model knows least, and not to where it comes nearest.
	blur float64
	// merit adds its slopes to those given.
	merit func(beliefs, slopes []belief) float64
}

func (s score) terms() []term { return slices.Concat(s.goals, s.limits) }

// of takes a belief for each of the terms, and sets the slopes in them.
func (s score) of(beliefs, slopes []belief) (sum float64) {
	clear(slopes)
	for k, t := range s.limits {
		b := beliefs[len(s.goals)+k]
		sd := math.Hypot(b.sd, s.blur)
		met := t.below(chance, t.bound, b.mean, sd)
		sum, slopes[len(s.goals)+k] = sum+met.value, belief{met.byMean, met.bySD * b.sd / sd}
	}
	if s.goals == nil {
		return sum
	}
	return sum + s.merit(beliefs, slopes)
}

func (s score) all(ctx context.Context, x frame.Points) []float64 {
	var byTerm [][]belief
	for _, t := range s.terms() {
		byTerm = append(byTerm, t.beliefs(ctx, x))
	}
	scores, beliefs, slopes := make([]float64, x.Len()), make([]belief, len(byTerm)), make([]belief, len(byTerm))
	for i := 0; i < len(scores) && ctx.Err() == nil; i++ {
		for k := range beliefs {
			beliefs[k] = byTerm[k][i]
		}
		scores[i] = s.of(beliefs, slopes)
	}
	return scores
}

// differentiate returns the score at one point, and sets its gradient.
func (s score) differentiate(x frame.Points, grad []float64) float64 {
	terms := s.terms()
	beliefs, slopes, inner := make([]belief, len(terms)), make([]belief, len(terms)), make([]belief, len(terms)*len(x))
	for k, t := range terms {
		beliefs[k] = t.differentiate(x, inner[k*len(x):(k+1)*len(x)])
	}
	value := s.of(beliefs, slopes)
	clear(grad)
	for i, g := range inner {
		grad[i%len(x)] += slopes[i/len(x)].mean*g.mean + slopes[i/len(x)].sd*g.sd
	}
	return value
}

// improvement is the merit that is the log of the expected improvement. The goals are taken
// to be independent, so each box gives a product.
func improvement(goals []term, boxes []box) func(beliefs, slopes []belief) float64 {
	return func(beliefs, slopes []belief) float64 {
		total, sides := math.Inf(-1), make([]logged, len(goals))
		for _, box := range boxes {
			var volume float64
			for k, t := range goals {
				b := beliefs[k]
				if sides[k] = t.below(gain, box.high[k], b.mean, b.sd); !math.IsInf(box.low[k], -1) {
					sides[k] = sides[k].plus(-1, t.below(gain, box.low[k], b.mean, b.sd))
				}
				volume += sides[k].value
			}
			total = max(total, volume) + math.Log1p(math.Exp(-math.Abs(total-volume)))
			share := math.Exp(volume - total)
			for k, side := range sides {
				slopes[k].mean += share * (side.byMean - slopes[k].mean)
				slopes[k].sd += share * (side.bySD - slopes[k].sd)
			}
		}
		return total
	}
}

// expected is the loss that a belief gives: for an aim, the root of the mean square.
func (l loss) expected(b belief) float64 {
	if l.sign == 0 {
		return math.Hypot(b.mean-l.centre, b.sd)
	}
	return l.sign * b.mean
}

// lowness is the merit of a low expected loss in the only goal.
func (l loss) lowness(beliefs, slopes []belief) float64 {
	value := l.expected(beliefs[0])
	if slopes[0].mean = -l.sign; l.sign == 0 {
		slopes[0] = belief{(l.centre - beliefs[0].mean) / value, -beliefs[0].sd / value}
	}
	return -value
}
