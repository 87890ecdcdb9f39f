package series

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// fit is a model of a target, with what the latest pass over the rows found.
type fit struct {
	model
	*target
	design
	pass whitened

	// With the weights divided by their prior's standard deviations, sd, their posterior has
	// this mean, and the precision factor·factorᵀ.
	sd, mean []float64
	factor   linalg.Matrix
	// errors are the standardised innovations of the target less the weights' part.
	errors           []float64
	misfit, evidence float64

	// score is the log evidence of y with the hyperparameters integrated out. A climb sets it.
	score     float64
	converged bool
}

func newFit(m model, t *target) *fit {
	f := &fit{model: m.clone(), target: t}
	f.unit.centre, f.unit.width = t.unitPrior.centre, t.unitPrior.width
	f.design = f.model.design(t.rows)
	f.pass = newWhitened(len(t.z), f.columns.Cols, f.loadings.Cols)
	f.errors = make([]float64, len(t.z))
	return f
}

func (f *fit) filter(m *model, d design) filter {
	dynamics := m.dynamics(f.step)
	if f.given.Fixed {
		dynamics.noise = f.given.Start * f.given.Start
	}
	return filter{dynamics, f.gaps, f.extra, f.heed, d.loadings}
}

// solve makes one pass. It whitens the features beside the target, and regresses the one on
// the others (de Jong, The diffuse Kalman filter, 1991).
func (f *fit) solve(ctx context.Context) error {
	if !slices.Equal(f.design.periods, f.model.periods()) {
		f.design = f.model.design(f.rows)
	}
	k := f.columns.Cols - 1
	for t, z := range f.z {
		f.columns.Set(t, k, z)
	}
	f.filter(&f.model, f.design).whiten(f.pass, f.columns)
	gram := linalg.New(k+1, k+1)
	linalg.SymmetricProduct(ctx, gram, 1, f.pass.columns, linalg.Transposed, 0)
	f.sd, f.factor, f.mean = f.weights(), gram.Slice(0, k, 0, k), gram.Row(k)[:k]
	for j := range k + 1 {
		simd.Mul(gram.Row(j)[:k], gram.Row(j), f.sd)
	}
	f.factor.ScaleRows(f.sd)
	for j := range k { // the relative part covers the rounding of a feature that others nearly span
		f.factor.Set(j, j, f.factor.At(j, j)*(1+1e-13)+1)
	}
	if err := linalg.Cholesky(ctx, f.factor); err != nil {
		return numerical(ctx)
	}
	linalg.SolveCholesky(f.factor, f.mean)
	linalg.MulVec(f.errors, f.pass.columns, linalg.Plain, f.residual())
	f.misfit = simd.Dot(f.errors, f.errors) + simd.Dot(f.mean, f.mean)
	logs := make([]float64, len(f.z))
	simd.Log(logs, f.pass.precision)
	f.evidence = (simd.Dot(logs, f.heed) - f.misfit - linalg.LogDet(f.factor) - simd.Sum(f.heed)*math.Log(2*math.Pi)) / 2
	if !frame.Finite(f.evidence) {
		return numerical(ctx)
	}
	return ctx.Err()
}

func numerical(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return engine.ErrNumerical
}

// residual is the combination of the columns that is the target less the weights' part.
func (f *fit) residual() []float64 {
	combination := make([]float64, len(f.mean), len(f.mean)+1)
	simd.Mul(combination, f.mean, f.sd)
	simd.Affine(combination, combination, 0, -1)
	return append(combination, 1)
}

// root has a row for each of some independent errors of the weights, as a combination of the
// columns, and then the residual. It also returns how far the data has determined each weight.
func (f *fit) root(ctx context.Context) (root linalg.Matrix, determined []float64) {
	k := len(f.sd)
	root, determined = linalg.New(k+1, k+1), simd.Fill(make([]float64, k), 1)
	for j := range k {
		copy(root.Row(j), f.factor.Row(j)[:j+1])
	}
	linalg.InvertTriangle(ctx, root.Slice(0, k, 0, k))
	for j := range k {
		row := root.Row(j)[:j+1]
		for i, v := range row {
			determined[i] -= v * v
		}
		simd.Mul(row, row, f.sd)
	}
	copy(root.Row(k), f.residual())
	return root, determined
}

// sketch adds up the root's rows, but for the last, into a few with random signs. Sums of
// squares keep their expectation, and are exact where the rows are few already.
func sketch(root linalg.Matrix, count int) linalg.Matrix {
	k := root.Rows - 1
	count, random := min(k, count), rand.NewPCG(1, 1)
	few := linalg.New(count+1, root.Cols)
	for j := range k {
		simd.Axpy(few.Row(j%count), 1-2*float64(random.Uint64()&1), root.Row(j))
	}
	copy(few.Row(count), root.Row(k))
	return few
}

