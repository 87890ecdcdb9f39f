// Package variational is the sparse variational approximation for two classes or
// for counts (Hensman, Matthews and Ghahramani, 2015). It sees the rows through m
// inducing points, and a pass over them costs about 2nm² flops.
//
// With K_mm = LLᵀ, a row's latent value is ψᵀu plus what the points cannot see,
// where ψ = L⁻¹k_m and u has a standard prior. The best Gaussian for u has
// precision A = I + Σ τᵢψᵢψᵢᵀ, for a site on each row. Natural-gradient steps on
// those sites (Khan and Lin, 2017) find it in a few passes, with no learning
// rate and no minibatch noise.
package variational

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/inducing"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Engine maximises a lower bound on the evidence.
type Engine struct {
	Likelihood obs.Site
	Inducing   int
	// Tolerance is the gain in the bound, in nats, below which passes stop. Zero
	// means 1e-3.
	Tolerance float64
}

const (
	blockRows = 1920
	// keptBytes is the most memory spent on keeping ψ between passes. The rest
	// of it is computed again, at twice the cost.
	keptBytes        = 256 << 20
	leastJitter      = 1e-8
	maxPasses        = 300
	defaultTolerance = 1e-3
	// A start comes from one point in so many, if that leaves enough, to so many nats a row.
	coarseness, leastCoarse, coarseTolerance = 4, 32, 3e-3
)

// Memory implements engine.Engine.
func (e Engine) Memory(_ *cov.Function, rows engine.Rows) int64 {
	n := int64(len(rows.Y))
	m := min(n, int64(e.Inducing))
	return min(8*n*m, keptBytes) + min(8*n*m/coarseness, keptBytes) + 8*(32*n+6*m*m+3*m*blockRows) + inducing.Memory(len(rows.Y), e.Inducing)
}

// Objective implements engine.Engine, for each of the rows' Functions. It keeps the points
// that it first chose.
func (e Engine) Objective(rows engine.Rows) engine.Objective {
	var points frame.Points
	functions := rows.Functions()
	sites := make([]site.Sites, len(functions))
	for c := range sites {
		sites[c] = site.New(len(rows.Y))
	}
	return func(ctx context.Context, h engine.Hyper, grad []float64) (_ float64, err error) {
		if points == nil {
			if points, err = inducing.Choose(ctx, h.Kernel, rows.X, e.Inducing); err != nil {
				return 0, err
			}
		}
		v, err := newView(ctx, h.Kernel, rows.X, points)
		if err != nil {
			return 0, err
		}
		bounds, grads := make([]float64, len(functions)), linalg.New(len(functions), len(grad))
		err = par.Try(ctx, len(functions), func(c int) error {
			f, err := e.fit(ctx, h, functions[c], v, sites[c])
			if bounds[c] = f.outcome.LogEvidence; err != nil {
				sites[c].Clear()
			} else if grad != nil {
				f.gradient(ctx, sites[c], grads.Row(c))
				grads.Row(c)[h.NoiseIndex()], _ = site.OwnSlope(ctx, e.Likelihood, h, functions[c], func(l obs.Site, i int) float64 { return f.expect(l, i).Log })
			}
			return err
		})
		clear(grad)
		for c := range functions {
			simd.Axpy(grad, 1, grads.Row(c))
		}
		return simd.Sum(bounds), cmp.Or(err, ctx.Err())
	}
}

// InformedObjective implements engine.Informed, for the accuracy alone.
func (e Engine) InformedObjective(rows engine.Rows, accuracy float64) (engine.Objective, engine.Information) {
	e.Tolerance = max(e.Tolerance, defaultTolerance, accuracy/float64(len(rows.Functions())))
	return e.Objective(rows), nil
}

// DifferentiatesOwn implements engine.OwnDifferentiator.
func (Engine) DifferentiatesOwn() {}

// view is the rows as the inducing points see them, whatever their targets.
type view struct {
	basis  *inducing.Basis
	kept   []linalg.Matrix // ψ of the first blocks
	unseen []float64       // the variance of each row in those
	// coarse is the view of the first few points, which were chosen for explaining most. It is nil if they are too few.
	coarse func() (*view, error)
}

