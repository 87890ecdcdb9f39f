package acquire

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// surrogate is the model of one outcome: a Gaussian process for (warp(y) − level)/spread.
type surrogate struct {
	warp          *obs.Transform
	level, spread float64
	rows          engine.Rows // its own, with the noise
	numbers       []int       // of those in the Problem
	theta         []float64
	evidence      float64
	score         float64 // the log posterior of y in its own units
	noise         float64
	posterior     engine.Posterior
}

func (s *surrogate) dual() *engine.Dual {
	return s.posterior.(interface{ AsDual() *engine.Dual }).AsDual()
}

func (s *surrogate) standard(y float64) float64 { return (s.warp.Forward(y) - s.level) / s.spread }

// widening multiplies a standard deviation that is reported. The tuned model takes its
// parameters as known, which a few rows do not make them. The constant brings 80% intervals
// to that coverage at the points suggested on a dozen test functions.
func (s *surrogate) widening() float64 { return 1 + 7/float64(len(s.rows.Y)) }

// heeded is the share of a standard deviation that an expected improvement counts. With all
// of it, too much of a small budget goes to the corners, where doubt is greatest. Under
// noise it is all, or a lucky row would hold the search.
func (s *surrogate) heeded() float64 {
	const discount, faint = 0.3, 0.02 // the second is a noise, in spreads
	return 1 - discount/(1+s.noise*s.noise/(faint*faint))
}

func believe(median, sigma float64) param.Value {
	return param.Value{Kind: param.Believe, Prior: param.Prior{Family: param.LogNormal, A: median, B: sigma}}
}

// usualNoise is faint, as many experiments are programs, with none.
var usualNoise = believe(0.005, 2.5)

// prior has the parts of a table's default model: a Matérn 5/2 surface, a broad trend and a
// curve in each input. A handful of rows cannot choose among them, so all stay in, each
// shrunk by its prior, and the priors come from the space: lengths grow with the root of its
// width, as its distances do (Hvarfner et al. 2024).
func prior(f frame.Frame) cov.Tree {
	const mostCells = 1000 // past these the surface stands alone, as the rest cost many times more
	smooth := func(length float64, scale param.Value, on ...string) cov.Tree {
		return cov.Tree{Name: "rbf", On: on}.Set("length", param.FixedAt(length)).Set("scale", scale)
	}
	var lengths []param.Value
	var all []string
	for _, c := range f.Columns {
		all = append(all, c.Name)
	}
	diagonal := math.Sqrt(float64(len(f.X)))
	parts := []cov.Tree{smooth(0.6*diagonal, believe(1, 2), all...)}
	for _, c := range f.Columns {
		length := 0.3 * diagonal
		if c.IsCategory() { // whose levels are as far apart as the ends of a range
			length *= 2
		}
		if lengths = append(lengths, believe(length, 0.8)); len(f.X) > 1 {
			parts = append(parts, smooth(0.25, believe(0.1, 1.5), c.Name))
		}
	}
	if len(f.X)*f.X.Len() > mostCells {
		parts = nil
	}
	surface := cov.Tree{Name: "matern52", On: all}.Set("length", lengths...).Set("scale", believe(1, 1))
	return cov.Sum(surface, cov.Sum(parts...), cov.Leaf("constant").Set("scale", param.FixedAt(1)))
}

func tuning(kernel cov.Tree, f frame.Frame) (tune.Problem, error) {
	k, err := cov.Compile(kernel, f, 1)
	noise := param.NoiseSlot(1)
	noise.Start, noise.Prior = 0.05, usualNoise.Prior
	return tune.Problem{Engine: exact.Engine{}, Kernel: k, Likelihood: obs.Gaussian{}, Own: []param.Slot{noise}}, err
}

// climb stops the sooner the more rows there are: a step is dearer, and a nat moves a prediction less.
func climb(ctx context.Context, p tune.Problem, start []float64) (tune.Optimum, error) {
	n := len(p.Rows.Y)
	return tune.Climb(ctx, p, start, optim.Settings{Tolerance: min(1, float64(n*n)/(200*200))})
}

// warped returns an untuned model of y, and y as that model sees it.
func warped(y []float64, warp *obs.Transform) (s *surrogate, z []float64) {
	s, z = &surrogate{warp: warp}, make([]float64, len(y))
	for i, v := range y {
		z[i] = warp.Forward(v)
	}
	s.level, s.spread = frame.Moments(z)
	for i, v := range y {
		z[i] = s.standard(v)
	}
	return s, z
}

// logJacobian turns the log density of the standardised values into that of y.
func (s *surrogate) logJacobian(y []float64) float64 {
	return s.warp.LogJacobian(y) - float64(len(y))*math.Log(s.spread)
}

// fit models the values y, of which two at least must differ. It starts at the warp that
// leaves them most nearly normal, and walks the ladder while the evidence of a sample rises.
func fit(ctx context.Context, f frame.Frame, y []float64) (*surrogate, error) {
	const sampled = 64
	p, err := tuning(prior(f), f)
	if err != nil {
		return nil, err
	}
	ladder, sample := warps(y), frame.Pick(frame.Ascending(y), frame.Spaced(len(y), sampled))
	tuned := func(rung int, rows []int, start []float64) (*surrogate, error) {
		s, z := warped(y, ladder[rung])
		p.Rows = engine.Rows{X: f.X, Y: z}.Pick(rows)
		optimum, err := climb(ctx, p, start)
		s.theta, s.evidence, s.score = optimum.Theta, optimum.Objective, optimum.Score+s.logJacobian(frame.Pick(y, rows))
		return s, err
	}
	normality := make([]float64, len(ladder))
	for rung, warp := range ladder {
		s, _ := warped(y, warp)
		normality[rung] = s.logJacobian(y)
	}
	first := floats.MaxIdx(normality)
	best, err := tuned(first, sample, param.Starts(p.Slots()))
	rung := first
	for step := -1; step <= 1 && rung == first; step += 2 {
		for err == nil && rung+step >= 0 && rung+step < len(ladder) {
			var next *surrogate
			if next, err = tuned(rung+step, sample, best.theta); next.score <= best.score {
				break
			}
			best, rung = next, rung+step
		}
	}
	if err == nil && len(sample) < len(y) {
		best, err = tuned(rung, frame.All(len(y)), best.theta)
	}
	if err != nil {
		return nil, err
	}
	// The noise goes with the rows, so that those added later can have none.
	h := p.Hyper(best.theta)
	best.noise, h.Noise = h.Noise, 0
	_, z := warped(y, best.warp)
	best.rows = engine.Rows{X: f.X, Y: z, Noise: slices.Repeat([]float64{best.noise * best.noise}, len(y))}
	best.posterior, err = p.Engine.Condition(ctx, h, best.rows)
	return best, err
}

// believing returns the model that has found, at x, just what it expected. Its mean is as
// before, and it has no doubt left there (Ginsbourger et al. 2010).
func (s *surrogate) believing(ctx context.Context, x frame.Points) (_ *surrogate, err error) {
	const doubt = 1e-8 // a variance, which keeps twice the same point from being singular
	x = own(s.dual(), x)
	rows, sure := engine.Rows{X: x, Y: make([]float64, x.Len()), Noise: slices.Repeat([]float64{doubt}, x.Len())}, *s
	s.dual().Mean(ctx, x, rows.Y)
	sure.posterior, err = s.posterior.(engine.Updater).Update(ctx, rows)
	return &sure, err
}