// slopes returns the gradient of the evidence in the free values, and Fisher's information.
//
// With the weights' posterior held still, the evidence changes as the expected log likelihood
// does. That needs only a sketch of the posterior to pass through the filter, which is so
// quick that each value is simply nudged (Harvey, Forecasting, Structural Time Series Models
// and the Kalman Filter, 3.4.6).
func (f *fit) slopes(ctx context.Context, gradient []float64) (information linalg.Matrix) {
	n, k := len(f.z), len(f.sd)
	root, determined := f.root(ctx)
	few := sketch(root, sketched(n))
	combine := func(columns linalg.Matrix) linalg.Matrix {
		combined := linalg.New(n, few.Rows)
		linalg.Product(ctx, combined, 1, columns, linalg.Plain, few, linalg.Transposed, 0)
		return combined
	}
	columns, before, usual := combine(f.columns), combine(f.pass.columns).Data, f.filter(&f.model, f.design)
	pass, changes := newWhitened(n, few.Rows, f.loadings.Cols), linalg.New(len(gradient), 2*n+k)
	m := f.model.clone()
	free, sizes := m.free()
	clear(gradient)
	for i := 1; i < len(free); i++ {
		copy(m.blocks, f.blocks)
		m.parameters = f.parameters
		nudge := 1e-4 * min(1, free[i].width)
		free[i].log += nudge
		byVariance, byMean, byWeight := changes.Row(i)[:n], changes.Row(i)[n:2*n], changes.Row(i)[2*n:]
		for j, sd := range m.weights() {
			if sd == f.sd[j] {
				continue
			}
			change := (sd/f.sd[j] - 1) / nudge
			gradient[i] += change * (f.mean[j]*f.mean[j] - determined[j])
			byWeight[j] = math.Sqrt2 * determined[j] * change
		}
		nudged, own := f.filter(&m, f.design), columns
		if !slices.Equal(f.design.periods, m.periods()) {
			d := m.design(f.rows)
			for t, z := range f.z {
				d.columns.Set(t, k, z)
			}
			nudged.loadings, own = d.loadings, combine(d.columns)
		} else if nudged.equal(usual.dynamics) {
			continue
		}
		nudged.whiten(pass, own)
		for t, e := range f.errors {
			change := (pass.precision[t]/f.pass.precision[t] - 1) / nudge
			gradient[i] += f.heed[t] * change / 2
			byVariance[t], byMean[t] = change*math.Sqrt(f.heed[t]/2), (pass.columns.At(t, few.Rows-1)-e)/nudge-e*change/2
		}
		after := pass.columns.Data
		simd.Axpy(after, -1, before)
		gradient[i] -= (simd.Dot(after, before) + simd.Dot(after, after)/2) / nudge
	}
	for i := 1; i <= sizes; i++ { // the unit moves them all
		gradient[0] += gradient[i]
		simd.Axpy(changes.Row(0), 1, changes.Row(i))
	}
	information = linalg.New(len(gradient), len(gradient))
	linalg.SymmetricProduct(ctx, information, 1, changes, linalg.Plain, 0)
	return information
}

// logPrior is that of the hyperparameters, up to the normalisers that climb adds.
func (f *fit) logPrior(gradient []float64) (sum float64) {
	belief, byNoise := f.given.Prior.LogDensity(f.size(f.noise), false)
	free, _ := f.free()
	for i, v := range free {
		u := (v.log - v.centre) / v.width
		sum, gradient[i] = sum-u*u/2, gradient[i]-u/v.width
		if v == &f.unit || v == &f.noise {
			gradient[i] += byNoise
		}
	}
	return sum + belief
}

// climb tunes the free values by Fisher's scoring, and scores the fit by Laplace's method.
func (f *fit) climb(ctx context.Context) error {
	free, _ := f.free()
	p := len(free)
	start, lower, upper := make([]float64, p), make([]float64, p), make([]float64, p)
	for i, v := range free { // in widths from the prior's centre
		start[i], lower[i], upper[i] = (v.log-v.centre)/v.width, -farthest, farthest
	}
	lower[0] = (math.Log(leastUnit) - f.unit.centre) / f.unit.width
	set := func(x []float64) {
		for i, v := range free {
			v.log = v.centre + v.width*x[i]
		}
	}
	var curvature *mat.SymDense
	var latest []float64
	result, err := optim.Minimize(func(x, gradient []float64) (float64, error) {
		set(x)
		if latest = slices.Clone(x); f.solve(ctx) != nil {
			return math.Inf(1), ctx.Err()
		}
		information := f.slopes(ctx, gradient)
		height := f.evidence + f.logPrior(gradient)
		curvature = mat.NewSymDense(p, nil)
		for i, v := range free {
			gradient[i] *= -v.width
			for j, other := range free[:i+1] {
				curvature.SetSym(i, j, information.At(i, j)*v.width*other.width)
			}
			curvature.SetSym(i, i, curvature.At(i, i)+1)
		}
		return -height, nil
	}, start, lower, upper, optim.Settings{MaxEvaluations: mostEvaluations, Tolerance: tolerance(len(f.z)), Curvature: func() *mat.SymDense { return curvature }})
	if err != nil {
		return numerical(ctx)
	}
	if !slices.Equal(latest, result.X) {
		set(result.X)
		err = f.solve(ctx)
	}
	// The result's own value may be an estimate, and rivals are often within its error.
	logDet, _ := mat.LogDet(curvature)
	f.score, f.converged = f.logRatio+f.evidence+f.logPrior(make([]float64, p))-logDet/2, result.Converged
	return err
}

// rescale solves, with the unit first moved to where the errors are as large as expected. The
// seasons stay as large as they were, since the errors say little of them.
func (f *fit) rescale(ctx context.Context) error {
	if err := f.solve(ctx); err != nil {
		return err
	}
	change := max(math.Log((f.misfit+1)/f.heeded)/2, math.Log(leastUnit)-f.unit.log)
	f.unit.log += change
	for i := range f.blocks {
		if b := &f.blocks[i]; b.role == season {
			b.size.log -= change
		}
	}
	return f.solve(ctx)
}