func newView(ctx context.Context, k *cov.Function, x, points frame.Points) (*view, error) {
	basis, err := inducing.NewBasis(ctx, k, points, leastJitter)
	if err != nil {
		return nil, err
	}
	n, m := x.Len(), points.Len()
	v := &view{basis: basis, unseen: make([]float64, n)}
	for from := 0; from < n && 8*min(from+blockRows, n)*m <= keptBytes; from += blockRows {
		to := min(from+blockRows, n)
		psi := linalg.New(to-from, m)
		basis.Project(ctx, k, x.Slice(from, to), psi, v.unseen[from:to])
		v.kept = append(v.kept, psi)
	}
	if few := m / coarseness; few >= leastCoarse {
		v.coarse = sync.OnceValues(func() (*view, error) { return newView(ctx, k, x, points.Slice(0, few)) })
	}
	return v, nil
}

// fitting is the search for the best Gaussian.
type fitting struct {
	*posterior
	rows engine.Rows
	kept []linalg.Matrix // ψ of the first blocks

	precision linalg.Matrix // A
	// Each row's mean, the variance of ψᵀu, and the variance that is unseen.
	latent, seen, unseen []float64
	expected             []obs.Expansion
	outcome              site.Outcome
}

// fit moves the sites to the best.
func (e Engine) fit(ctx context.Context, h engine.Hyper, rows engine.Rows, v *view, sites site.Sites) (*fitting, error) {
	p := e.prior(h, v.basis)
	n, m := len(rows.Y), len(p.Mean)
	f := &fitting{
		posterior: p, rows: rows, kept: v.kept, precision: linalg.New(m, m), expected: make([]obs.Expansion, n),
		latent: make([]float64, n), seen: make([]float64, n), unseen: slices.Clone(v.unseen),
	}
	if simd.Sum(sites.Precision) == 0 && v.coarse != nil {
		e.start(ctx, h, rows, v, sites)
	}
	if simd.Sum(sites.Precision) == 0 {
		// Averaging a log likelihood over a broad prior gives wild sites, whereas
		// matching moments gives sound ones.
		h.Kernel.Diagonal(f.seen, rows.X)
		for i, y := range rows.Y {
			sites.Precision[i], sites.Shift[i], _ = site.Match(rows.Site(p.likelihood, i).Tilted(y, h.Offset, f.seen[i]), 0, f.seen[i])
		}
	}
	return f, f.climb(ctx, sites, cmp.Or(e.Tolerance, defaultTolerance))
}

// start takes the first passes, which are wild, through the coarse view, where they are cheap.
// If that fails it leaves the sites blank.
func (e Engine) start(ctx context.Context, h engine.Hyper, rows engine.Rows, v *view, sites site.Sites) {
	coarse, err := v.coarse()
	if e.Tolerance = coarseTolerance * float64(len(rows.Y)); err == nil {
		_, err = e.fit(ctx, h, rows, coarse, sites)
	}
	if err != nil {
		sites.Clear()
	}
}

// climb takes mixed natural-gradient steps, and shortens any that lowers the bound.
func (f *fitting) climb(ctx context.Context, sites site.Sites, tolerance float64) error {
	mixer, proposed := site.NewMixer(), site.New(len(f.latent))
	best, calm := math.Inf(-1), 0
	for pass := 1; ; pass++ {
		bound := math.NaN()
		if err := f.gather(ctx, sites); err == nil {
			bound = f.scatter(ctx)
		} else if !errors.Is(err, engine.ErrNumerical) {
			return err
		}
		if calm++; !(math.Abs(bound-best) < tolerance) {
			calm = 0
		}
		f.outcome = site.Outcome{LogEvidence: bound, Converged: calm == 2}
		if f.outcome.Converged || pass == maxPasses || ctx.Err() != nil || pass == 1 && f.outcome.Check() != nil {
			return cmp.Or(ctx.Err(), f.outcome.Check())
		}
		if !(bound > best-tolerance) {
			mixer.Retreat(sites)
			continue
		}
		best = bound
		for i, e := range f.expected {
			proposed.Precision[i], proposed.Shift[i] = e.Curvature, e.Slope+e.Curvature*f.latent[i]
		}
		mixer.Move(sites, proposed, site.NewMetric(sites, f.latent, f.seen))
	}
}

// blocks visits ψ for consecutive blocks of rows, with room to work in.
func (f *fitting) blocks(ctx context.Context, visit func(from, to int, psi, work linalg.Matrix)) {
	n, m := len(f.latent), len(f.Mean)
	for block, from := 0, 0; from < n && ctx.Err() == nil; block, from = block+1, from+blockRows {
		to := min(from+blockRows, n)
		both, release := engine.Scratch(2*(to-from), m)
		psi, work := both.Slice(0, to-from, 0, m), both.Slice(to-from, both.Rows, 0, m)
		if block < len(f.kept) {
			psi = f.kept[block]
		} else {
			f.Project(ctx, f.Kernel, f.rows.X.Slice(from, to), psi, f.unseen[from:to])
		}
		visit(from, to, psi, work)
		release()
	}
}

// gather sets the Gaussian from the sites.
func (f *fitting) gather(ctx context.Context, sites site.Sites) error {
	f.precision.Zero()
	clear(f.Mean)
	f.blocks(ctx, func(from, to int, psi, work linalg.Matrix) {
		for i := range to - from {
			simd.Axpy(f.Mean, sites.Shift[from+i], psi.Row(i))
			simd.Affine(work.Row(i), psi.Row(i), 0, math.Sqrt(max(sites.Precision[from+i], site.LeastPrecision)))
		}
		linalg.SymmetricProduct(ctx, f.precision, 1, work, linalg.Transposed, 1)
	})
	f.precision.AddDiagonal(1)
	if _, err := engine.Factor(ctx, f.Root, 0, func() { f.Root.CopyFrom(f.precision) }); err != nil {
		return err
	}
	linalg.SolveCholesky(f.Root, f.Mean)
	return nil
}

// expect averages a likelihood over the marginal of row i.
func (f *fitting) expect(l obs.Site, i int) obs.Expansion {
	return obs.Expected(l, f.rows.Y[i], f.Offset+f.latent[i], f.seen[i]+f.unseen[i])
}

// scatter sets each row's marginal and expected log likelihood, and returns the
// bound: their sum, less the divergence of u's Gaussian from its prior.
func (f *fitting) scatter(ctx context.Context) float64 {
	f.blocks(ctx, func(from, to int, psi, work linalg.Matrix) {
		work.CopyFrom(psi)
		f.Moments(ctx, work, f.latent[from:to], f.seen[from:to])
	})
	engine.Blocks(ctx, len(f.latent), func(from, to int) {
		for i := from; i < to; i++ {
			f.expected[i] = f.expect(f.rows.Site(f.likelihood, i), i)
		}
	})
	inverse := f.Root.Clone()
	linalg.InverseFromCholesky(ctx, inverse)
	bound := (float64(len(f.Mean)) - simd.Dot(f.Mean, f.Mean) - linalg.LogDet(f.Root)) / 2
	for j := range f.Mean {
		bound -= inverse.At(j, j) / 2
	}
	for _, e := range f.expected {
		bound += e.Log
	}
	return bound
}

// gradient holds u's Gaussian, which is at its best. With S = A⁻¹, and g and τ
// the slope and curvature of a row's site, the bound's derivatives are
//
//	in k_m: L⁻ᵀ(g u + τ(I − S)ψ),  in k(x, x): −τ/2,
//	in K_mm: −½ L⁻ᵀ(uuᵀ + A + S − 2I)L⁻¹.
//
// At the best, a row's expectation has the same g and τ. Just short of it only the site's
// agree with u and A, and these terms are large and must cancel.
func (f *fitting) gradient(ctx context.Context, sites site.Sites, grad []float64) {
	clear(grad)
	explained, inner := f.Root.Clone(), f.precision.Clone()
	linalg.InverseFromCholesky(ctx, explained)
	explained.Mirror()
	inner.Mirror()
	for j, u := range f.Mean {
		simd.Affine(explained.Row(j), explained.Row(j), 0, -1)
		explained.Row(j)[j]++
		row := inner.Row(j)
		row[j]--
		simd.Axpy(row, -1, explained.Row(j))
		simd.Axpy(row, u, f.Mean)
		simd.Affine(row, row, 0, -0.5)
	}
	alpha := slices.Clone(f.Mean)
	linalg.SolveVec(f.Factor, linalg.Transposed, alpha)
	linalg.SolveRows(ctx, f.Factor, linalg.Transposed, explained)
	f.blocks(ctx, func(from, to int, psi, work linalg.Matrix) {
		linalg.Product(ctx, work, 1, psi, linalg.Plain, explained, linalg.Plain, 0)
		x, own := f.rows.X.Slice(from, to), make([]float64, to-from)
		for i, tau := range sites.Precision[from:to] {
			simd.Affine(work.Row(i), work.Row(i), 0, tau)
			simd.Axpy(work.Row(i), sites.Shift[from+i]-tau*f.latent[from+i], alpha)
			own[i] = -tau / 2
		}
		f.Kernel.ContractCross(ctx, grad, x, f.Points, cov.MatrixWeights(work))
		f.Kernel.ContractDiagonal(grad, x, own)
	})
	f.Contract(ctx, grad, inner)
}
